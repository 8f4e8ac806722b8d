"""Coordinates from what a classifier says of each hit's distance."""

from itertools import product

import numpy as np
from scipy.special import softmax

from tincry.locate.layout import Layout

_NODES = {1: 200, 2: 60, 3: 20}
_MARGIN = 0.15
# The hits of one event err together, so all of them count as no more than this many.
_INDEPENDENT_HITS = 3


def place_by_bands(
    likelihoods: np.ndarray, centres_m: np.ndarray, events: np.ndarray, sensors: np.ndarray, layout: Layout
) -> tuple[np.ndarray, np.ndarray]:
    """Each event's mean position under the product of its hits' rings, and the radius that holds 90% of that.

    `likelihoods` are hits x bands of distance, whose middles are `centres_m`. `events` count from 0.
    """
    low, high = layout.bounds(_MARGIN)
    axes = np.linspace(low, high, _NODES[layout.dimensions]).T
    nodes = np.array(list(product(*axes)))
    distances = np.linalg.norm(nodes - layout.places[:, None], axis=2)
    order = np.argsort(events, kind="stable")
    places, radii = [], []
    for hits in np.split(order, np.flatnonzero(np.diff(events[order])) + 1):
        rings = [np.interp(distances[sensors[hit]], centres_m, np.log(likelihoods[hit] + 1e-3)) for hit in hits]
        weights = softmax(np.sum(rings, axis=0) * min(1, _INDEPENDENT_HITS / len(hits)))
        places.append(weights @ nodes)
        radii.append(
            np.quantile(np.linalg.norm(nodes - places[-1], axis=1), 0.9, weights=weights, method="inverted_cdf")
        )
    return layout.outward(np.array(places)), np.array(radii)
