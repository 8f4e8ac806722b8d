"""Learn classes from labelled hits, and say how well that holds on the next specimen."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from tincry.classify.cnn.pipeline import require_torch
from tincry.classify.examples import Target
from tincry.classify.training import trained
from tincry.core.drafts import workspace
from tincry.core.errors import InputError
from tincry.core.options import Options
from tincry.core.results import Findings
from tincry.core.summary import ModelEntry
from tincry.labels.labelling import LabelTables, with_labels
from tincry.locate.bands import placed_by_signals, with_distance_labels
from tincry.model.applying import with_unlabelled_predicted
from tincry.model.model import classifier_model
from tincry.readers.side.tables import SideTable
from tincry.steps import started
from tincry.store.recipes import recipe_of
from tincry.store.run import Run, run_of


def train(
    inputs: Any,
    *,
    label: str | None = None,
    labels: LabelTables | None = None,
    stages: SideTable | None = None,
    group: str | None = None,
    out: str | Path | None = None,
    **options: Unpack[Options],
) -> Run:
    """Train a classifier. `run.summary["evaluation"]` has its accuracy on hits that it has not seen.

    Args:
        inputs: Anything that `tincry.read` takes, or hits from `find_hits`.
        label: The column that holds the classes: of the hits, or of the tables in `labels`.
        labels: Tables of labels that are joined to the hits, or runs that were labelled in the app.
            One such run beside `label` or `stages` corrects those.
        stages: A table of `start_s`, `end_s` and `label`.
        group: The column whose values are held out whole. By default, the recordings are.
        out: The run folder to write, with `model.tincry`.
        **options: As for `analyze`. `method` is the name of a classifier, or any of scikit-learn's. With `positions`
            and `sensors` in place of labels, it learns where a source was.

    Examples:
        ```python
        trained = tincry.train("labelled-tests", label="depth")
        tincry.predict(trained, "next-test.npz").hits["predicted"]
        ```
    """
    settings = {"classify.method": options.pop("method", None), **(options.get("settings") or {})}
    if recipe_of(options := options | {"settings": settings}).classify.method == "cnn":
        require_torch()
    with started(inputs, options, out) as hits, workspace(out) as folder:
        if not hits.recipe.locate.positions:
            (hits, target), rings = with_labels(hits, label, labels, stages, group), ModelEntry()
        elif any(each is not None for each in (label, labels, stages)):
            raise InputError("--positions gives the labels by itself. Drop --label, --labels and --stages.")
        else:
            (hits, rings), target = with_distance_labels(hits), Target(group=group or "position")
        training = trained(hits, target, folder)
        hits, findings, model = training.hits, training.findings, classifier_model(training, rings)
        if rings:
            location, scale = placed_by_signals(hits, model.about, training.probabilities, is_held_out=True)
            hits, findings = location.hits, findings | location.findings
            model = replace(model, about=model.about | {"error_scale": scale})
        else:
            hits = with_unlabelled_predicted(hits, model)
        run = run_of("train", hits, findings, Findings({"model": model.about}), model=model)
        return run if out is None else run.save(out)
