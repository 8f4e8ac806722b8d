"""Where a test changes: in the rate of its events, or in what they are like."""

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax, xlogy

from tincry.core.rows import blocks
from tincry.series.onset import INTERVAL, Moment, burstiness

_BINS, _SHORTEST, _MOST_FOUND = 200, 3, 6
# What a change must gain in log likelihood, and more for each trait. A steady test passes that in about 1 of 100.
_PRICE, _PRICE_A_TRAIT = 7.0, 1.5
# More events count as so many. Otherwise any slow drift of a busy test would be cut into stages.
_MOST_EVENTS = 3000
# The mean of the smaller three quarters of the squares of a standard normal variable.
_KEPT_SHARE, _KEPT_MEAN = 0.75, 0.3685


def change_points(
    when: np.ndarray, traits: np.ndarray | pd.DataFrame, start: float, end: float, stages: int | None
) -> list[Moment]:
    """The ends of the stages but the last. `traits` has a row for each event, such as its energy and frequency.

    `when` rises. Within a stage the events come at a steady rate, and their traits scatter about steady means.

    >>> when = np.r_[np.arange(0.25, 60, 0.5), np.arange(60.05, 100, 0.1)]
    >>> [round(each.at) for each in change_points(when, np.empty((len(when), 0)), 0, 100, None)]
    [60]
    """
    edges = np.linspace(start, end, _BINS + 1)
    firsts = np.r_[0, np.searchsorted(when, edges[1:-1]), len(when)]
    sums = _scores_by_bin(pd.DataFrame(traits, copy=False), firsts)
    worth = max(burstiness(np.histogram(when, 3 * _BINS, (start, end))[0]), len(when) / _MOST_EVENTS)
    gains = _gains(np.diff(firsts), sums, worth)
    splits = _best_splits(gains, stages or _MOST_FOUND)
    price = _PRICE + _PRICE_A_TRAIT * len(sums)
    _, cuts = splits[-1] if stages else max(splits, key=lambda split: split[0] - price * len(split[1]))
    moments = []
    for before, cut, after in zip(cuts, cuts[1:], cuts[2:], strict=False):
        chances = softmax(gains[before] + gains[:, after]).cumsum()
        low, high = np.searchsorted(chances, INTERVAL)
        # Within a bin nothing is known.
        margin = (edges[1] - edges[0]) / 2
        moments.append(Moment(edges[cut], edges[min(low, cut)] - margin, edges[max(high, cut)] + margin))
    return moments


def _scores_by_bin(traits: pd.DataFrame, firsts: np.ndarray) -> np.ndarray:
    """The sums of the events' scores in each bin, which begin at `firsts`. There is a row for each kind of score.

    They go by rank, so that no single event counts for much; and are uncorrelated, so that nothing counts twice.
    """
    ranks, count = [_doubled_ranks(each.to_numpy()) for _, each in traits.items()], firsts[-1]
    steps = [2 * (np.count_nonzero(each) + 1) for each in ranks]
    sums, products = np.zeros((len(ranks), _BINS)), np.zeros((len(ranks), len(ranks)))
    for rows in blocks(count):
        shares = np.reshape(
            [each[rows] / step for each, step in zip(ranks, steps, strict=True)], (-1, rows.stop - rows.start)
        )
        scores = ndtri(np.where(shares > 0, shares, 0.5))
        sums += np.diff(
            np.pad(scores.cumsum(axis=1), ((0, 0), (1, 0)))[:, firsts.clip(rows.start, rows.stop) - rows.start]
        )
        products += scores @ scores.T
    means = sums.sum(axis=1, keepdims=True) / count
    variances, axes = np.linalg.eigh(products / count - means * means.T)
    kept = variances > 0.05
    return (axes[:, kept] / np.sqrt(variances[kept])).T @ (sums - means * np.diff(firsts))


def _doubled_ranks(values: np.ndarray) -> np.ndarray:
    """Equal values share their mean rank, and twice that is a whole number. NaN gets 0.

    >>> _doubled_ranks(np.array([7, 3, np.nan, 7])).tolist()
    [5, 2, 0, 5]
    """
    order, ranks = np.argsort(values), np.zeros(len(values), np.uint32)
    for rows in blocks(int(np.count_nonzero(~np.isnan(values)))):
        own = values[order[rows]]
        firsts = np.flatnonzero(np.r_[True, own[1:] != own[:-1]])
        # The values at the ends of a block may have equals outside it.
        edges = np.r_[firsts, len(own)] + rows.start
        edges[0], edges[-1] = values.searchsorted(own[0], "left", order), values.searchsorted(own[-1], "right", order)
        ranks[order[rows]] = np.repeat(edges[:-1] + edges[1:] + 1, np.diff(firsts, append=len(own)))
    return ranks


def _gains(counts: np.ndarray, sums: np.ndarray, worth: float) -> np.ndarray:
    """The log likelihood of one stage from each edge of the bins to each later one. `worth` events count as one."""

    def between(values: np.ndarray) -> np.ndarray:
        totals = np.r_[0, values.cumsum()]
        return totals - totals[:, None]

    events, lengths = between(counts).clip(0), between(np.ones(_BINS))
    gains = xlogy(events, events / lengths.clip(1)) / worth
    for own in sums:
        gains += between(own) ** 2 / events.clip(1) / 2 / max(_trait_scatter(counts, own), worth)
    return np.where(lengths >= _SHORTEST, gains, -np.inf)


def _trait_scatter(counts: np.ndarray, sums: np.ndarray) -> float:
    """How much neighbouring means differ, against chance. The largest differences are the changes themselves."""
    counts, sums = counts[counts > 0], sums[counts > 0]
    squares = np.sort(np.diff(sums / counts) ** 2 / (1 / counts[1:] + 1 / counts[:-1]))
    kept = squares[: int(_KEPT_SHARE * len(squares))]
    return float(kept.mean()) / _KEPT_MEAN if len(kept) else 1.0


def _best_splits(gains: np.ndarray, most: int) -> list[tuple[float, list[int]]]:
    """For 1 to `most` stages: the greatest total gain and the edges that give it, by dynamic programming."""
    best, splits = gains[0], []
    ways: list[np.ndarray] = []
    for _ in range(most):
        cuts = [_BINS]
        for way in reversed(ways):
            cuts.append(int(way[cuts[-1]]))
        splits.append((float(best[-1]), [0, *reversed(cuts)]))
        totals = best[:, None] + gains
        best = totals.max(axis=0)
        ways.append(totals.argmax(axis=0))
    return splits
