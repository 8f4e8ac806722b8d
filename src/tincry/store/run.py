"""`Run`: the results of one analysis, in memory or from its folder."""

import hashlib
import platform
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, reduce
from html import escape
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.columns import floats, tally
from tincry.core.data import Dataset, Waveforms
from tincry.core.errors import InputError, NotInTheRecipe
from tincry.core.jobs import Jobs
from tincry.core.results import Findings, RunTables, plain
from tincry.core.rows import with_first
from tincry.core.summary import Summary
from tincry.core.words import counted
from tincry.features.choosing import best_features, usable_hits
from tincry.features.extraction import features_of
from tincry.hits.events import events_of
from tincry.hits.table import Hits
from tincry.model.model import Model
from tincry.recipes.recipe import Recipe
from tincry.series.overview import viewed
from tincry.store.folder import FORMAT_VERSION, check_target, read_run, staged, write_run
from tincry.store.model import MODEL_FILE, load_model, save_model
from tincry.store.names import with_explorer_names
from tincry.store.recipes import recipe_without_code
from tincry.store.signals import Signals
from tincry.store.state import HoldsCode

_LIBRARIES = ("tincry", "numpy", "scipy", "numba", "pandas", "scikit-learn", "vallenae")
LEADING_COLUMNS = (
    "hit_id", "source", "section", "channel", "record", "time_s", "event_id", "load_n", "cluster",
    "cluster_confidence", "second_cluster", "mechanism", "label", "predicted", "confidence", "unfamiliar",
    "left_out", "selected", "after_break", "saturated", "truncated", "pulser",
    "amplitude_db", "rise_time_s", "duration_s", "counts", "energy_aj", "onset_s",
)  # fmt: skip


@dataclass(frozen=True, eq=False, repr=False)
class Run(RunTables):
    """The results of one analysis. In a notebook it shows its findings.

    Attributes:
        hits (DataFrame): One row a hit, as in `hits.csv`.
        events (DataFrame | None): One row an event, where there are events.
        summary (dict): The findings, as in `summary.json`.
        details (dict[str, DataFrame]): The tables that the figures and the report are drawn from.
        recipe (str): Every setting, as TOML.
        folder: Where it was saved or read from.
    """

    folder: Path | None = None
    _model: Model | None = None
    _found: Hits | None = None
    # Of the model file when the run was read. That is loaded only on demand, as a network takes PyTorch.
    _model_checksum: str | None = None

    @cached_property
    def model(self) -> Model | None:
        """What was fitted, if anything was. Give it, or the run, to `tincry.predict`."""
        if not (self.folder and self._model_checksum):
            return self._model
        if _checksum_of_model(self.folder) != self._model_checksum:
            raise InputError(
                f"The model of this run is no longer in {self.folder}: it was moved or replaced after the run was "
                "loaded. Load the run again."
            )
        return load_model(self.folder)

    @cached_property
    def waveforms(self) -> Waveforms:
        """By `hit_id`, in volts at the sensor. A run that was read from its folder needs its recordings for them."""
        return Signals(self).of(self.hits) if self._found is None else self._found.all_waveforms

    @cached_property
    def features(self) -> pd.DataFrame:
        """The numbers that the model saw, before scaling: a row for each of the specimen's hits that has them."""
        recipe = self._found.recipe if self._found is not None else self._recipe_of_features()
        settings = self.model.settings.features if self.model else recipe.features
        hits = hits_again(self, recipe, self.waveforms if settings.sets else None)
        return (features_of(*usable_hits(hits, settings)[:2], settings) if self.model else best_features(hits)).table

    def _recipe_of_features(self) -> Recipe:
        recipe, own = recipe_without_code(self.recipe)
        if function := own.get("features.sets"):
            raise InputError(
                f"These features came from your function {function}, and a saved run holds no code. "
                "Make them again with tincry.extract_features."
            )
        # There is then no model to say what `auto` came to.
        settled = (
            {key: value for key, value in self.summary["auto"].items() if key.startswith("features.")} if own else {}
        )
        return recipe.changed(settled)

    def save(self, folder: str | Path) -> "Run":
        """Write the run folder, with its report. An earlier run there is replaced, but for files that you added to it.

        Returns:
            The run with its `folder`.
        """
        from tincry.report import working_on, write_report

        run = replace(self, summary=with_explorer_names(self, Path(folder)), _model=self.model, _model_checksum=None)
        jobs = self._found.jobs if self._found is not None else Jobs()
        check_target(Path(folder), [Path(file["path"]) for each in self.summary["sources"] for file in each["files"]])
        with staged(Path(folder)) as stage:
            try:
                if self.model:
                    save_model(self.model, stage.folder / MODEL_FILE)
            except HoldsCode as refusal:
                run = run._warned(f"There is no {MODEL_FILE}. {refusal}")
            # The crew starts to draw before the tables are written.
            with working_on(run, jobs):
                write_run(run, stage.folder, lambda: write_report(run, stage.folder, jobs), jobs)
        if stage.kept_as:
            cause = f"{folder} could not be replaced, as a program has one of its files open."
            run = run._warned(f"{cause} This run is in {stage.kept_as.name}.")
        return replace(run, folder=stage.kept_as or Path(folder))

    def _warned(self, warning: str) -> "Run":
        return replace(self, summary=self.summary | {"warnings": [*self.summary["warnings"], warning]})

    def __repr__(self) -> str:
        where = f", in {self.folder}" if self.folder else ""
        return f"<Run: {self.summary['command']}, {counted(len(self.hits), 'hit')}{where}>"

    def _repr_html_(self) -> str:
        from tincry.report import findings

        sentences = [*findings(self), *(f"Note: {each}" for each in self.summary["warnings"])]
        return f"<b>{escape(repr(self)[1:-1])}</b><ul>{''.join(f'<li>{escape(each)}</li>' for each in sentences)}</ul>"


def hits_again(run: RunTables, recipe: Recipe, waveforms: Waveforms | None) -> Hits:
    """A run's hits, to make their features again. Those that only its fit left out are back in."""
    table = run.hits.set_index("hit_id", drop=False).rename_axis(None)
    table = table.assign(left_out=table["left_out"].mask(table["selected"]))
    segments = len(table) if "segments" in run.summary else None
    return Hits(table, Dataset(waveforms=waveforms), recipe, Jobs(), segments=segments)


def run_of(command: str, hits: Hits, *findings: Findings, model: Model | None = None) -> Run:
    found, table = reduce(Findings.__or__, findings, hits.findings), in_order(hits.all)
    summary: Summary = {
        "format_version": FORMAT_VERSION,
        "command": command,
        "counts": {
            "hits": len(table),
            "waveforms": int(np.isfinite(floats(table, "record_length_s")).sum())
            if command == "watch"
            else len(hits.all_waveforms),
            "saturated": table["saturated"].sum(),
            "truncated": table["truncated"].sum(),
            "pulser": table["pulser"].sum(),
            "repeats": hits.dataset.repeats,
            "left_out": tally(table["left_out"]),
        },
        **found.entries,
        "warnings": list(dict.fromkeys(hits.warnings)),
        "stops_at_break": hits.recipe.cluster.before_break,
        "auto": dict(hits.auto),
        "provenance": {
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "seed": hits.recipe.seed,
            "versions": {name: version(name) for name in _LIBRARIES} | {"python": platform.python_version()},
        },
    }
    caveats = "".join(f"# {each}\n" for each in summary["warnings"] if isinstance(each, NotInTheRecipe))
    run = Run(
        table, plain(summary), caveats + hits.recipe.to_toml(), dict(found.tables), events_of(table), None, model, hits
    )
    return replace(run, details=viewed(run, hits.recipe.series).details)


def in_order(hits: pd.DataFrame) -> pd.DataFrame:
    return with_first(hits, LEADING_COLUMNS).reset_index(drop=True)


def load_run(folder: str | Path) -> Run:
    """Open a run folder, of this or any earlier release. Its clusters have the names that they got in the app."""
    run = Run(**vars(read_run(folder := Path(folder))), folder=folder, _model_checksum=_checksum_of_model(folder))
    return replace(run, summary=with_explorer_names(run, folder))


def _checksum_of_model(folder: Path) -> str | None:
    try:
        with (folder / MODEL_FILE).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
