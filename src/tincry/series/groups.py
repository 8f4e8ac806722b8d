"""Groups of specimens compared. Each specimen counts once, however many hits it has."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.core.errors import InputError, suggest
from tincry.series.statistics import anova, difference, holm, mean_with_interval

MOST_GROUPS = 12
_MOST_GROUPINGS = 4
# Columns that count specimens or hold remarks, and so form no groups unless they are asked for.
_NO_GROUPING = re.compile(r"(specimen_?)?(number|no|nr|n|id|replicate|repeat|sample)|notes?|comments?|remarks?", re.I)
# Of each kind, the first that the specimens have. Every further test would weaken the others.
_MEASURES = (
    ("ae_onset_stress_pa", "ae_onset_load_n", "ae_onset_s"),
    ("ae_onset_strength_share",),
    ("peak_stress_pa", "peak_load_n"),
    ("knee_stress_pa", "knee_load_n", "knee_s"),
    ("events",),
    ("energy_aj",),
)


def compared_groups(results: pd.DataFrame, columns: pd.DataFrame, asked: Sequence[str]) -> dict[str, pd.DataFrame]:
    """`columns` are the user's, by `source`. Those that are `asked` for form the groups, or else those that can."""
    columns = columns.reindex(columns=columns.columns.union(["source"], sort=False)).set_index("source")
    columns = columns[columns.index.isin(results["source"])]
    means, tests, pairs = [], [], []
    for by in groupings(columns, asked):
        names = results["source"].map(columns[by].astype("str"))
        members = {name: (names == name).to_numpy(bool) for name in in_order(columns[by])}
        for measure in measures_of(results):
            keys = {"by": by, "measure": measure}
            every = floats(results, measure)
            groups = {name: every[own & ~np.isnan(every)] for name, own in members.items()}
            means += [
                keys | {"group": name, "specimens": len(values)} | mean_with_interval(values)
                for name, values in groups.items()
            ]
            tested = {name: own for name, own in groups.items() if len(own) > 1}
            if len(tested) > 1 and any(map(_scatters, tested.values())):
                tests.append(keys | {"groups": len(tested), **anova(list(tested.values()))})
                pairs += [keys | each for each in _pairs(tested)]
    return _corrected(pd.DataFrame(means), pd.DataFrame(tests), pd.DataFrame(pairs))


def _scatters(values: np.ndarray) -> bool:
    return bool(np.ptp(values) > 1e-9 * np.abs(values).max())


def _pairs(groups: dict[str, np.ndarray]) -> Iterator[dict[str, object]]:
    for first, second in combinations(groups, 2):
        if _scatters(groups[first]) or _scatters(groups[second]):
            yield {"first": first, "second": second, **difference(groups[first], groups[second])}


def _corrected(means: pd.DataFrame, tests: pd.DataFrame, pairs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """All tests of the groups together are one family. A pair differs only if its groups together do.

    Welch's test must agree, in case the groups only scatter differently. Alone it would find next to nothing among
    three specimens, and too much among many such groups.
    """
    if tests.empty:
        return {"group_means": means.assign(p=np.nan, p_welch=np.nan, p_corrected=np.nan)}
    keys, tests = ["by", "measure"], tests.assign(p_corrected=np.maximum(holm(tests["p"].to_numpy()), tests["p_welch"]))
    among_pairs = pairs.groupby(keys)["p"].transform(lambda p: holm(p.to_numpy()))
    of_all_groups = pairs[keys].merge(tests)["p_corrected"]
    pairs = pairs.assign(p_corrected=np.max([among_pairs, pairs["p_welch"], of_all_groups], axis=0))
    means = means.merge(tests[[*keys, "p", "p_welch", "p_corrected"]], how="left")
    return {"group_means": means, "group_tests": tests, "group_pairs": pairs}


def groupings(columns: pd.DataFrame, asked: Sequence[str]) -> list[str]:
    if asked:
        return [asked_for(name, columns) for name in dict.fromkeys(asked)]
    varied = [
        name
        for name in columns.columns
        if 1 < columns[name].nunique() <= MOST_GROUPS and not _NO_GROUPING.fullmatch(name)
    ]
    # Groups of one are only shown where there are no others, so that the report can say why nothing is tested.
    return [name for name in varied if columns[name].dropna().duplicated().any()][:_MOST_GROUPINGS] or varied[:1]


def asked_for(name: str, columns: pd.DataFrame) -> str:
    """The user's column of that name, in any letter case. One that cannot form groups is refused."""
    own = {each.casefold(): each for each in columns.columns if each != "source"}.get(name.casefold())
    if own is None:
        raise InputError(f"series.group_by: the specimens have no column {name!r}. {suggest(name, columns.columns)}")
    if (count := columns[own].nunique()) > MOST_GROUPS:
        raise InputError(f"series.group_by: {own!r} has {count} values, and at most {MOST_GROUPS} groups are compared.")
    return own


def in_order(groups: pd.Series) -> list[str]:
    """By their numbers if they are such, else as the table has them.

    >>> in_order(pd.Series(["135°", "0°", "22,5°"])), in_order(pd.Series(["2 days", "1 week"]))
    (['0°', '22,5°', '135°'], ['2 days', '1 week'])
    """
    names = groups.dropna().astype("str").drop_duplicates()
    units = names.str.extract(r"(\D*)$")[0]
    bare = names.str.replace(r"\D*$", "", regex=True) if units.str.strip().nunique() == 1 else names
    numbers = pd.to_numeric(bare.str.replace(",", "."), errors="coerce")
    return (names if numbers.isna().any() else names.iloc[numbers.argsort()]).tolist()


def measures_of(results: pd.DataFrame) -> list[str]:
    clusters = results.columns.str.extract(r"^(cluster_\d+)_share$")[0].dropna()
    kinds = [*_MEASURES]
    for each in clusters:
        kinds += [(f"{each}_share",), tuple(f"{each}_start_{end}" for end in ("stress_pa", "load_n", "s"))]
    return [name for kind in kinds for name in [name for name in kind if name in results and results[name].count()][:1]]
