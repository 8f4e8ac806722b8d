"""Methods, features and PCA side by side."""

from pathlib import Path
from typing import Any, Unpack

from tincry.errors import InputError
from tincry.jobs import Jobs
from tincry.readers.side_tables import SideTable
from tincry.store import Run
from tincry.workflows.compare_classifiers import compare_classifiers
from tincry.workflows.compare_clusterers import compare_clusterers
from tincry.workflows.examples import add_labels
from tincry.workflows.gather import gather
from tincry.workflows.labels import LabelTables
from tincry.workflows.options import Options, recipe_of
from tincry.workflows.pools import TooFew
from tincry.workflows.publish import check_out, publish
from tincry.workflows.scheduler import connected


def compare(
    inputs: Any,
    *,
    label: str | None = None,
    labels: LabelTables | None = None,
    stages: SideTable | None = None,
    group: str | None = None,
    out: str | Path | None = None,
    jobs: Jobs | int | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Run:
    """Try the recipe's `[compare]` grid. With labels, given as for `train`, every fit is scored against them.

    Clusterers are compared unless the recipe's `compare.task` is `classify` or a `group` is given. The scores are in
    `run.details["comparison"]`. The rest of the run describes the best candidate, or without labels the first.
    """
    recipe = recipe_of(options)
    check_out(out, inputs)
    with connected(jobs, scheduler) as work:
        study = gather(inputs, recipe.model_copy(update={"figures": "all"}), work, out)
        study.supervised = recipe.compare.task == "classify" or group is not None
        labelled = any(each is not None for each in (label, labels, stages))
        if labelled or study.supervised:
            add_labels(study, label, labels, stages)
        try:
            if study.supervised:
                compare_classifiers(study, label or "label", group, staged=stages is not None)
            else:
                compare_clusterers(study, label or "label" if labelled else None)
        except TooFew as reason:
            raise InputError(f"There is nothing to compare. {reason}") from None
        study.recipe = recipe.model_copy(update={"read": study.recipe.read})
        return publish(study, "compare", out)
