"""What to hold out, so that the accuracy is that of the next specimen."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from tincry.core.columns import rows_by_clock
from tincry.core.errors import InputError

_BLOCKS = 5
# Training keeps this share of a block's length away from it.
_GAP_SHARE = 0.05


@dataclass(frozen=True)
class Fold:
    training: np.ndarray
    test: np.ndarray
    held_out: str


@dataclass(frozen=True)
class Split:
    """`groups` are the pieces that were held out whole, one number a hit."""

    kind: str
    description: str
    groups: np.ndarray
    folds: list[Fold]
    caveats: list[str] = field(default_factory=list)


def held_out_split(
    hits: pd.DataFrame,
    labels: np.ndarray,
    events: np.ndarray,
    group: str | None,
    most_folds: int,
    gap_s: float | None,
    seed: int,
) -> Split:
    """By `group`, else by source, else in blocks of time, else at random. No event in `events` is ever divided."""
    caveats = []
    for column in dict.fromkeys([group or "source", "source"]):
        codes, names = pd.factorize(hits[column], sort=True)
        noun = "recording" if column == "source" else f"value of {column!r}"
        if len(names) < 2:
            caveats += [f"All hits have the same {column!r}, so it could not be held out."] * (column == group)
            continue
        confined = pd.Series(codes).groupby(labels).transform("nunique").to_numpy() == 1
        classes = ", ".join(np.unique(labels[confined]))
        if confined.mean() >= 0.5:
            caveats.append(
                f"Class and {noun} cannot be told apart: each of {classes} comes from one {noun} only. The model may "
                "have learnt the mounting or the day, and the accuracy says nothing about a new recording."
            )
            continue
        try:
            folds = _group_folds(codes, [str(name) for name in names], labels, events, most_folds)
        except InputError:
            if column == group:
                raise
            caveats.append(
                "Too few recordings have labels of two classes to hold each out, so the accuracy says nothing about "
                "a new recording. Label every class in several."
            )
            continue
        if confined.any():
            caveats.append(f"Only one {noun} has {classes}, so those hits are always wrong when it is held out.")
        each = f"Each {noun} was held out in turn" if len(folds) == len(names) else f"Every {noun} was held out whole"
        return Split("group" if column == group else "source", f"{each}, in {len(folds)} folds.", codes, folds, caveats)
    if "time_s" in hits and hits["time_s"].notna().all() and hits["time_s"].nunique() >= 2 * _BLOCKS:
        blocks, folds = _time_folds(hits, labels, events, gap_s)
        description = (
            "Unbroken blocks of time were held out, with a gap. They share the specimen, so another may do worse."
        )
        return Split("time blocks", description, blocks, folds, caveats)
    order = np.random.default_rng(seed).permutation(events.max() + 1)[events]
    folds = _group_folds(order, None, labels, events, _BLOCKS)
    caveats.append(
        "These hits have no groups or times to hold out, so they were split at random: expect less on new data."
    )
    return Split("random", "Hits were held out at random, with those of one event together.", events, folds, caveats)


def one_fold(split: Split, labels: np.ndarray, events: np.ndarray, share: float, seed: int) -> Split:
    """The same kind of split, but with one test part of about this share. Blocks of time keep their gap."""
    if split.kind == "time blocks":
        fold = split.folds[len(split.folds) // 2]
    else:
        test = drawn_groups(split.groups, labels, share, seed)
        fold = _fold(test, np.zeros(len(test), bool), labels, events, "the test part")
    what = {"time blocks": "blocks of time", "random": "events at random"}.get(split.kind, "whole groups")
    description = f"One test part of {len(fold.test) / len(labels):.0%} of the hits was held out, as {what}."
    return replace(split, folds=[fold], description=description)


def drawn_groups(groups: np.ndarray, labels: np.ndarray, share: float, seed: int) -> np.ndarray:
    """A mask of whole groups, about this share of them, spread evenly over their commonest classes."""
    pairs = pd.DataFrame({"group": groups, "label": labels}).value_counts().reset_index().drop_duplicates("group")
    order = pairs.sort_values("group").sample(frac=1, random_state=seed).sort_values("label", kind="stable")["group"]
    count = max(round(share * len(order)), 1)
    return np.isin(groups, order.iloc[((np.arange(count) + 0.5) * len(order) / count).astype(int)])


def random_fold(labels: np.ndarray, seed: int) -> Fold:
    """The papers' habit: 30% of each class's hits, whatever their neighbours or events."""
    ranks = pd.Series(np.random.default_rng(seed).random(len(labels))).groupby(labels).rank(pct=True).to_numpy()
    return Fold(np.flatnonzero(ranks <= 0.7), np.flatnonzero(ranks > 0.7), "a random 30%")


def _group_folds(
    codes: np.ndarray, names: list[str] | None, labels: np.ndarray, events: np.ndarray, most: int
) -> list[Fold]:
    """Groups are dealt out in the order of their commonest class, so that every fold has some of each."""
    pairs = pd.DataFrame({"group": codes, "label": labels}).value_counts().reset_index().drop_duplicates("group")
    order = pairs.sort_values(["label", "group"])["group"].to_numpy()
    count = min(most, len(order))
    fold_of = np.zeros(codes.max() + 1, int)
    fold_of[order] = order if count == len(order) else np.arange(len(order)) % count
    folds = []
    for number in range(count):
        members = (
            [names[code] for code in np.flatnonzero(fold_of == number)] if names else [f"random part {number + 1}"]
        )
        folds.append(_fold(fold_of[codes] == number, np.zeros(len(codes), bool), labels, events, ", ".join(members)))
    return folds


def _time_folds(
    hits: pd.DataFrame, labels: np.ndarray, events: np.ndarray, gap_s: float | None
) -> tuple[np.ndarray, list[Fold]]:
    """Each fold is a fifth of every stage, or of the whole test where the classes interleave."""
    times, blocks = hits["time_s"].to_numpy(float), np.zeros(len(hits), int)
    near = np.zeros((_BLOCKS, len(hits)), bool)
    for rows in rows_by_clock(hits).values():
        rows = rows[np.argsort(times[rows], kind="stable")]
        changes = np.flatnonzero(labels[rows][1:] != labels[rows][:-1]) + 1
        for stretch in np.split(rows, changes if len(changes) < 4 * len(np.unique(labels)) else []):
            first = blocks.max() // _BLOCKS * _BLOCKS + _BLOCKS
            for number, block in enumerate(np.array_split(stretch, _BLOCKS)):
                if len(block):
                    start, end = times[block[[0, -1]]]
                    gap = _GAP_SHARE * (end - start) if gap_s is None else gap_s
                    blocks[block] = first + number
                    near[number, rows] |= (times[rows] >= start - gap) & (times[rows] <= end + gap)
    numbers = np.unique(blocks % _BLOCKS)
    return blocks, [
        _fold(blocks % _BLOCKS == each, near[each], labels, events, f"block {each + 1} of {_BLOCKS}")
        for each in numbers
    ]


def _fold(test: np.ndarray, near: np.ndarray, labels: np.ndarray, events: np.ndarray, held_out: str) -> Fold:
    training = ~test & ~near & ~np.isin(events, events[test])
    if len(np.unique(labels[training])) < 2:
        raise InputError(
            f"With {held_out} and its events' other hits held out, fewer than two classes are left to learn from. "
            "Label more hits, or hold out another group."
        )
    return Fold(np.flatnonzero(training), np.flatnonzero(test), held_out)
