"""Band powers turned into a spectral shape that does not depend on loudness."""

import re
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

_WEAK_QUANTILE = 0.1
_STRONG_QUANTILE = 0.9
# The floor lies 6 dB over the noise of a weak hit, and never more than 50 dB under the total.
_NOISE_MARGIN = 4
_LEAST_SHARE = 1e-5
_FEWEST_BANDS = 4


def band_frequencies(names: Iterable[Any], kind: str = "band") -> dict[str, float]:
    """The columns of the feature set `spectrum` among `names`, with their frequencies in hertz."""
    found = (re.fullmatch(rf"{kind}_([\d.e+-]+)_hz", str(name)) for name in names)
    return {match[0]: float(match[1]) for match in found if match}


class BandShares(TransformerMixin, BaseEstimator):
    """The logarithm of each band's share of a hit's power, over the bands where the hits have energy.

    A weak hit's spectrum is partly noise, which would sort hits by loudness. So the noise is taken off, and
    every hit is given the same floor, that of a weak hit. A band stays if a tenth of the hits rise above it.
    With `with_noise`, the second half of the columns holds the noise in the same bands, NaN where unknown.
    """

    def __init__(self, with_noise: bool = False) -> None:
        self.with_noise = with_noise

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        table = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        bands = table.shape[1] // 2 if self.with_noise else table.shape[1]
        noise = table[np.isfinite(table).all(axis=1), bands:]
        self.noise_ = np.median(noise, axis=0) if noise.size else np.zeros(bands)
        shares, totals = self._shares(table)
        self.floor_ = _NOISE_MARGIN * self.noise_ / np.quantile(totals, _WEAK_QUANTILE) + _LEAST_SHARE
        height = np.quantile(shares, _STRONG_QUANTILE, axis=0) / self.floor_
        self.kept_ = np.union1d(np.flatnonzero(height > 1), np.argsort(-height, kind="stable")[:_FEWEST_BANDS])
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        table = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        return np.log(self._shares(table)[0] + self.floor_)[:, self.kept_]

    def _shares(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        signal = np.fmax(table[:, : len(self.noise_)] - self.noise_, 0)
        # A little of the noise keeps the total above zero for a hit that is nothing else.
        totals = signal.sum(axis=1) + 0.1 * self.noise_.sum() + 1e-30
        return signal / totals[:, None], totals

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
