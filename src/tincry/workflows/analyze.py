"""The main job: from an instrument's files to clustered hits and a report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tincry.jobs import Jobs
from tincry.recipes import Recipe, load_recipe
from tincry.store import Run
from tincry.workflows.clustering import cluster_hits
from tincry.workflows.gather import gather
from tincry.workflows.publish import check_out, publish


def analyze(
    inputs: Any,
    *,
    out: str | Path | None = None,
    recipe: str | Path | Recipe = "default",
    clusters: int | None = None,
    filter: str | None = None,
    rate_hz: float | None = None,
    gain_db: float | None = None,
    threshold_db: float | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    jobs: Jobs | int | None = None,
) -> Run:
    """Measure and cluster the hits in `inputs`: anything that `tincry.read` takes.

    The arguments mirror the options of `tincry analyze`; `settings` takes dotted keys, as `--set` does. The
    run folder and its report are written only if `out` is given.
    """
    options = {
        "cluster.k": clusters,
        "select.filter": filter,
        "read.rate_hz": rate_hz,
        "read.gain_db": gain_db,
        "detect.threshold_db": threshold_db,
        "seed": seed,
    }
    chosen = load_recipe(recipe).changed(options).changed(settings or {})
    check_out(out, inputs)
    study = gather(inputs, chosen, Jobs.of(jobs))
    cluster_hits(study)
    return publish(study, "analyze", out)
