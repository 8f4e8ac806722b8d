"""Labelled hits, checked and made ready to learn from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tincry.classify.splits import Split, held_out_split, one_fold
from tincry.core.columns import CLOCK, MOST_CLASSES, LeftOut, floats
from tincry.core.errors import InputError, suggest
from tincry.features.extraction import keys_of
from tincry.hits.table import Hits
from tincry.prepare.space import event_numbers

_MOST_HITS = 200_000


class Target(NamedTuple):
    """What the column `label` holds: the input's `column` that it came from, or stages. `group` is held out whole."""

    column: str | None = None
    staged: bool = False
    group: str | None = None


@dataclass(frozen=True, eq=False)
class Examples:
    """`codes` are places in `classes`. `by_event` says that each of the `events` has one label."""

    keys: pd.DataFrame
    classes: np.ndarray
    codes: np.ndarray
    events: np.ndarray
    by_event: bool
    split: Split
    target: Target

    @property
    def labels(self) -> np.ndarray:
        return self.classes[self.codes]

    @property
    def tested(self) -> np.ndarray:
        return np.sort(np.concatenate([fold.test for fold in self.split.folds]))

    @property
    def voters(self) -> np.ndarray:
        """The hits that share a prediction have the same number."""
        return self.events if self.by_event else np.arange(len(self.events))


def examples_of(hits: Hits, hit_ids: pd.Index, target: Target) -> tuple[Hits, Examples]:
    """Those of `hit_ids` that have a `label`. The others are left out."""
    table, settings, seed, group = hits.all, hits.recipe.classify, hits.recipe.seed, target.group
    if group is not None and group not in table:
        raise InputError(f"These hits have no column {group!r} to hold out by. {suggest(group, table.columns)}")
    for column, reason in (("label", LeftOut.NO_LABEL), (group or "label", LeftOut.NO_GROUP)):
        is_known = table[column].loc[hit_ids].notna().to_numpy()
        hits, hit_ids = hits.leaving_out(hit_ids[~is_known], reason), hit_ids[is_known]
    drawn = np.random.default_rng(seed).permutation(len(hit_ids)) < _MOST_HITS
    hits, hit_ids = hits.leaving_out(hit_ids[~drawn], LeftOut.NOT_DRAWN), hit_ids[drawn]
    keys, labels = keys_of(hits, hit_ids), table["label"].loc[hit_ids]
    events = event_numbers(keys)
    check_classes(labels, events)
    classes = np.array(stage_order(keys, labels) if target.staged else sorted(labels.unique()), object)
    codes = pd.Index(classes).get_indexer(pd.Index(labels))
    by_event = hits.recipe.prepare.join_sensors and np.mean(pd.Series(codes).groupby(events).nunique() > 1) <= 0.02
    columns = [name for name in dict.fromkeys((*CLOCK, "time_s", group)) if name in table]
    gap_s = None if settings.gap_s == "auto" else settings.gap_s
    split = held_out_split(table[columns].loc[hit_ids], classes[codes], events, group, settings.folds, gap_s, seed)
    if settings.test_share:
        split = one_fold(split, classes[codes], events, settings.test_share, seed)
    return hits, Examples(
        keys.assign(group=split.groups, event=events), classes, codes, events, bool(by_event), split, target
    )


def stage_order(hits: pd.DataFrame, labels: pd.Series) -> list[str]:
    """The labels by the median time of their hits. Those without times come last, by name."""
    return list(pd.Series(floats(hits, "time_s"), hits.index).groupby(labels).median().sort_values(kind="stable").index)


def check_classes(labels: pd.Series, events: np.ndarray) -> None:
    members = pd.Series(events).groupby(labels.to_numpy()).nunique()
    if members.empty:
        raise InputError("No hit that can be used has a label. Check the labels, the filter and the recipe's features.")
    if len(members) == 1:
        raise InputError(f"There is only one class, {members.index[0]!r}. It takes two or more to train.")
    if len(members) > MOST_CLASSES:
        raise InputError(
            f"The labels have {len(members):,} classes, and the limit is {MOST_CLASSES}. Is it the right column?"
        )
    if members.min() < 2:
        raise InputError(
            f"The class {members.idxmin()!r} has only one member, which cannot be both learnt and tested. "
            "Label more of it, or leave it out."
        )
