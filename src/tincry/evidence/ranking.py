"""Candidates ranked over repeated runs."""

import numpy as np
import pandas as pd

from tincry.evidence.matching import paired_p

CANDIDATE = ["features", "pca", "method"]


def summarise(runs: pd.DataFrame, by: str, tested: bool) -> pd.DataFrame:
    """Each candidate's mean and deviation, best first, and the test of each against the best."""
    groups = runs.drop(columns=["seed", "k"], errors="ignore").groupby(CANDIDATE, sort=False)
    table = groups.mean().join(groups.std(ddof=0).add_suffix(" sd"))
    table = table.iloc[np.argsort(-table[by].round(9).to_numpy(), kind="stable")]
    if tested:
        scores = groups[by].agg(list).loc[table.index]
        table["p_value"] = [np.nan, *(paired_p(scores.iloc[0], each) for each in scores.iloc[1:])]
    names = [f"{method} on {features}" + f", PCA {pca}" * bool(pca) for features, pca, method in table.index]
    return table.reset_index().set_axis(pd.Index(names, name="candidate")).reset_index()
