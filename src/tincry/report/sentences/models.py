"""What a model is, how far it holds and what it found, in plain sentences."""

from collections.abc import Iterator

import numpy as np

from tincry.core.words import counted, listed, noted, percent
from tincry.series.terms import cause_name, method_name
from tincry.series.view import View

# A model finds a few of any test's hits unfamiliar. From this share on, the test is not like those it knows.
_MANY_UNFAMILIAR = 0.2
_SPLITS = {
    "group": "on groups that were held out",
    "source": "on recordings that were held out",
    "time blocks": "on held-out stretches of time from the same recordings",
    "random": "on hits held out at random, which is optimistic",
}


def cautions(view: View) -> list[str]:
    """What must be read before any figure."""
    sentences = [f"Not analysed: {reason}" for reason in view.summary.get("unread", {}).values()]
    sentences += view.evaluation.get("caveats", [])
    found = view.summary.get("prediction")
    if found and found["hits"] and (share := found["unfamiliar"] / found["hits"]) >= _MANY_UNFAMILIAR:
        sentences.append(
            f"Do not trust these labels: {percent(share)} of the hits are unlike those that the model was trained on. "
            "Check that the material, the sensors and the instrument's settings are the same, or train on such a test."
        )
    return sentences


def model_sentences(view: View) -> list[str]:
    if "prediction" in view.summary:
        return [*_applied(view), *_found(view), *_accuracy(view)]
    if not view.evaluation:
        return []
    return [*_accuracy(view), *confound_sentences(view), *([f"The model: {_described(view)}"] if view.model else [])]


def by_design(view: View, confound: str) -> bool:
    return confound == "time_s" and bool(view.model.get("staged"))


def _described(view: View) -> str:
    model, has_events = view.model, view.run.events is not None and view.run.events["hits"].max() > 1
    sources = model["sources"]
    where = counted(len(sources), "recording") if len(sources) > 2 else listed(sources)
    groups = "clusters" if model["kind"] == "clustering" else "stages" if model.get("staged") else "classes"
    if len(model["classes"]) == 1:
        return (
            f"one population, of {counted(model['hits'], 'hit')} of {where}. Features: {model['features'].rstrip('.')}."
        )
    text = (
        f"{method_name(model['method'])}, fitted on {counted(model['hits'], 'hit')} of {where} to tell "
        f"{len(model['classes'])} {groups} apart. Features: {model['features'].rstrip('.')}."
    )
    return noted(text, {"The hits of an event share one prediction.": model.get("by_event") and has_events})


def _applied(view: View) -> Iterator[str]:
    yield f"The model: {_described(view)}"
    if (accuracy := view.model.get("accuracy")) is not None:
        text = f"When it was trained, its accuracy was {accuracy:.1%} {_SPLITS[view.model['split']]}."
        yield noted(text, {"Without labels, its accuracy on this test is not known.": not view.evaluation})


def _found(view: View) -> Iterator[str]:
    found = view.summary["prediction"]
    if not (hits := found["hits"]):
        yield "No hit got a label."
        return
    if view.classes:
        sizes = {name: found["classes"].get(name, 0) for name in view.classes}
        shares = [f"“{name}” {size:,} ({percent(size / hits)})" for name, size in sizes.items()]
        yield f"It labelled {counted(hits, 'hit')}: {listed(shares, 8)}."
    if unfamiliar := found["unfamiliar"]:
        yield (
            f"{counted(unfamiliar, 'hit')} ({percent(unfamiliar / hits)}) {'is' if unfamiliar == 1 else 'are'} "
            "unfamiliar: unlike the training data, so the label is a guess, whatever its confidence."
        )
    else:
        yield "No hit is unfamiliar: all resemble the training data."


def _accuracy(view: View) -> Iterator[str]:
    if not (scores := view.evaluation):
        return
    if view.is_scored_on_training_hits:
        yield "Your labels give no accuracy, as the model was trained on these very hits."
        return
    (low, high), hits = scores["interval"], counted(scores["hits"], "hit")
    lead = "Against your labels, the accuracy" if "prediction" in view.summary else "The held-out accuracy"
    yield (
        f"{lead} is {scores['accuracy']:.1%} (95% interval {low:.1%} to {high:.1%}) on {hits}. "
        f"{scores['description']} Always guessing the largest class gets {scores['chance']:.1%}."
    )
    for column, worst in scores.get("worst", {}).items():
        if worst:
            noun = {"source": "recording", "label": "class"}.get(column, f"value of “{column}”")
            each = (f"{row['name']} {percent(row['accuracy'])} of {counted(row['hits'], 'hit')}" for row in worst)
            yield f"Worst by {noun}: {listed(each)}."
    if low <= scores["chance"]:
        yield "So the model is not shown to do better than guessing."
    if np.isfinite(random := scores.get("random_accuracy") or np.nan):
        yield (
            f"A random 70/30 split gives {random:.1%}. Such a split is optimistic, as it tests on hits whose "
            "neighbours were trained on; use it only to compare with papers that split so."
        )


def confound_sentences(view: View) -> Iterator[str]:
    found = view.summary.get("confounds", [])
    suspects = [each for each in found if not by_design(view, each["by"])]
    if len(suspects) < len(found):
        yield "Time alone predicts the labels, as it must where the classes are stages."
    for each in suspects:
        yield f"The {cause_name(each['by'])} alone predicts {percent(each['accuracy'])} of the labels."
    if suspects:
        causes = " or the ".join(cause_name(each["by"]) for each in suspects)
        yield f"So the model may have learnt what goes with the {causes}, which need not hold in another test."
    checked = [cause_name(by) for by in view.detail("confound_scores").get("by", []) if not by_design(view, by)]
    if checked and not suspects:
        yield f"No other cause was found that alone predicts the labels (checked: {listed(checked, 12)})."
