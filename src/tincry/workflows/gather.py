"""From inputs to a measured hit table: the start of every workflow."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tincry.cut import cut_hits, cut_segments, matches
from tincry.data import Dataset, Waveforms, combine
from tincry.errors import InputError, suggest
from tincry.events import with_events
from tincry.events.grouping import USUAL_WINDOW_S
from tincry.features import FeatureSettings, compute_sets, hit_columns, measure_hits, model_columns, resolved
from tincry.features.images import Images, compute_images
from tincry.jobs import Jobs
from tincry.readers import read
from tincry.recipes import Recipe
from tincry.store import ModelFile

_CLOCK = ["source", "section"]


@dataclass
class Study:
    """What a workflow knows so far. `hits` is indexed by `hit_id`."""

    recipe: Recipe
    jobs: Jobs
    dataset: Dataset
    hits: pd.DataFrame
    auto: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    findings: dict[str, Any] = field(default_factory=dict)
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    model: ModelFile | None = None
    # Whether the features will serve a classifier.
    supervised: bool = False
    # For images and checkpoints.
    workspace: Path | None = None

    @property
    def waveforms(self) -> Waveforms:
        return self.dataset.waveforms or Waveforms(pd.DataFrame(index=pd.Index([], "int64")), ())

    @property
    def has_waveform(self) -> np.ndarray:
        return self.hits.index.isin(self.waveforms.index.index)

    def leave_out(self, hit_ids: pd.Index, reason: str) -> None:
        self.hits.loc[hit_ids, "left_out"] = self.hits.loc[hit_ids, "left_out"].fillna(reason)

    def make_room_for(self, *names: str) -> None:
        """An input's column that has the name of a result is kept under another."""
        for name in (name for name in names if name in self.hits):
            other = f"{name}_input"
            while other in self.hits:
                other += "_input"
            self.warnings.append(f"The input's column {name!r} is kept as {other!r}, since tincry writes its own.")
            self.hits[other] = self.hits.pop(name)

    def add_detail(self, name: str, table: pd.DataFrame) -> None:
        earlier = [self.details[name]] if name in self.details else []
        self.details[name] = pd.concat([*earlier, table], ignore_index=True)


def gather(inputs: Any, recipe: Recipe, jobs: Jobs) -> Study:
    """Read the inputs, cut their streams, measure every hit and mark those to analyse."""
    dataset = read(inputs, settings=recipe.read)
    study = Study(recipe, jobs, dataset, dataset.hits, warnings=list(dataset.warnings))
    _warn_of_idle_settings(study)
    if dataset.recordings:
        if recipe.segment.length_s:
            cut = cut_segments(dataset.recordings, recipe.segment, recipe.detect, jobs)
            study.findings["segments"] = {"count": len(cut.dataset.hits), **recipe.segment.model_dump()}
        else:
            cut = cut_hits(dataset.recordings, recipe.detect, jobs)
        study.dataset = combine([dataset, _in_time_order(cut.dataset, dataset)])
        study.auto |= cut.auto
        study.details["envelope"] = cut.envelope
    threshold_db, pdt_s = (
        np.nan if each == "auto" else each for each in (recipe.detect.threshold_db, recipe.detect.pdt_s)
    )
    study.hits = measure_hits(study.dataset, recipe.measure, float(threshold_db), float(pdt_s), jobs)
    if "segments" in study.findings and len(study.hits):
        study.hits["truncated"] &= study.hits.index < len(dataset.hits)
    if dataset.parametrics is not None:
        study.details["parametrics"] = dataset.parametrics
        _add_parametrics(study.hits, dataset.parametrics)
    group_events(study)
    _select(study)
    return study


def features_of(study: Study, hit_ids: pd.Index, settings: FeatureSettings) -> pd.DataFrame | Images:
    """The table that a model sees for these hits, which must have waveforms if the `settled` settings name a set."""
    if not (settings.sets or settings.columns):
        raise InputError("The recipe names no features. Fill in features.sets or features.columns.")
    for name in settings.columns:
        if name not in study.hits:
            raise InputError(f"features.columns: these hits have no {name!r}. {suggest(name, study.hits)}")
        if not pd.api.types.is_numeric_dtype(study.hits[name]):
            raise InputError(f"features.columns: {name!r} holds text, and a feature must be a number.")
    columns = model_columns(study.hits, list(settings.columns)).loc[hit_ids].replace([np.inf, -np.inf], np.nan)
    if not settings.sets:
        return columns
    onsets = study.hits.get("onset_s", pd.Series(0.0, study.hits.index))
    if settings.sets == ("images",):
        if study.workspace is None:
            raise InputError("Images serve only the CNN. Use this recipe with `tincry train`.")
        return compute_images(study.waveforms.select(hit_ids), onsets, settings, study.workspace / "images", study.jobs)
    table = compute_sets(study.waveforms.select(hit_ids), onsets, settings, study.jobs)
    if table.columns.empty:
        raise InputError(f"features.window_s = {settings.window_s} holds too few samples. Lengthen it, or use auto.")
    return pd.concat([table, columns], axis=1) if settings.columns else table


def settled(study: Study, hit_ids: pd.Index, settings: FeatureSettings) -> FeatureSettings:
    """The settings with `auto` worked out for these hits, and without standard columns that they lack."""
    # Not every instrument stores every feature, and a partial power above half the rate does not exist.
    absent = [name for name in hit_columns(study.recipe.measure) if name in settings.columns and name not in study.hits]
    if absent:
        study.warnings.append(f"These hits have no {', '.join(absent)}, so the other features were used alone.")
        settings = settings.model_copy(
            update={"columns": tuple(each for each in settings.columns if each not in absent)}
        )
    if not settings.sets:
        return settings
    name = "centroid_frequency_hz"
    centroid = model_columns(study.hits, [name])[name].loc[hit_ids].dropna() if name in study.hits else []
    rate = study.waveforms.index["rate_hz"].loc[hit_ids].min()
    found = resolved(
        settings,
        float(np.median(centroid)) if len(centroid) else 0,
        rate,
        "segments" in study.findings,
        study.supervised,
    )
    study.auto |= {f"features.{key}": value for key, value in found if value != getattr(settings, key)}
    return found


def _in_time_order(cut: Dataset, read_in: Dataset) -> Dataset:
    if cut.hits.empty:
        return cut
    folders = {source.name: source.files[0].parent.name for source in read_in.sources if source.files}
    hits = cut.hits.sort_values([*_CLOCK, "time_s", "channel"], kind="stable")
    return replace(cut, hits=hits.assign(folder=hits["source"].map(folders)) if folders else hits)


def _warn_of_idle_settings(study: Study) -> None:
    detect, hits = study.recipe.detect, study.dataset.hits
    if detect.bandpass_hz and len(hits):
        study.warnings.append("The band-pass acts on continuous recordings only: stored hits were not filtered.")
    states_threshold = hits["threshold_db"].notna() if "threshold_db" in hits else np.zeros(len(hits), bool)
    if detect.threshold_db != "auto" and len(hits):
        study.warnings.append(
            "The threshold removes no stored hit"
            + (", and hits that state their own threshold keep it" if states_threshold.any() else "")
            + f'. To leave out weak hits, use --filter "amplitude_db > {detect.threshold_db:g}".'
        )


def _add_parametrics(hits: pd.DataFrame, parametrics: pd.DataFrame) -> None:
    """Give each hit the inputs' values at its time, and none outside their curves."""
    if "time_s" not in hits:
        return
    rows_of, times = hits.groupby(_CLOCK, observed=True).indices, hits["time_s"].to_numpy(float)
    for name in parametrics.columns.difference([*_CLOCK, "time_s"]):
        values = np.full(len(hits), np.nan)
        for clock, curve in parametrics.dropna(subset=name).groupby(_CLOCK, observed=True):
            if (rows := rows_of.get(clock)) is not None:
                curve = curve.sort_values("time_s")
                values[rows] = np.interp(times[rows], curve["time_s"], curve[name], left=np.nan, right=np.nan)
        hits[name] = hits[name].fillna(pd.Series(values, hits.index)) if name in hits else values


def group_events(study: Study, usual_window_s: float = USUAL_WINDOW_S) -> None:
    """Group the hits anew, within the recipe's window or else this one. A file's own events stay."""
    if study.hits.empty:
        return
    hits, read_in, window_s = study.hits, study.dataset.hits, study.recipe.events.window_s
    keys = hits[[name for name in ("source", "section", "channel", "time_s", "pulser") if name in hits]]
    own = (
        read_in["event_id"].set_axis(hits.index)
        if "event_id" in read_in
        else pd.Series(index=hits.index, dtype="Int64")
    )
    events = with_events(keys.assign(event_id=own), usual_window_s if window_s == "auto" else window_s)
    if events.notna().any():
        hits["event_id"] = events
    if window_s == "auto" and events.count() > own.count():
        study.auto["events.window_s"] = usual_window_s


def _select(study: Study) -> None:
    hits, settings = study.hits, study.recipe.select
    passes = matches(hits, settings.filter) if len(hits) else np.empty(0, bool)
    study.make_room_for("selected", "left_out")
    hits["left_out"] = pd.Series(index=hits.index, dtype="str")
    if not settings.pulser:
        study.leave_out(hits.index[hits["pulser"]], "sensor-test pulse")
    study.leave_out(hits.index[~passes], "removed by the filter")
    hits["selected"] = hits["left_out"].isna()
