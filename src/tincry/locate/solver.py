"""Weighted least squares on arrival times, with the time of the event removed. All is padded to three dimensions."""

import numpy as np

from tincry.dsp.compiled import fused_step, kernel, plain_step

_MOST_STEPS = 40


@fused_step
def travel(x: float, y: float, z: float, metric: np.ndarray, lobes: np.ndarray) -> tuple[float, float, float, float]:
    """The time along a vector, √(dᵀ M d) (1 + a cos 4θ + b sin 4θ), and its gradient."""
    mx = metric[0, 0] * x + metric[0, 1] * y + metric[0, 2] * z
    my = metric[1, 0] * x + metric[1, 1] * y + metric[1, 2] * z
    mz = metric[2, 0] * x + metric[2, 1] * y + metric[2, 2] * z
    plain, inverse = np.sqrt(x * mx + y * my + z * mz + 1e-60), 1 / (x * x + y * y + 1e-30)
    cos2, sin2 = (x * x - y * y) * inverse, 2 * x * y * inverse
    cos4, sin4 = cos2 * cos2 - sin2 * sin2, 2 * sin2 * cos2
    factor = 1 + lobes[0] * cos4 + lobes[1] * sin4
    along, turning = factor / plain, 4 * plain * (lobes[1] * cos4 - lobes[0] * sin4) * inverse
    return plain * factor, mx * along - y * turning, my * along + x * turning, mz * along


@kernel
def travel_times(offsets: np.ndarray, metric: np.ndarray, lobes: np.ndarray) -> np.ndarray:
    return np.array([travel(row[0], row[1], row[2], metric, lobes)[0] for row in offsets])


@kernel
def solve(
    starts: np.ndarray,
    sensors: np.ndarray,
    times: np.ndarray,
    weights: np.ndarray,
    places: np.ndarray,
    metric: np.ndarray,
    lobes: np.ndarray,
    bounds: np.ndarray,
    nodes: np.ndarray,
    apart: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each event's position, squared residuals, normal matrix and best rival's squared residuals; each hit's residual.

    Event e owns hits `starts[e]` to `starts[e + 1]`. `nodes` (cells x nodes x 3) cover the bounds: the best node of
    each cell is refined, which finds a second solution, at least `apart` away, where there is one.
    """
    events, cells = len(starts) - 1, len(nodes)
    table = np.empty((cells, len(places), nodes.shape[1]))
    for cell in range(cells):
        for sensor in range(len(places)):
            table[cell, sensor] = travel_times(nodes[cell] - places[sensor], metric, lobes)
    found, costs, rivals = np.empty((events, 3)), np.empty(events), np.full(events, np.inf)
    normals, residuals = np.empty((events, 3, 3)), np.empty(len(times))
    trials, trial_costs, sums = np.empty((cells, 3)), np.empty(cells), np.empty((2, nodes.shape[1]))
    for event in range(events):
        own = slice(starts[event], starts[event + 1])
        hits = places, sensors[own], times[own], weights[own], metric, lobes
        for cell in range(cells):
            node = nodes[cell, _best_node(table[cell], sensors[own], times[own], weights[own], sums)]
            trials[cell, 0], trials[cell, 1], trials[cell, 2], trial_costs[cell] = _descend(node, hits, bounds)
        best = np.argmin(trial_costs)
        found[event], costs[event] = trials[best], trial_costs[best]
        for cell in range(cells):
            gap = 0.0
            for axis in range(3):
                gap += (trials[cell, axis] - found[event, axis]) ** 2
            if gap > apart**2:
                rivals[event] = min(rivals[event], trial_costs[cell])
        _describe(found[event], hits, normals[event], residuals[own])
    return found, costs, normals, rivals, residuals


_HitArrays = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@fused_step
def _best_node(table: np.ndarray, sensors: np.ndarray, times: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> int:
    for node in range(table.shape[1]):
        sums[0, node] = sums[1, node] = 0
    for hit in range(len(times)):
        for node in range(table.shape[1]):
            residual = times[hit] - table[sensors[hit], node]
            sums[0, node] += weights[hit] * residual
            sums[1, node] += weights[hit] * residual * residual
    best, least, total = 0, np.inf, weights.sum()
    for node in range(table.shape[1]):
        cost = sums[1, node] - sums[0, node] ** 2 / total
        if cost < least:
            best, least = node, cost
    return best


@fused_step
def _system(x: float, y: float, z: float, hits: _HitArrays) -> tuple[float, ...]:
    """The squared residuals, Jᵀr and the upper triangle of JᵀJ, each about its mean over the hits."""
    places, sensors, times, weights, metric, lobes = hits
    total = r = a = b = c = rr = ar = br = cr = aa = ab = ac = bb = bc = cc = 0.0
    for hit in range(len(times)):
        at = sensors[hit]
        time, u, v, w = travel(x - places[at, 0], y - places[at, 1], z - places[at, 2], metric, lobes)
        root = np.sqrt(weights[hit])
        e, u, v, w = root * (times[hit] - time), root * u, root * v, root * w
        total, r, a, b, c = total + weights[hit], r + root * e, a + root * u, b + root * v, c + root * w
        rr, ar, br, cr = rr + e * e, ar + u * e, br + v * e, cr + w * e
        aa, ab, ac, bb, bc, cc = aa + u * u, ab + u * v, ac + u * w, bb + v * v, bc + v * w, cc + w * w
    n = 1 / total
    pull = ar - a * r * n, br - b * r * n, cr - c * r * n
    normal = aa - a * a * n, ab - a * b * n, ac - a * c * n, bb - b * b * n, bc - b * c * n, cc - c * c * n
    return (max(rr - r * r * n, 0.0), *pull, *normal)


@fused_step
def _descend(start: np.ndarray, hits: _HitArrays, bounds: np.ndarray) -> tuple[float, float, float, float]:
    """Levenberg-Marquardt within the bounds."""
    x, y, z, damping = start[0], start[1], start[2], 1e-3
    here, enough = _system(x, y, z, hits), 1e-6 * (bounds[1, 0] - bounds[0, 0])
    for _ in range(_MOST_STEPS):
        cost, p, q, r, aa, ab, ac, bb, bc, cc = here
        ridge = damping * (aa + bb + cc) + 1e-30
        aa, bb, cc = aa + ridge, bb + ridge, cc + ridge
        # The cofactors of a symmetric 3 x 3 matrix.
        ka, kb, kc = bb * cc - bc * bc, ac * bc - ab * cc, ab * bc - ac * bb
        kd, ke, kf = aa * cc - ac * ac, ab * ac - aa * bc, aa * bb - ab * ab
        inverse = 1 / (aa * ka + ab * kb + ac * kc)
        u = min(max(x + (ka * p + kb * q + kc * r) * inverse, bounds[0, 0]), bounds[1, 0])
        v = min(max(y + (kb * p + kd * q + ke * r) * inverse, bounds[0, 1]), bounds[1, 1])
        w = min(max(z + (kc * p + ke * q + kf * r) * inverse, bounds[0, 2]), bounds[1, 2])
        moved, there = abs(u - x) + abs(v - y) + abs(w - z), _system(u, v, w, hits)
        if there[0] <= cost:
            x, y, z, here, damping = u, v, w, there, max(damping / 10, 1e-9)
        else:
            damping *= 10
        if not moved > enough:
            break
    return x, y, z, here[0]


@plain_step
def _describe(at: np.ndarray, hits: _HitArrays, normal: np.ndarray, residuals: np.ndarray) -> None:
    places, sensors, times, weights, metric, lobes = hits
    aa, ab, ac, bb, bc, cc = _system(at[0], at[1], at[2], hits)[4:]
    normal[0], normal[1], normal[2] = (aa, ab, ac), (ab, bb, bc), (ac, bc, cc)
    for hit in range(len(times)):
        place = places[sensors[hit]]
        residuals[hit] = times[hit] - travel(at[0] - place[0], at[1] - place[1], at[2] - place[2], metric, lobes)[0]
    residuals -= (weights * residuals).sum() / weights.sum()
