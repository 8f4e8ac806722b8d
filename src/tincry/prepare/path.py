"""The source without its path. Two sensors hear one source over two paths, so whatever they disagree on is path."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge

from tincry.prepare.joining import LEAST_EVENTS, means_by, sensor_offsets

# Sensors near each other share much of their path, and a few places show few of its effects. So the measured path is
# widened, in units of its mean variance: a little for any feature, and much for ripples from band to band, which
# echoes make and no source does.
_ANY_FEATURE, _RIPPLES, _OTHER_FEATURES = 0.03, 3.0, 0.3
_PATH_WEIGHT = 0.5
_LONE_RIDGE = 0.1


class PathFilter(BaseEstimator):
    """One row for the hits of an event, with the sensors evened out and the path damped.

    Each sensor's usual departure is taken off, and an event's hits are averaged. A Wiener filter then keeps each
    combination of features as far as sensors agree on it. It needs no places, and assumes nothing of the mix of
    sources along the specimen. The first `bands` features are neighbouring bands of a spectrum.
    """

    def __init__(self, bands: int = 0) -> None:
        self.bands = bands

    def fit(self, rows: np.ndarray, events: np.ndarray, channels: np.ndarray, levels: np.ndarray) -> Self:
        """`levels` are the hits' amplitudes, NaN where unknown. It takes sensors that share events."""
        self.channels_, self.offsets_ = sensor_offsets(rows, events, channels)
        evened, sizes = self._evened(rows, channels), np.bincount(events)[events]
        means, shared = means_by(events, evened), sizes > 1
        departures = (evened - means[events])[shared] * np.sqrt(sizes[shared] / (sizes[shared] - 1))[:, None]
        path, whole = departures.T @ departures / len(departures), np.atleast_2d(np.cov(evened.T))
        unit = whole.diagonal().mean() or 1
        widened = path + max(path.diagonal().mean(), 1e-9 * unit) * self._unmeasured(rows.shape[1])
        self.gains_ = np.linalg.solve(whole + _PATH_WEIGHT * widened, whole)

        # A sensor that alone hears an event is its nearest, so it learns from the events that it heard loudest.
        loudest = np.full(len(means), -np.inf)
        np.fmax.at(loudest, events, levels)
        teaches, own = shared & ~(levels < loudest[events]), evened @ self.gains_
        self.lone_ = np.zeros((len(self.channels_), rows.shape[1] + 1, rows.shape[1]), np.float32)
        for place, channel in enumerate(self.channels_):
            if (count := np.sum(taught := teaches & (channels == channel))) >= LEAST_EVENTS:
                missing = means[events[taught]] @ self.gains_ - own[taught]
                ridge = Ridge(_LONE_RIDGE * count * unit).fit(own[taught], missing)
                self.lone_[place] = np.vstack([ridge.coef_.T.reshape(rows.shape[1], -1), ridge.intercept_])
        return self

    def transform(self, rows: np.ndarray, events: np.ndarray, channels: np.ndarray) -> np.ndarray:
        sources = means_by(events, self._evened(rows, channels)) @ self.gains_
        is_lone = np.bincount(events)[events] == 1
        for channel, lone in zip(self.channels_, self.lone_, strict=True):
            own = events[is_lone & (channels == channel)]
            sources[own] += sources[own] @ lone[:-1] + lone[-1]
        return sources

    def _evened(self, rows: np.ndarray, channels: np.ndarray) -> np.ndarray:
        return rows - (channels[:, None] == self.channels_) @ self.offsets_

    def _unmeasured(self, size: int) -> np.ndarray:
        steps = np.diff(np.eye(size)[: self.bands], axis=0)
        return (
            np.diag(np.where(np.arange(size) < self.bands, _ANY_FEATURE, _OTHER_FEATURES)) + _RIPPLES * steps.T @ steps
        )
