"""The main job: from an instrument's files to clustered hits and a report."""

from pathlib import Path
from typing import Any, Unpack

from tincry.jobs import Jobs
from tincry.store import Run
from tincry.workflows.clustering import cluster_hits, supported_clusters
from tincry.workflows.gather import gather
from tincry.workflows.indices import add_indices
from tincry.workflows.location import locate_events
from tincry.workflows.options import Options, recipe_of
from tincry.workflows.publish import check_out, publish
from tincry.workflows.scheduler import connected


def analyze(
    inputs: Any,
    *,
    out: str | Path | None = None,
    jobs: Jobs | int | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Run:
    """Measure, locate and cluster the hits in `inputs`: anything that `tincry.read` takes.

    The `options` mirror those of `tincry analyze`: `recipe`, `settings`, `clusters`, `filter`, `rate_hz` and so on.
    The run folder and its report are written only if `out` is given.
    """
    recipe = recipe_of(options)
    check_out(out, inputs)
    with connected(jobs, scheduler) as work:
        study = gather(inputs, recipe, work, out)
        locate_events(study)
        cluster_hits(study)
        add_indices(study, supported_clusters(study))
        return publish(study, "analyze", out)
