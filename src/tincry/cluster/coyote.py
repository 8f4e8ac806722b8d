"""The coyote optimisation algorithm of Pierezan and Coelho."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from tincry.core.errors import InputError


class Optimum(NamedTuple):
    position: np.ndarray
    cost: float
    history: np.ndarray  # the least cost at the start and after each iteration


def coyote_minimise(
    cost: Callable[[np.ndarray], float],
    bounds: ArrayLike,
    packs: int = 4,
    pack_size: int = 5,
    iterations: int = 20,
    patience: int | None = None,
    random_state: Any = None,
) -> Optimum:
    """Search for the values at which a function is least, by the coyote optimisation algorithm.

    Args:
        cost: Your function. It gets an array with a value for each variable, and gives one number.
        bounds: A (low, high) for each variable, in that variable's unit.
        packs: The number of packs of coyotes. Each coyote is one trial solution.
        pack_size: The number of coyotes in a pack, 3 or more.
        iterations: The most iterations.
        patience: Stop early after this many iterations without a gain. By default it does not stop early.
        random_state: A whole number, to get the same result each time.

    Returns:
        The best `position` found, its `cost`, and the `history` of the least cost at the start and after each
            iteration.

    Examples:
        >>> from tincry.cluster.coyote import coyote_minimise
        >>> coyote_minimise(lambda x: (x[0] - 2) ** 2, [(-5, 5)], random_state=0).position.round(1)
        array([2.])
    """
    if packs < 1 or pack_size < 3:
        raise InputError(f"The search needs a pack or more of at least 3 coyotes, not {packs} of {pack_size}.")
    random = check_random_state(random_state)
    low, high = np.asarray(bounds, float).T
    positions = random.uniform(low, high, (packs, pack_size, len(low)))
    costs = np.array([[cost(position) for position in pack] for pack in positions], float)
    ages = np.zeros((packs, pack_size))
    history = [costs.min()]
    for _ in range(iterations):
        for pack, pack_costs, pack_ages in zip(positions, costs, ages, strict=True):
            _learn(pack, pack_costs, cost, low, high, random)
            pup = _pup(pack, low, high, random)
            pup_cost = cost(pup)
            if (worse := np.flatnonzero(pack_costs > pup_cost)).size:
                oldest = worse[np.lexsort((pack_costs[worse], pack_ages[worse]))[-1]]
                pack[oldest], pack_costs[oldest], pack_ages[oldest] = pup, pup_cost, 0
        if packs > 1 and random.random_sample() < 0.005 * pack_size**2:
            homes, members = random.permutation(packs)[:2], random.randint(pack_size, size=2)
            for values in (positions, costs, ages):
                values[homes, members] = values[homes[::-1], members[::-1]]
        ages += 1
        history.append(costs.min())
        if patience and len(history) > patience and history[-1] >= history[-1 - patience]:
            break
    return Optimum(positions.reshape(-1, len(low))[costs.argmin()], float(costs.min()), np.array(history))


def _learn(
    pack: np.ndarray,
    costs: np.ndarray,
    cost: Callable[[np.ndarray], float],
    low: np.ndarray,
    high: np.ndarray,
    random: np.random.RandomState,
) -> None:
    """Each member tries a step led by the pack's best and its median, and keeps it only if it is better."""
    alpha, culture = pack[costs.argmin()].copy(), np.median(pack, axis=0)
    for member in range(len(pack)):
        first, second = pack[(member + 1 + random.permutation(len(pack) - 1)[:2]) % len(pack)]
        step = random.random_sample() * (alpha - first) + random.random_sample() * (culture - second)
        trial = np.clip(pack[member] + step, low, high)
        if (trial_cost := cost(trial)) < costs[member]:
            pack[member], costs[member] = trial, trial_cost


def _pup(pack: np.ndarray, low: np.ndarray, high: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """Each of two parents gives one gene. Every other is a parent's or, with a chance of 1 / genes, random."""
    genes = len(low)
    sources = np.vstack([pack[random.permutation(len(pack))[:2]], random.uniform(low, high)])
    inherited = (1 - 1 / genes) / 2
    choices = random.choice(3, genes, p=[inherited, inherited, 1 / genes])
    choices[random.permutation(genes)[:2]] = [0, 1][:genes]
    return sources[choices, np.arange(genes)]
