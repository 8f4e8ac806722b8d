"""Whether the clusters are real, and what else explains them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tincry.report.terms import CONFOUNDS
from tincry.report.view import View
from tincry.report.words import listed, percent

_HEADLINES = {
    "clear": "The hits form distinct groups.",
    "weak": "There may be groups, but the evidence falls short.",
    "none": "The hits show no distinct groups.",
}


@dataclass(frozen=True)
class Verdict:
    """`confounds` are warnings if `confounded`, and otherwise say what was checked."""

    level: str
    headline: str
    reasons: list[str]
    confounds: list[str]
    confounded: bool

    @property
    def sentences(self) -> list[str]:
        return [f"Verdict: {self.level}. {self.headline}", *self.reasons, *self.confounds]


def verdicts(view: View) -> list[Verdict]:
    return [_verdict(view, clustering) for clustering in view.clusterings if clustering.get("verdict")]


def _verdict(view: View, clustering: dict[str, Any]) -> Verdict:
    level, confounds = clustering["verdict"], clustering.get("confounds", [])
    headline = _HEADLINES[level]
    if len(view.clusterings) > 1:
        headline = f"Hits {'with' if clustering is view.clusterings[0] else 'without'} a waveform: {headline.lower()}"
    if confounds and level == "clear":
        headline = f"{headline[:-1]}, but these need not be kinds of damage."
    sentences = list(_explained(confounds) if confounds else _unexplained(view, clustering))
    return Verdict(level, headline, clustering.get("reasons", []), sentences, bool(confounds))


def _explained(confounds: list[dict[str, Any]]) -> Iterator[str]:
    names = [CONFOUNDS.get(each["by"], each["by"]) for each in confounds]
    for name, each in zip(names, confounds, strict=True):
        text = f"The {name} alone predicts the cluster of {percent(each['accuracy'])} of the hits"
        if each is confounds[0]:
            text += f", where always guessing the largest cluster gets {percent(each['baseline'])}"
        yield text + "."
    yield f"So the clusters may reflect the {' or the '.join(names)}, and not the damage."


def _unexplained(view: View, clustering: dict[str, Any]) -> Iterator[str]:
    checks = view.detail_of("confound_scores", clustering)
    if len(checks):
        names = listed([CONFOUNDS.get(by, by) for by in checks["by"]], most=len(checks))
        yield f"No other cause was found that alone explains the clusters (checked: {names})."
    elif len(clustering["clusters"]) > 1:
        yield "No other cause was found that alone explains the clusters."
