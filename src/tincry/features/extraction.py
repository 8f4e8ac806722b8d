"""`Features`: which hits a model sees, and by which numbers."""

from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.columns import CLOCK, XYZ, floats, median
from tincry.core.errors import InputError, suggest
from tincry.core.rows import columns_of, marks_of, with_ids
from tincry.core.settings import name_of_choice
from tincry.core.words import counted, listed
from tincry.features.automatic import resolved
from tincry.features.images import Images, compute_images
from tincry.features.sets import compute_sets
from tincry.features.settings import FeatureSettings
from tincry.hits.measuring import model_columns
from tincry.hits.table import Hits
from tincry.hits.waveform_columns import hit_columns
from tincry.prepare.bands import band_frequencies

# Beside its features, what is known of each row.
KEYS = (*CLOCK, "time_s", "load_n", *XYZ, "event_id", "channel", "amplitude_db", "saturated")
FeatureTable = pd.DataFrame | Images


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """The numbers that describe each hit, as `extract_features` gives them.

    Attributes:
        hits: All the hits, also those that got no features.
        table: One row a hit, indexed by `hit_id`, and one column a feature. They are not yet scaled. Do not change it:
            to add a feature, use `sets`, or `Hits.with_columns` and `features.columns`.
        settings: How they were made, with nothing left `auto`.
    """

    hits: Hits
    table: pd.DataFrame
    settings: FeatureSettings
    _as_made: pd.DataFrame = field(init=False)

    def __post_init__(self) -> None:
        # It takes no memory, as pandas copies only what is changed.
        object.__setattr__(self, "_as_made", self.table.copy(deep=False))

    @property
    def is_as_made(self) -> bool:
        """A model keeps the settings and not the table, so the two must agree."""
        table, made = self.table, self._as_made
        return (
            table.columns.equals(made.columns)
            and table.index.equals(made.index)
            and all(np.may_share_memory(table[name], made[name]) or table[name].equals(made[name]) for name in made)
        )

    @property
    def keys(self) -> pd.DataFrame:
        """Each row's recording, time, load, place, event and sensor, as far as they are known."""
        return keys_of(self.hits, self.table.index)

    @property
    def basis(self) -> str:
        """Whether they come from `waveforms`, or are the `stored features` of the instrument."""
        return (
            "waveforms" if marks_of(self.table.index, self.hits.all_waveforms.index.index).all() else "stored features"
        )

    def __repr__(self) -> str:
        return f"<Features: {counted(len(self.table), 'hit')} × {counted(self.table.shape[1], 'feature')}>"


def keys_of(hits: Hits, hit_ids: pd.Index) -> pd.DataFrame:
    table = with_ids(columns_of(hits.all, KEYS), hit_ids)
    return table.assign(path_group=path_groups(hits, hit_ids)) if hits.recipe.path.by else table


def path_groups(hits: Hits, hit_ids: pd.Index) -> pd.Series:
    """Each hit's values in the columns of `path.by`, as one text."""
    for name in (name for name in hits.recipe.path.by if name not in hits.all):
        raise InputError(f"path.by: these hits have no {name!r}. {suggest(name, hits.all.columns)}")
    texts = (hits.all[name].loc[hit_ids].astype("str").fillna("") for name in hits.recipe.path.by)
    return reduce(lambda first, second: first + ", " + second, texts)


def features_of(hits: Hits, hit_ids: pd.Index, settings: FeatureSettings) -> Features:
    hits, settings = settled(hits, hit_ids, settings)
    if settings.sets == ("images",):
        raise InputError("Images serve only the CNN. Use this recipe with `tincry train`.")
    table = _numbers(hits, hit_ids, settings).rename_axis("hit_id")
    return Features(with_gaps_noted(hits, table, settings), table, settings)


def with_gaps_noted(hits: Hits, table: FeatureTable, settings: FeatureSettings) -> Hits:
    """Only where the user's own function may have left them. A spectrum's noise is often unknown."""
    if isinstance(table, Images) or not settings.own_functions:
        return hits
    gaps = table.drop(columns=list(band_frequencies(table.columns, "noise"))).isna().sum()
    lacking = listed(f"{name!r} for {counted(number, 'hit')}" for name, number in gaps.items() if number)
    return hits.warned(f"There is no finite value of {lacking}. The median of the rest stands in.") if lacking else hits


def table_of(hits: Hits, hit_ids: pd.Index, settings: FeatureSettings, workspace: Path) -> FeatureTable:
    """By `settled` settings. Images lie in the `workspace`."""
    if settings.sets != ("images",):
        return _numbers(hits, hit_ids, settings)
    return compute_images(hits.all_waveforms.select(hit_ids), _onsets(hits), settings, workspace / "images", hits.jobs)


def _onsets(hits: Hits) -> pd.Series:
    return hits.all.get("onset_s", pd.Series(0.0, hits.all.index))


def _arrivals(hits: Hits) -> pd.Series:
    """A record that missed the arrival begins with what is left of the first wave."""
    picks = hits.all.reindex(columns=["arrival_s", "arrival_error_s"])
    return picks["arrival_s"].where(picks["arrival_error_s"].notna(), 0.0)


def _numbers(hits: Hits, hit_ids: pd.Index, settings: FeatureSettings) -> pd.DataFrame:
    if not (settings.sets or settings.columns):
        raise InputError("The recipe names no features. Fill in features.sets or features.columns.")
    for name in settings.columns:
        if name not in hits.all:
            raise InputError(f"features.columns: these hits have no {name!r}. {suggest(name, hits.all.columns)}")
        if not pd.api.types.is_numeric_dtype(hits.all[name]):
            raise InputError(f"features.columns: {name!r} holds text, and a feature must be a number.")
    columns = with_ids(model_columns(hits.all, list(settings.columns)), hit_ids)
    for name in (name for name in settings.columns if np.isinf(columns[name]).any()):
        columns[name] = floats(columns, name)
    if not settings.sets:
        return columns
    table = compute_sets(hits.all_waveforms.select(hit_ids), _onsets(hits), settings, hits.jobs, _arrivals(hits))
    if table.columns.empty:
        raise InputError(f"features.window_s = {settings.window_s} holds too few samples. Lengthen it, or use auto.")
    table = pd.concat([table, columns], axis=1) if settings.columns else table
    for name in table.columns[table.columns.duplicated()]:
        raise InputError(f"Two features are named {name!r}. Give yours another name.")
    return table


def settled(
    hits: Hits, hit_ids: pd.Index, settings: FeatureSettings, supervised: bool = False
) -> tuple[Hits, FeatureSettings]:
    """The settings with `auto` worked out for these hits, and without standard columns that they lack."""
    table, name = hits.all, "centroid_frequency_hz"
    # Not every instrument stores every feature, and a partial power above half the rate does not exist.
    if absent := [each for each in hit_columns(hits.recipe.measure) if each in settings.columns and each not in table]:
        hits = hits.warned(f"These hits have no {', '.join(absent)}, so the other features were used alone.")
        settings = settings.model_copy(
            update={"columns": tuple(each for each in settings.columns if each not in absent)}
        )
    if not settings.sets:
        return hits, settings
    centroid_hz = median(floats(model_columns(table, [name] if name in table else []).loc[hit_ids], name))
    rate_hz, record_s = (
        hits.all_waveforms.index["rate_hz"].loc[hit_ids].min(),
        table["record_length_s"].loc[hit_ids].median(),
    )
    found = resolved(settings, np.nan_to_num(centroid_hz), rate_hz, hits.segments is not None, supervised, record_s)
    return hits.deciding({f"features.{key}": value for key, value in found if value != getattr(settings, key)}), found


def describe(features: FeatureSettings, names: list[str]) -> str:
    """The features in words. `names` are those that the model kept."""
    parts = [f"the {name_of_choice(name)} features" for name in features.sets if name not in ("spectrum", "images")]
    if "images" in features.sets:
        parts = [f"scalograms of the {features.image_imfs} strongest IMFs" if features.image_imfs else "a scalogram"]
    if bands := list(band_frequencies(names).values()):
        spectrum = "the spectrum after the onset" if features.span == "onset" else "the spectrum"
        parts.insert(0, f"{spectrum} in {len(bands)} bands from {min(bands) / 1e3:.4g} to {max(bands) / 1e3:.4g} kHz")
    text = ", ".join(parts + [name for name in features.columns if name in names])
    return (
        f"{text}, after denoising by {features.denoise.upper()}"
        if features.sets and features.denoise != "none"
        else text
    )
