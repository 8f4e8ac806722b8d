"""Labelled hits, checked and made ready to learn from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tincry.errors import InputError, suggest
from tincry.evidence.splits import Split, held_out_split, one_fold
from tincry.prepare import units_of
from tincry.readers.side_tables import SideTable
from tincry.workflows.labels import LabelTables, labels_of, set_labels, stage_order
from tincry.workflows.pools import keys_of
from tincry.workflows.study import Study

MOST_CLASSES = 50
MOST_HITS = 200_000


@dataclass(frozen=True)
class Examples:
    """`codes` are places in `classes`. `units` are the events; `by_event` says that each has one label."""

    keys: pd.DataFrame
    classes: np.ndarray
    codes: np.ndarray
    units: np.ndarray
    by_event: bool
    staged: bool
    split: Split
    group: str | None

    @property
    def labels(self) -> np.ndarray:
        return self.classes[self.codes]

    @property
    def tested(self) -> np.ndarray:
        return np.sort(np.concatenate([fold.test for fold in self.split.folds]))

    @property
    def voters(self) -> np.ndarray:
        """The hits that share a prediction have the same number."""
        return self.units if self.by_event else np.arange(len(self.units))


def add_labels(study: Study, label: str | None, labels: LabelTables | None, stages: SideTable | None) -> None:
    found = labels_of(study, label=label, labels=labels, stages=stages)
    set_labels(study, found, label if labels is None else None)


def examples_of(study: Study, hit_ids: pd.Index, group: str | None, staged: bool) -> Examples:
    """Those of `hit_ids` that have a `label`."""
    study.supervised = True
    hits, settings = study.hits, study.recipe.classify
    hit_ids = _kept(study, hit_ids, hits["label"].loc[hit_ids].notna().to_numpy(), "no label")
    if group is not None:
        if group not in hits:
            raise InputError(f"--group: these hits have no column {group!r}. {suggest(group, hits)}")
        hit_ids = _kept(study, hit_ids, hits[group].loc[hit_ids].notna().to_numpy(), "no group")
    if len(hit_ids) > MOST_HITS:
        drawn = np.random.default_rng(study.recipe.seed).permutation(len(hit_ids)) < MOST_HITS
        hit_ids = _kept(study, hit_ids, drawn, f"not among the {MOST_HITS:,} drawn for training")
    keys, labels = keys_of(study, hit_ids), hits["label"].loc[hit_ids]
    units = units_of(keys)
    _check_classes(labels, units)
    classes = np.array(stage_order(study, labels.reindex(hits.index)) if staged else sorted(labels.unique()), object)
    codes = pd.Index(classes).get_indexer(labels)
    by_event = study.recipe.prepare.join_sensors and np.mean(pd.Series(codes).groupby(units).nunique() > 1) <= 0.02
    columns = [name for name in dict.fromkeys(("source", "section", "time_s", group)) if name in hits]
    gap_s = None if settings.gap_s == "auto" else settings.gap_s
    split = held_out_split(
        hits[columns].loc[hit_ids], classes[codes], units, group, settings.folds, gap_s, study.recipe.seed
    )
    if settings.test_share:
        split = one_fold(split, classes[codes], units, settings.test_share, study.recipe.seed)
    keys = keys.assign(group=split.groups, unit=units)
    return Examples(keys, classes, codes, units, bool(by_event), staged, split, group)


def _kept(study: Study, hit_ids: pd.Index, kept: np.ndarray, reason: str) -> pd.Index:
    study.leave_out(hit_ids[~kept], reason)
    return hit_ids[kept]


def _check_classes(labels: pd.Series, units: np.ndarray) -> None:
    members = pd.Series(units).groupby(labels.to_numpy()).nunique()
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
