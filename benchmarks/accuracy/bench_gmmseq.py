"""How near GMMSEQ's starts come to simulated ones, on layouts drawn at random."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, confusion_matrix

import tincry
from tincry.cluster import GaussianMixture, GmmSeq
from tincry.simulate.settings import Scenario, Stage

CASES = {
    "6 deviations apart": {"apart": 6},
    "3 apart": {"apart": 3},
    "2 apart": {"apart": 2},
    "4 apart, three recordings": {"apart": 4, "recordings": 3},
    "4 apart, long tails": {"apart": 4, "freedom": 5},
    "4 apart, 300 hits": {"apart": 4, "hits": 300},
    "4 apart, rates that creep up from none": {"apart": 4, "creeping": True},
}


def simulated(seed, apart, hits=2000, recordings=1, freedom=1000, creeping=False):
    """2 to 5 clusters of unlike shape in 6 features. All but one start at 10 to 90% of the test, at 1/3 to 3 times
    its rate."""
    random = np.random.default_rng(seed)
    k = random.integers(2, 6)
    starts = np.c_[np.zeros(recordings), random.uniform(0.1, 0.9, (recordings, k - 1))]
    sizes = (3 ** random.uniform(-1, 1, starts.shape)) ** (starts > 0) * (1 - starts)
    clocks, labels = np.divmod(random.choice(sizes.size, hits * recordings, p=(sizes / sizes.sum()).ravel()), k)
    begins = starts[clocks, labels]
    times = begins + (1 - begins) * random.random(len(labels)) ** np.where(creeping & (begins > 0), 0.5, 1)
    noise = random.standard_t(freedom, (len(labels), 6)) * random.uniform(0.7, 1.3, (k, 6))[labels]
    keys = pd.DataFrame({"source": clocks.astype(str), "time_s": times})
    return np.eye(6)[labels] * apart / np.sqrt(2) + noise, keys, labels, starts


def from_waveforms(seed):
    """The demo's specimen, where delamination and then fibre breaks set in at once. It gives the misses."""
    random = np.random.default_rng(seed)
    starts = np.array([random.uniform(0.15, 0.45), random.uniform(0.55, 0.85)])
    kinds = ["matrix cracking", "delamination", "fibre break"]
    stages = {
        kind: Stage(events_per_s=3 * count, mix=dict.fromkeys(kinds[:count], 1), load_n=(1e4 * count,))
        for count, kind in enumerate(kinds, 1)
    }
    scenario = Scenario(stages=stages, stage_ends=(*starts, 1))
    run = tincry.analyze(tincry.simulate.simulate(scenario, seed=seed).dataset, clusters=3, method="gmmseq")
    return np.abs(np.sort(run.details["fitted_starts"]["start_s"])[1:] / scenario.duration_s - starts)


def cells(misses):
    return f"{np.mean(np.array(misses) <= 0.02):.0%} of {len(misses)} | {np.median(misses):.1%} | {max(misses):.1%}"


def main(scratch):
    print("| Clusters | Within 2% | Median miss | Worst | ARI; of the plain mixture |")
    for name, case in CASES.items():
        misses, scores = [], []
        for seed in range(1000, 1040):
            rows, keys, labels, starts = simulated(seed, **case)
            model = GmmSeq(k := starts.shape[1], random_state=seed).fit(rows, keys=keys)
            matched = linear_sum_assignment(-confusion_matrix(labels, model.labels_))[1]
            found = model.starts()["start_s"].to_numpy().reshape(starts.shape)[:, matched]
            misses += np.nan_to_num(np.abs(found - starts), nan=1)[starts > 0].tolist()
            plain = GaussianMixture(k, random_state=seed).fit(rows)
            scores.append([adjusted_rand_score(labels, each.labels_) for each in (model, plain)])
        print(f"| {name} | {cells(misses)} |", "{:.2f}; {:.2f} |".format(*np.mean(scores, axis=0)), flush=True)
    misses = np.concatenate([from_waveforms(seed) for seed in range(1000, 1010)])
    print(f"| Waveforms, through `analyze` | {cells(misses)} | |")
