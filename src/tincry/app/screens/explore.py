"""Looking at a run's hits, labelling them, and running it again with another filter or number of clusters."""

import io
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
from starlette.responses import Response, StreamingResponse

from tincry import report
from tincry.app.desk import Desk
from tincry.app.explore import questions
from tincry.app.explore.answers import Explorer, explorer_of
from tincry.app.explore.conditions import filter_for
from tincry.app.explore.previews import why_not_repeatable
from tincry.app.explore.questions import AboutHits, Colouring, Filtering, Labelling, Preview, Rerun, Step
from tincry.core.columns import floats
from tincry.core.errors import InputError
from tincry.core.quantities import is_declared, quantity
from tincry.plot import style
from tincry.report.sentences.verdict import verdict_of
from tincry.series.view import View
from tincry.store.recipes import settings_beyond_default, stored_recipe
from tincry.store.signals import Signals
from tincry.store.spreadsheet import write_csv

_EXPORTED_ROWS = 20_000


def _explorer(desk: Desk, question: AboutHits) -> Explorer:
    return explorer_of(desk, question.run, question.run_id)


def about(desk: Desk, question: AboutHits) -> dict[str, object]:
    explorer = _explorer(desk, question)
    table, view = explorer.table, View(explorer.table.run)
    sensors, verdict = view.details.get("sensors", pd.DataFrame(columns=["channel"])), verdict_of(view)
    filtered_by = (table.colourings[0], "source", "channel")
    return {
        "id": explorer.run_id,
        "hits": len(table.hits),
        "columns": {name: quantity(name).label for name in table.numeric},
        "own_columns": [name for name in table.numeric if not is_declared(name)],
        "colourings": table.colourings,
        "choices": {name: table.groups(Colouring(colour=name)).categories.tolist() for name in filtered_by},
        "sensors": {
            name: floats(sensors, name) * quantity(name).unit.per_si for name in ("channel", "x_m", "y_m", "z_m")
        },
        "palette": [style.colour(number) for number in range(9)],
        "missing": explorer.signals.missing(),
        "moved_to": desk.moved_to(question.run),
        "verdict": verdict and asdict(verdict),
        "k": view.clustering.get("k"),
        "k_given": view.clustering.get("k_given"),
        "filter": view.filter,
        "removed": table.removed.sum(),
        "is_analysis": view.summary["command"] == "analyze",
        "not_repeatable": why_not_repeatable(table.run),
    }


def find_recordings(desk: Desk, question: questions.Whereabouts) -> None:
    """It holds until the app is closed, since a run is never written again."""
    files = Signals(desk.run(question.run), question.folder).files()
    if not any(each.is_relative_to(question.folder) and each.is_file() for each in files):
        raise InputError(f"None of this run's recordings is in {question.folder}. They must have kept their names.")
    desk.found_again[question.run.resolve()] = question.folder


def findings(desk: Desk, question: AboutHits) -> list[str]:
    """With the names that the clusters have now."""
    return report.findings(desk.run(question.run))


def view(desk: Desk, question: questions.View) -> dict[str, object]:
    """The counts, the legend and the plots, which all belong to one `choice`."""
    explorer, choice = _explorer(desk, question), question.choice
    table, labelled = explorer.table, explorer.table.labelled
    chosen = table.chosen(choice)
    selected = table.shuffled[chosen[table.shuffled]] if choice.selection else None
    plots = [explorer.plots.plotted(each, choice, selected) for each in question.plots]
    origins = labelled["label_origin"].array
    return {
        "choice": choice.model_dump(),
        "shown": np.count_nonzero(table.filtered(choice.filters)),
        "selected": None if selected is None else len(selected),
        "legend": table.legend(choice),
        "labels": labelled["label"].cat.categories.tolist(),
        "labelled": {name: np.count_nonzero(origins.codes == code) for code, name in enumerate(origins.categories)},
        "unmatched": table.unmatched_labels,
        "plots": [each | {"chosen": chosen[each["rows"]].view(np.uint8)} for each in plots],
    }


def step(desk: Desk, question: Step) -> dict[str, object] | None:
    """None without hits. `places` has the hit's value on each axis of the plots."""
    table = _explorer(desk, question).table
    row, place, count = table.stepped(question)
    if row is None:
        return None
    places = [[table.values(axis)[row] for axis in (plot.x, plot.y)] for plot in question.plots]
    previewed = table.groups(question.choice)[row] if question.choice.k else None
    return {"row": row, "place": place, "count": count, "places": places, "previewed": previewed}


def label(desk: Desk, labelling: Labelling) -> int:
    explorer = _explorer(desk, labelling)
    count = explorer.table.label(labelling)
    explorer.renamer.catch_up()
    return count


def undo(desk: Desk, labelling: Labelling) -> bool:
    explorer = _explorer(desk, labelling)
    is_undone = explorer.table.labels.undo(labelling.tab)
    explorer.renamer.catch_up()
    return is_undone


def report_news(desk: Desk, question: AboutHits) -> str:
    return _explorer(desk, question).renamer.news()


def preview(desk: Desk, question: Preview) -> None:
    """Have the clusters ready. The first call makes the features again."""
    _explorer(desk, question).table.previews.trial(question.k)


def preview_verdict(desk: Desk, question: Preview) -> dict[str, object]:
    """It has only its `k` if it gave way to another."""
    verdict = _explorer(desk, question).table.previews.verdict(question.k)
    return {"k": question.k} | (asdict(verdict) if verdict else {})


def as_filter(desk: Desk, question: Filtering) -> dict[str, object]:
    return filter_for(_explorer(desk, question).table, question.choice, question.keep)


def rerun(desk: Desk, question: Rerun) -> Path:
    """A new run that differs from this one only as asked, whatever else has changed in the study. That follows suit."""
    run, study = _explorer(desk, question).table.run, desk.study(question.study)
    if reason := why_not_repeatable(run):
        raise InputError(reason)
    inputs: list[Path] | list[str] = desk.inputs_of(run)
    settings = settings_beyond_default(stored_recipe(run.recipe))
    for setup in (each for each in study.setups if each.run == question.run):
        arguments = desk.tasks.about(setup).get("arguments", [])
        if "--recipe" in arguments and not desk.moved_to(setup.run):
            inputs = arguments[1 : arguments.index("--recipe")]
        # The study may have moved since.
        settings |= setup.paths
    if not inputs:
        raise InputError("The hits of this run came from no file, so it cannot be made again from here.")
    changes: dict[str, object] = {} if question.filter is None else {"select.filter": question.filter or None}
    if question.k:
        # Names that go by a cluster's number would land on other hits.
        changes |= {"cluster.k": question.k, "naming.names": None}
    if question.onsets:
        changes["locate.onsets"] = study.recipe.locate.onsets or None
    setup = study.new_setup("run", study.recipe_with(changes, settings))
    study.change(changes)
    desk.tasks.start(setup, ["analyze", *inputs, "--recipe", setup.recipe])
    return setup.run


def export(desk: Desk, question: AboutHits) -> Response:
    table = _explorer(desk, question).table
    rows = np.flatnonzero(table.chosen(question.choice))

    def pieces() -> Iterator[bytes]:
        for start in range(0, len(rows) or 1, _EXPORTED_ROWS):
            part = table.exported(rows[start : start + _EXPORTED_ROWS], question.choice.k)
            write_csv(part, piece := io.BytesIO(), header=not start)
            yield piece.getvalue()

    return StreamingResponse(pieces(), 200, {"Content-Disposition": "attachment; filename=selection.csv"}, "text/csv")


ANSWERS = (
    about,
    find_recordings,
    findings,
    view,
    step,
    label,
    undo,
    report_news,
    preview,
    preview_verdict,
    as_filter,
    rerun,
)
DOWNLOADS = (export,)
