"""Methods, features and PCA side by side."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from tincry.classify.comparing import compare_classifiers
from tincry.classify.examples import Target
from tincry.cluster.comparing import compare_clusterers
from tincry.core.drafts import workspace
from tincry.core.errors import TooFew
from tincry.core.options import Options
from tincry.core.results import Findings
from tincry.labels.labelling import LabelTables, with_labels
from tincry.model.model import classifier_model, clustering_model
from tincry.readers.side.tables import SideTable
from tincry.steps import started, with_mechanisms
from tincry.store.run import Run, run_of


def compare(
    inputs: Any,
    *,
    label: str | None = None,
    labels: LabelTables | None = None,
    stages: SideTable | None = None,
    group: str | None = None,
    out: str | Path | None = None,
    **options: Unpack[Options],
) -> Run:
    """Try every method and choice of features that the recipe's `[compare]` lists.

    The scores are in `run.details["comparison"]`. The rest of the run describes the best candidate, or without labels
    the first.

    Args:
        inputs: Anything that `tincry.read` takes, or hits from `find_hits`.
        label: As for `train`. With labels, every fit is scored against them.
        labels: As for `train`.
        stages: As for `train`.
        group: As for `train`. With it, or with `compare.task = "classify"`, classifiers are compared, not clusterers.
        out: The run folder to write.
        **options: As for `analyze`.

    Examples:
        ```python
        tincry.compare("breaks.npz", label="depth").details["comparison"]
        ```
    """
    with started(inputs, options, out) as hits, workspace(None) as folder:
        recipe, is_labelled = hits.recipe, any(each is not None for each in (label, labels, stages))
        is_supervised = recipe.compare.task == "classify" or group is not None
        hits = replace(hits, recipe=recipe.changed({"figures": "all"}))
        hits, target = (
            with_labels(hits, label, labels, stages, group) if is_labelled or is_supervised else (hits, Target())
        )
        try:
            if is_supervised:
                training = compare_classifiers(hits, target, label or "label", folder)
                hits, model = training.hits, classifier_model(training)
                findings = training.findings | Findings({"model": model.about})
            else:
                clustering, comparison = compare_clusterers(hits, label or "label" if is_labelled else None)
                clustering = with_mechanisms(clustering)
                hits, model, findings = clustering.hits, clustering_model(clustering), clustering.findings | comparison
        except TooFew as reason:
            raise TooFew(f"There is nothing to compare. {reason}") from None
        run = run_of("compare", replace(hits, recipe=recipe), findings, model=model)
        return run if out is None else run.save(out)
