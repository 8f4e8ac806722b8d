"""The start page: earlier work, new studies, and the simulated samples."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tincry.app.desk import Desk
from tincry.app.questions import AboutRun, AboutStudy
from tincry.app.screens import runs
from tincry.core.errors import InputError
from tincry.core.folders import STUDY_FILE, is_study
from tincry.core.settings import Settings
from tincry.store.folder import stored_summary
from tincry.store.study import RECIPE_FILE, Study, studies_in


class _Sample(NamedTuple):
    """Its recordings and its side tables, by their settings, are named from the simulation's folder."""

    title: str
    recordings: str
    tables: dict[str, str]


_SAMPLES = {
    "demo": _Sample("Simulated tensile test", "demo.npz", {}),
    "series": _Sample("Simulated series", "", {"load.specimens": "specimens.csv"}),
    "plate": _Sample("Simulated plate", "plate.npz", {"locate.sensors": "sensors.csv"}),
}


class Chosen(Settings):
    paths: tuple[Path, ...]


class Sample(Settings):
    scenario: Literal["demo", "series", "plate"]


def recent(desk: Desk, _: Settings) -> dict[str, Any]:
    """Latest first."""
    work = [*map(_study_entry, studies_in(desk.folder)), *_runs_in(desk.folder)]
    return {"folder": desk.folder, "work": sorted(work, key=lambda each: -each["changed"])}


def _study_entry(study: Study) -> dict[str, Any]:
    finished = [each.run for each in study.setups if (each.run / "summary.json").is_file()]
    files = [study.folder / STUDY_FILE, study.folder / RECIPE_FILE, *(run / "summary.json" for run in finished)]
    inputs: list[Path] = []
    # Its fault is told when it is opened.
    with suppress(InputError):
        inputs = study.inputs
    changed = max(each.stat().st_mtime for each in files if each.exists())
    result = _result_of(finished[-1]) if finished else None
    return {"name": study.name, "inputs": inputs, "runs": len(finished), "changed": changed, "result": result}


def _runs_in(folder: Path) -> Iterator[dict[str, Any]]:
    for path in folder.glob("[!.]*/summary.json"):
        if result := _result_of(path.parent):
            yield {"name": path.parent.name, "run": path.parent, "changed": path.stat().st_mtime, "result": result}


def _result_of(run: Path) -> dict[str, Any] | None:
    if (summary := stored_summary(run)) is None:
        return None
    clustering = summary.get("clustering", {})
    return {
        "is_watch": "watch" in summary,
        "hits": summary["counts"]["hits"] if "counts" in summary else None,
        "verdict": clustering.get("verdict"),
        "k": clustering.get("k"),
        "is_confounded": bool(clustering.get("confounds")),
        "accuracy": summary.get("evaluation", {}).get("accuracy"),
    }


def begin(desk: Desk, question: Chosen) -> dict[str, Any]:
    """Where to go with these: to a new study of them, unless it is a study or a run already."""
    if not question.paths:
        raise InputError("Choose at least one file or folder.")
    first, *others = question.paths
    if not others and stored_summary(first):
        return {"screen": "explore", "run": first}
    if not others and is_study(first):
        if first.resolve().parent != desk.folder:
            raise InputError(
                f"{first} is a study. Move it into {desk.folder} to go on with it, or open one of its runs."
            )
        return {"screen": "open", "study": first.resolve().name}
    return {"screen": "open", "study": Study.created(desk.folder, _name_for(question.paths), question.paths).name}


def _name_for(paths: tuple[Path, ...]) -> str:
    """Of the one test or folder, or else of the folder that holds them all."""
    if len(names := {each.name if each.is_dir() else each.stem for each in paths}) == 1:
        return names.pop()
    on_one_drive = [each for each in paths if each.anchor == paths[0].anchor]
    return Path(os.path.commonpath(on_one_drive)).name


def run_folder(desk: Desk, question: AboutRun) -> Path:
    """The one that was meant, also if a file in it was chosen."""
    for folder in (question.run, question.run.parent):
        if stored_summary(folder):
            return folder
    raise InputError(
        f"{question.run} holds no results of tincry. Choose a folder with a report.html and a summary.json."
    )


def sample(desk: Desk, question: Sample) -> str:
    """The name of its study. The simulation and the analysis take their turns like any other commands."""
    title, recordings, tables = _SAMPLES[question.scenario]
    study = Study.created(desk.folder, title)
    simulation = study.new_setup("sample")
    study.set_inputs([simulation.run / recordings])
    study.change({key: str(simulation.run / name) for key, name in tables.items()})
    desk.tasks.start(simulation, ["simulate", question.scenario])
    runs.analyze(desk, AboutStudy(study=study.name))
    return study.name


def cancel_sample(desk: Desk, question: AboutStudy) -> None:
    """The last first, or it would start without its recordings."""
    for setup in reversed(desk.study(question.study).setups):
        desk.tasks.cancel(setup.run)


ANSWERS = (recent, begin, run_folder, sample, cancel_sample)
