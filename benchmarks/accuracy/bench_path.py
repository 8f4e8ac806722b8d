"""Are the clusters kinds of source, wherever the sources lie? It needs the real recordings."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from coupons import coupon
from harness import REAL_DATA
from real_sets import as_one_test
from sklearn.metrics import adjusted_rand_score

import tincry
from tincry.prepare.bands import band_frequencies
from tincry.prepare.space import event_numbers

# The path filter was developed on lower seeds.
FRESH_SEEDS = range(200, 208)
VARIANTS = {
    "plain": {},
    "twice the loss": {"plate.extensional_loss_db_m": 60, "plate.flexural_loss_db_m": 140},
    "a threshold 6 dB higher": {"acquisition.threshold_db": 46},
    "four sensors": {"sensors.positions_m": [(x, 0.015) for x in (0.06, 0.15, 0.25, 0.34)]},
}
LEFT_IN = {"path.remove": False}


def features(inputs):
    return tincry.extract_features(tincry.find_hits(inputs))


def ari(found, truth):
    return adjusted_rand_score(truth.loc[found.labels.index], found.labels)


def real():
    # A part of the positions shows whether the figure for all is luck.
    for pattern in ("position*", "position-0[1245]*", "position-0[578]*", "position-0[258]*", "mounting*"):
        own = features(as_one_test(REAL_DATA, pattern))
        depth = own.hits.all["depth"]
        for name, settings in (("path left in", LEFT_IN), ("default", {}), ("path.by", {"path.by": ["file"]})):
            two, three = (tincry.find_clusters(own, clusters=k, settings=settings) for k in (2, 3))
            edge = f"edge {ari(two, depth == 'side'):.3f}, " * (name != "path.by")
            print(f"{pattern}, {name}: {edge}depths {ari(three, depth):.3f}, {three.verdict}")


def first_sensor(found):
    """The best balanced accuracy with which it tells a pair of clusters apart."""
    scores = found.tables["pair_scores"]
    return scores.loc[scores["by"] == "first_channel", "accuracy"].max()


def pla():
    for path in [*sorted(REAL_DATA.glob("pla-*")), *sorted(REAL_DATA.glob("pla-*/*.tradb"))]:
        own = features(path.with_suffix(".pridb") if path.suffix else path)
        try:
            runs = [tincry.find_clusters(own, clusters=k, settings=s) for k in (None, 2) for s in (LEFT_IN, {})]
        except tincry.InputError:
            continue
        print(
            path.stem,
            "k free and 2, with the path left in and not:",
            *(f"{each.verdict} {each.summary['k']} {first_sensor(each):.2f};" for each in runs),
        )


def planted():
    """Would a kind be found in a PLA test, if it were there? A third of its events get another spectrum."""
    own = features(REAL_DATA / "pla-tensile")
    events, bands = event_numbers(own.keys), band_frequencies(own.table.columns)
    is_other, hz = np.random.default_rng(0).random(events.max() + 1)[events] < 1 / 3, np.array([*bands.values()])
    for name, gains_db in (
        ("peak", 15 * np.exp(-(((hz - 3e5) / 6e4) ** 2))),
        ("tilt", 20 * np.minimum(hz / 4e5, 1) - 5),
    ):
        table = own.table.astype(float)
        table.loc[is_other, list(bands)] *= 10 ** (gains_db / 10)
        for settings in (LEFT_IN, {}):
            found = tincry.find_clusters(replace(own, table=table), clusters=2, settings=settings)
            print(f"a planted {name}, {settings}: {ari(found, pd.Series(is_other, table.index)):.2f}, {found.verdict}")


def notch_share(found):
    """The F1 of the cluster that fits the fibre breaks best."""
    table = pd.crosstab(found.labels, found.hits.all["true_mechanism"].loc[found.labels.index])
    return (2 * table["fibre break"] / (table.sum(axis=1) + table["fibre break"].sum())).max()


def simulated():
    for name, changes in VARIANTS.items():
        rows = []
        for seed in FRESH_SEEDS:
            own = features(coupon(seed, changes=changes))
            before, after = (tincry.find_clusters(own, settings=each) for each in (LEFT_IN, {}))
            truth = own.hits.all["true_mechanism"]
            rows.append([ari(before, truth), ari(after, truth), notch_share(after)])
        print(f"{name}: ARI with the path left in, ARI, notch F1", np.round(rows, 2).T, np.mean(rows, axis=0), sep="\n")
        singles = (
            coupon(seed, only, changes) for seed in FRESH_SEEDS[:4] for only in ("matrix cracking", "delamination")
        )
        print("  one mechanism:", Counter(tincry.find_clusters(features(each)).verdict for each in singles), flush=True)


def main(scratch):
    real()
    pla()
    planted()
    simulated()
