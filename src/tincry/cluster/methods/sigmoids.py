"""The weights of clusters that start in time: a(t) = β / (1 + exp(−γ (t − τ))), over the sum of all a.

Time runs from 0 to 1 in each recording. `curves` holds log β, log γ and τ, as 3 × recordings × clusters.
"""

import numpy as np
from scipy.optimize import Bounds, minimize

from tincry.dsp.compiled import kernel

# Added to every a. Without it, one stray early hit would drag its cluster's start.
FLOOR = 1e-3
_LOWEST, _HIGHEST = np.array([np.log(1e-4), 0, -1]), np.array([np.log(1e4), np.log(2000), 1])
# β = 1, and a rise that was over long before the first hit: a(t) = 1.
_ALWAYS = np.array([0, np.log(2000), -1])
_FIRST_STEEPNESS = 50
# τ goes to the optimiser in units of a rise, so that its steps suit all three parameters.
_UNITS = np.array([1, 1, 1 / _FIRST_STEEPNESS])[:, None, None]
_STEPS = 10


def weights_at(curves: np.ndarray, clocks: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Clusters × rows, for rows of these recordings at these times."""
    beta, gamma, tau = np.exp(curves[0]).T[:, clocks], np.exp(curves[1]).T[:, clocks], curves[2].T[:, clocks]
    levels = FLOOR + beta * (1 + np.tanh(gamma * (times - tau) / 2)) / 2
    return levels / levels.sum(axis=0)


def first_curves(memberships: np.ndarray, clocks: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Each τ lies where its cluster has fallen farthest behind an even pace. Overlap would put a first hit at 0."""
    curves = np.empty((3, clocks.max() + 1, len(memberships)))
    for clock in range(curves.shape[1]):
        rows = np.flatnonzero(clocks == clock)
        rows = rows[np.argsort(times[rows], kind="stable")]
        own = memberships[:, rows]
        behind = (own - own.mean(axis=1, keepdims=True)).cumsum(axis=1).argmin(axis=1)
        curves[:2, clock], curves[2, clock] = [[0], [np.log(_FIRST_STEEPNESS)]], times[rows[behind]]
        # The cluster that leads among the first hits is the one that is there throughout.
        curves[:, clock, own[:, : max(len(rows) // 20, 5)].sum(axis=1).argmax()] = _ALWAYS
    return curves


def improved(curves: np.ndarray, memberships: np.ndarray, clocks: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Some steps of L-BFGS towards the curves under which these memberships are likeliest."""
    is_free = (curves != _ALWAYS[:, None, None]).any(axis=0)
    low, high = (np.where(is_free, limit[:, None, None], curves) / _UNITS for limit in (_LOWEST, _HIGHEST))

    def cost(values: np.ndarray) -> tuple[float, np.ndarray]:
        total, slopes = _log_likelihood(values.reshape(curves.shape) * _UNITS, memberships, clocks, times)
        return -total, -(slopes * _UNITS).ravel()

    start, bounds = (curves / _UNITS).ravel(), Bounds(low.ravel(), high.ravel())
    found = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _STEPS})
    return np.where(is_free, found.x.reshape(curves.shape) * _UNITS, curves)


@kernel
def _log_likelihood(
    curves: np.ndarray, memberships: np.ndarray, clocks: np.ndarray, times: np.ndarray
) -> tuple[float, np.ndarray]:
    """Σ membership × log weight, and its slope by each parameter."""
    beta, gamma, count = np.exp(curves[0]), np.exp(curves[1]), len(memberships)
    total, slopes, risen, levels = 0.0, np.zeros(curves.shape), np.empty(count), np.empty(count)
    for i in range(times.size):
        clock, whole = clocks[i], 0.0
        for k in range(count):
            risen[k] = 1 / (1 + np.exp(min(max(gamma[clock, k] * (curves[2, clock, k] - times[i]), -40), 40)))
            levels[k] = FLOOR + beta[clock, k] * risen[k]
            whole += levels[k]
        for k in range(count):
            total += memberships[k, i] * np.log(levels[k] / whole)
            by_beta = (memberships[k, i] / levels[k] - 1 / whole) * beta[clock, k] * risen[k]
            by_time = by_beta * (1 - risen[k]) * gamma[clock, k]
            slopes[0, clock, k] += by_beta
            slopes[1, clock, k] += by_time * (times[i] - curves[2, clock, k])
            slopes[2, clock, k] -= by_time
    return total, slopes
