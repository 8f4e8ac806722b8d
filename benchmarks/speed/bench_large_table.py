"""A simulated table of ten million hits, with its report: against a tenth of it, and against the first release.

It needs git, 6 GB of memory and 6 GB of disk.
"""

import shutil

import numpy as np
from bench_commands import released_source
from bench_scaling import grown, timed
from concrete_table import simulated_table
from harness import RACES, Race


def table(folder, scratch, times):
    rows = (
        simulated_table(0)
        .select_dtypes("number")
        .sample(round(1_000_000 * times), replace=True, random_state=0, ignore_index=True)
    )
    rows *= np.random.default_rng(0).normal(1, 0.02, rows.shape)
    rows.assign(time_s=rows.index / 100).to_parquet(folder / "hits.parquet")
    return f"analyze({str(folder / 'hits.parquet')!r}"


def main(scratch):
    released, folder = released_source(scratch), scratch / "large-table"
    folder.mkdir(exist_ok=True)
    for source, millions in ((None, 0.21), (released, 0.01)):
        timed(table(folder, scratch, millions), folder, source=source)  # compiles
    calls, ours = grown(table, folder, scratch)
    theirs, their_mb = timed(calls[1], folder, source=released)
    RACES.append(Race("A table of ten million hits", "the first release", theirs / ours, 3, ours))
    print(f"The first release: {theirs:.1f} s, {their_mb:.0f} MB; {theirs / ours:.2f}x (target 3x, under 2,500 MB)")
    shutil.rmtree(folder)
