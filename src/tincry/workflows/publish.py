"""From a finished study to a run, and its folder."""

import os
import platform
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from tincry.events import event_table
from tincry.readers.aewin_events import PLACES
from tincry.report import write_report
from tincry.store import FORMAT_VERSION, Run, check_target, staged, write_run
from tincry.store.run import plain
from tincry.workflows.location import PLACE_COLUMNS
from tincry.workflows.study import FILTERED, Study

_LIBRARIES = ("tincry", "numpy", "scipy", "numba", "pandas", "scikit-learn", "vallenae")
_EVENT_COLUMNS = [
    "after_break",
    "cluster",
    "cluster_confidence",
    "mechanism",
    "label",
    "predicted",
    "confidence",
    *PLACE_COLUMNS,
    *PLACES,
]
LEADING_COLUMNS = (
    "hit_id", "source", "section", "channel", "record", "time_s", "event_id", "load_n", "cluster",
    "cluster_confidence", "second_cluster", "mechanism", "label", "predicted", "confidence", "unfamiliar",
    "left_out", "selected", "after_break", "saturated", "truncated", "pulser",
    "amplitude_db", "rise_time_s", "duration_s", "counts", "energy_aj", "onset_s",
)  # fmt: skip


def check_out(out: str | Path | None, inputs: Any) -> None:
    """Refuse an unfit output folder before any work is done."""
    if out is not None:
        named = inputs if isinstance(inputs, list | tuple) else [inputs]
        check_target(Path(out), [Path(each) for each in named if isinstance(each, str | os.PathLike)])


def publish(study: Study, command: str, out: str | Path | None) -> Run:
    """The study as a run, written to `out` with its report if a folder is given."""
    hits = in_order(study.hits)
    run = Run(
        hits,
        plain(_summary(study, command)),
        study.recipe.to_toml(),
        study.details,
        events_of(hits),
        study.model,
    )
    if out is None:
        return run
    with staged(Path(out)) as stage:
        write_report(run, stage.folder, study.jobs)
        write_run(run, stage.folder)
    if stage.kept_as:
        run.summary["warnings"].append(
            f"{out} could not be replaced, as a program has one of its files open. This run is in {stage.kept_as.name}."
        )
    return replace(run, folder=stage.kept_as or Path(out))


def in_order(hits: pd.DataFrame) -> pd.DataFrame:
    leading = [name for name in LEADING_COLUMNS if name in hits]
    return hits[leading + [name for name in hits if name not in leading]].reset_index(drop=True)


def events_of(hits: pd.DataFrame) -> pd.DataFrame | None:
    return event_table(hits[hits["left_out"] != FILTERED], _EVENT_COLUMNS)


def _summary(study: Study, command: str) -> dict[str, Any]:
    hits = study.hits
    return {
        "format_version": FORMAT_VERSION,
        "command": command,
        **study.findings,
        "warnings": list(dict.fromkeys(study.warnings)),
        "counts": {
            "hits": len(hits),
            "waveforms": len(study.waveforms),
            **{flag: hits[flag].sum() for flag in ("saturated", "truncated", "pulser")},
            "repeats": study.dataset.repeats,
            "left_out": hits["left_out"].value_counts().to_dict(),
        },
        "stops_at_break": study.recipe.cluster.before_break,
        "auto": study.auto,
        "sources": _sources(study),
        "provenance": {
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "seed": study.recipe.seed,
            "versions": {name: version(name) for name in _LIBRARIES} | {"python": platform.python_version()},
        },
    }


def _sources(study: Study) -> list[dict[str, Any]]:
    dataset = study.dataset
    names = study.hits.get("source", pd.Series(index=study.hits.index, dtype="str"))
    hits, waveforms = names.value_counts(), names[study.has_waveform].value_counts()
    files = {path: {key: each[key] for key in each if key != "stamp"} for path, each in study.fingerprints.items()}
    return [
        {
            "name": source.name,
            "format": source.format,
            "calibrated": source.calibrated,
            "details": source.details,
            "files": [files.get(path, {"path": str(path)}) for path in source.files],
            "hits": hits.get(source.name, 0),
            "waveforms": waveforms.get(source.name, 0),
            "stream_s": sum(each.n_samples / each.rate_hz for each in dataset.recordings if each.source == source.name),
        }
        for source in dataset.sources
    ]
