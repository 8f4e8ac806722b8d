"""Could something dull, alone, predict a classifier's labels?"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.metrics import adjusted_mutual_info_score

from tincry.core.columns import INPUT
from tincry.core.results import as_entries
from tincry.core.summary import Confound
from tincry.hits.settings import HitFeatureSettings
from tincry.hits.table import Hits
from tincry.hits.waveform_columns import hit_columns
from tincry.readers.reading import KEY_COLUMNS
from tincry.readers.tables.hit_columns import FLAGS, MEASUREMENTS

_ALWAYS = ("channel", "source", "time_s", "amplitude_db")
_INSTRUMENTS = (
    "time_s", "event_id", "threshold_db", "load_n", "displacement_m", "stress_pa", "strain", "label", "label_origin",
)  # fmt: skip
_MOST_COLUMNS = 50


def label_confounds(found: Hits, hit_ids: pd.Index, staged: bool, label_column: str | None) -> pd.DataFrame:
    """`confound_scores` of the usual causes and of the user's own columns."""
    own = _users_columns(found, label_column)
    hits = found.all.loc[hit_ids, found.all.columns.intersection([*_ALWAYS, *own, "label"])]
    if staged:
        # Whatever is measured through a test goes with its stages.
        own = [name for name in own if not pd.api.types.is_numeric_dtype(hits[name])]
    columns, files = list(dict.fromkeys([*_ALWAYS, *own])), hits.groupby("source", observed=True)
    if files["label"].nunique().max() > 1:
        return confound_scores(hits, hits["label"].to_numpy(), columns)
    # Where each file has one label the file predicts it by design, and what describes a whole file counts once.
    whole = [name for name in own if files[name].nunique().max() <= 1]
    firsts = files[[*whole, "label"]].first()
    by_hit = confound_scores(
        hits, hits["label"].to_numpy(), [each for each in columns if each not in ("source", *whole)]
    )
    by_file = confound_scores(firsts, firsts["label"].to_numpy(), whole)
    return pd.concat([by_hit, by_file], ignore_index=True) if len(by_file) else by_hit


def users_own(names: Iterable[str], measure: HitFeatureSettings) -> list[str]:
    """Those of an input's columns that no instrument measures."""
    known = {*KEY_COLUMNS, *MEASUREMENTS, *FLAGS, *_INSTRUMENTS, *hit_columns(measure)}
    return [name for name in names if name not in known and not INPUT.fullmatch(str(name))]


def _users_columns(hits: Hits, label_column: str | None) -> list[str]:
    names = users_own([*hits.dataset.hits.columns, *hits.specimen_columns], hits.recipe.measure)
    used = {label_column, *hits.recipe.features.columns}
    return [name for name in names if name in hits.all and name not in used][:_MOST_COLUMNS]


_CATEGORIES = ("channel", "source", "folder")
# For two equal groups and a measured quantity, this is an area under the ROC curve of about 0.87.
_EXPLAINS = 0.35
_MOST_ROWS = 10_000
_LEAST_ENTROPY = 0.2


def confound_scores(hits: pd.DataFrame, groups: np.ndarray, columns: Iterable[str]) -> pd.DataFrame:
    """For each column that varies: the information it shares with the groups, and how well it alone predicts them.

    `score` is the adjusted mutual information over the lesser entropy, so two sensors that split each of several
    mechanisms in two score 1. `accuracy` leaves each hit out in turn; `baseline` always guesses the largest group.
    """
    rows, kept = [], np.random.default_rng(0).permutation(len(hits))[:_MOST_ROWS]
    codes = pd.factorize(np.asarray(groups)[kept])[0]
    for name in (name for name in columns if name in hits):
        column = hits[name].iloc[kept]
        known = column.notna().to_numpy()
        if 2 * known.sum() <= len(known) or len(np.unique(codes[known])) < 2:
            continue
        bins, own = _bins(column[known]), codes[known]
        if entropy(np.bincount(bins)) >= _LEAST_ENTROPY and bins.max() < len(bins) // 2:
            score = max(adjusted_mutual_info_score(own, bins, average_method="min"), 0)
            baseline = np.bincount(own).max() / len(own)
            rows.append((name, score, max(_accuracy(bins, own), baseline), baseline, score >= _EXPLAINS))
    return pd.DataFrame(rows, columns=["by", "score", "accuracy", "baseline", "explains"]).astype({"explains": bool})


def explaining(scores: pd.DataFrame) -> list[Confound]:
    """The rows of `confound_scores` that explain the groups, strongest first."""
    found = scores[scores["explains"]].sort_values("score", ascending=False, kind="stable")
    return as_entries(found.drop(columns="explains"), Confound)


def _bins(column: pd.Series) -> np.ndarray:
    if column.name in _CATEGORIES or not pd.api.types.is_numeric_dtype(column):
        return pd.factorize(column)[0]
    count = int(np.clip(len(column) // 12, 3, 30))
    return pd.factorize(((column.rank() - 0.5) * count // len(column)).to_numpy())[0]


def _accuracy(bins: np.ndarray, groups: np.ndarray) -> float:
    table = np.zeros((bins.max() + 1, groups.max() + 1))
    np.add.at(table, (bins, groups), 1)
    others = table[bins] - np.eye(table.shape[1])[groups]
    return float(np.mean(others.argmax(axis=1) == groups))
