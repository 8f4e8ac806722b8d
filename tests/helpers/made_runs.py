"""Runs of made-up tables, whose right report is known. They go through the real steps."""

from functools import cache

import numpy as np
import pandas as pd

import tincry

STAGES = ["elastic", "cracking", "break"]
BY_FREQUENCY = {"features.sets": [], "features.columns": ["peak_frequency_hz"], "prepare.log": False}


def made_hits(n=300, k=3, source="beam"):
    """One hit a second at 10 N/s. Kind c lies at c × 100 kHz, and the last hit holds 99% of the energy."""
    random, kind = np.random.default_rng(0), np.arange(n) % k + 1
    amplitude = 40 + random.exponential(8, n)
    return pd.DataFrame(
        {
            "source": source,
            "time_s": np.arange(n, dtype=float),
            "load_n": 10.0 * np.arange(n),
            "amplitude_db": amplitude,
            "duration_s": 1e-5 * 10 ** ((amplitude - 40) / 30 + random.normal(0, 0.2, n)),
            "energy_aj": np.r_[np.ones(n - 1), 99 * (n - 1)],
            "centroid_frequency_hz": 1e5 * kind,
            "peak_frequency_hz": 1e5 * kind + random.normal(0, 8e3, n),
        }
    )


def unclustered(table, **options):
    return tincry.make_run(tincry.find_hits(table, **options))


def clustered(table, settings=None, **options):
    return tincry.analyze(table, method="kmeans", settings=BY_FREQUENCY | (settings or {}), **options)


@cache
def three_kinds():
    return clustered(made_hits().assign(amplitude_db=50.0))


@cache
def compared(labelled=True):
    """Ten hits of the label "pull-out" lie among those of "matrix". Loudness says nothing of the label."""
    hits = made_hits()
    kinds = np.array(["matrix", "pull-out", "fibre"])[hits.index % 3]
    hits["kind"] = np.where((kinds == "matrix") & (hits.index < 30), "pull-out", kinds)
    grid = {"methods": ["kmeans", "fuzzy"], "features": ["recipe", "loudness"], "pca": [0], "seeds": 7}
    grid["variants"] = {"loudness": {"columns": ["amplitude_db", "duration_s"]}}
    return tincry.compare(
        hits, label="kind" if labelled else None, clusters=3, settings=BY_FREQUENCY | {"compare": grid}
    )


def staged_hits(classes=STAGES):
    """300 hits whose kinds follow one another, and the table of those stages. The first ten look like the second."""
    size = 300 // len(classes)
    kind = np.arange(300) // size + (np.arange(300) < 10)
    hits = made_hits().assign(peak_frequency_hz=1e5 * (1 + kind) + np.random.default_rng(0).normal(0, 5e3, 300))
    starts = size * np.arange(len(classes))
    return hits, pd.DataFrame({"start_s": starts, "end_s": starts + size, "label": classes})


@cache
def trained(classes=tuple(STAGES)):
    hits, stages = staged_hits(classes)
    return tincry.train(hits, stages=stages, method="lda", settings=BY_FREQUENCY)


def predicted(unfamiliar=6):
    """The model of `trained` on another test, whose last hits lie far above any that it knows."""
    hits = staged_hits()[0].assign(source="next")
    hits.loc[300 - unfamiliar :, "peak_frequency_hz"] = 9e5
    return tincry.predict(trained(), hits)
