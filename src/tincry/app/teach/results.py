"""How well a model does or what it found, and the review of its predictions."""

from pathlib import Path

from tincry.app.desk import Desk
from tincry.app.explore.answers import explorer_of
from tincry.app.explore.questions import Text
from tincry.app.questions import AboutRun
from tincry.app.teach.training import lesson_of
from tincry.core.columns import ON_HIT
from tincry.core.errors import InputError
from tincry.labels.review import fellows, to_review
from tincry.report.sentences.models import by_design, cautions, confound_sentences, model_sentences
from tincry.series.view import View
from tincry.store.folder import stored_summary
from tincry.store.labels import KEY
from tincry.store.study import study_of

_MOST_REVIEWED = 200


class Correction(AboutRun):
    row: int
    label: Text
    tab: Text


def kind(desk: Desk, question: AboutRun) -> str:
    """The command that made the run."""
    return desk.run(question.run).summary["command"]


def result(desk: Desk, question: AboutRun) -> dict[str, object]:
    """Of a run of `train` or `predict`."""
    view, lesson = View(desk.run(question.run)), lesson_of(question.run)
    is_confounded = any(not by_design(view, each["by"]) for each in view.summary.get("confounds", []))
    return {
        "run": question.run,
        "model": view.model,
        "evaluation": view.evaluation or None,
        "prediction": view.summary.get("prediction"),
        "sources": [each["name"] for each in view.sources],
        "confusion": view.detail("confusion").to_dict("records"),
        "cautions": [*cautions(view), *([" ".join(confound_sentences(view))] if is_confounded else [])],
        "sentences": model_sentences(view),
        "warnings": view.summary["warnings"],
        "lesson": lesson and lesson.model_dump(),
        "before": _model_before(question.run),
    }


def _model_before(run: Path) -> dict[str, object] | None:
    runs = [each.run for each in study.setups] if (study := study_of(run)) else []
    for each in runs[: runs.index(run)][::-1] if run in runs else []:
        if (summary := stored_summary(each)) and summary["command"] == "train":
            return {"name": each.name, "evaluation": summary["evaluation"], "classes": summary["model"]["classes"]}
    return None


def review(desk: Desk, question: AboutRun) -> dict[str, object]:
    """The lists follow from the run alone, so they stay as they are while the user labels."""
    table = explorer_of(desk, question.run).table
    hits, model, given = table.hits, table.run.summary.get("model", {}), table.labelled
    if "confidence" not in hits:
        raise InputError(f"{question.run.name} has no predictions to review. Train a model first.")
    lists = desk.kept("review", table, lambda: to_review(hits, model["by_event"]))
    shown = ["hit_id", "source", "time_s", "label", "predicted", "confidence", "unfamiliar"]
    entries, yours = {}, given["label"].where(given["label_origin"] == ON_HIT).dropna().astype("str")
    for name, rows in lists.items():
        own = hits.iloc[rows := rows[:_MOST_REVIEWED]].reindex(columns=shown)
        entries[name] = {"count": len(lists[name]), "hits": own.assign(row=rows, yours=yours).to_dict("records")}
    return {
        "lists": entries,
        "changed": (yours != hits.reindex(index=yours.index, columns=["label"])["label"]).sum(),
        "classes": model["classes"],
        "by_event": model["by_event"] and "event_id" in hits and hits["event_id"].dropna().duplicated().any(),
        "labels": given["label"].cat.categories.tolist(),
    }


def correct(desk: Desk, question: Correction) -> int:
    """Gives the label to the hit's whole event, where the model answers for events. Tells how many hits got it."""
    table = explorer_of(desk, question.run).table
    if not 0 <= question.row < len(table.hits):
        raise InputError("The run has changed since this page was loaded. Reload the page.")
    rows = fellows(table.hits, question.row, table.run.summary.get("model", {}).get("by_event", False))
    table.labels.add(table.hits.iloc[rows].reindex(columns=[*KEY, "time_s"]), question.label, ON_HIT, question.tab)
    return len(rows)
