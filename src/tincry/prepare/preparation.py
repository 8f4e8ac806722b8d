"""The steps between features and a model, learnt from the rows that it is fitted on."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from tincry.prepare.bands import BandShares, band_frequencies

_ROWS_AT_A_TIME = 20_000
_LONG_TAIL_SKEWNESS = 1.0


class Preparation(TransformerMixin, BaseEstimator):
    """Band shares, the median for missing values, logarithms, pruning and scaling, in that order.

    Constant features are dropped. The parameters are those of `PrepareSettings`. Give it a DataFrame, since
    the columns of the feature set `spectrum` are known by their names.
    """

    def __init__(self, log: bool = True, max_correlation: float = 1, scale: str = "standard") -> None:
        self.log = log
        self.max_correlation = max_correlation
        self.scale = scale

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        table = validate_data(self, X, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan")
        names = np.array(getattr(self, "feature_names_in_", [f"x{i}" for i in range(table.shape[1])]), str)
        spectral = np.isin(names, [*band_frequencies(names), *band_frequencies(names, "noise")])
        self.spectral_, self.plain_ = np.flatnonzero(spectral), np.flatnonzero(~spectral)
        self.bands_ = BandShares(with_noise=True).fit(table[:, spectral]) if spectral.any() else None
        if self.bands_:
            names = np.r_[names[spectral][self.bands_.kept_], names[~spectral]]
        values = self._with_shares(table)
        self.fill_ = _medians(values)
        values = np.where(np.isnan(values), self.fill_, values)
        self.log_offset_ = _log_offsets(values) if self.log else np.full(values.shape[1], np.nan)
        values = self._logarithms(values)
        varies = np.ptp(values, axis=0) > 1e-9 * np.abs(values).max(axis=0)
        self.kept_ = np.flatnonzero(varies) if varies.any() else np.arange(1)
        if self.max_correlation < 1 and len(self.kept_) > 1:
            self.kept_ = self.kept_[_uncorrelated(values[:, self.kept_], self.max_correlation)]
        self.names_ = names[self.kept_].tolist()
        self.centre_, self.spread_ = _scaling(values[:, self.kept_], self.scale)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        table = validate_data(self, X, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan", reset=False)
        prepared = np.empty((len(table), len(self.names_)), table.dtype)
        for start in range(0, len(table), _ROWS_AT_A_TIME):
            values = self._with_shares(table[start : start + _ROWS_AT_A_TIME])
            values = self._logarithms(np.where(np.isnan(values), self.fill_, values))
            prepared[start : start + _ROWS_AT_A_TIME] = (values[:, self.kept_] - self.centre_) / self.spread_
        return prepared

    def _with_shares(self, table: np.ndarray) -> np.ndarray:
        plain = table[:, self.plain_].astype(np.float64)
        return np.hstack([self.bands_.transform(table[:, self.spectral_]), plain]) if self.bands_ else plain

    def _logarithms(self, values: np.ndarray) -> np.ndarray:
        logged = np.isfinite(self.log_offset_)
        values[:, logged] = np.log(values[:, logged].clip(0) + self.log_offset_[logged])
        return values

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _medians(values: np.ndarray) -> np.ndarray:
    """Of each column's known values, or 0. NumPy's median that skips NaN is several times as slow."""
    ordered, known = np.sort(values, axis=0), np.sum(~np.isnan(values), axis=0)
    return np.nan_to_num(np.take_along_axis(ordered, np.array([known - 1, known]) // 2, axis=0).mean(axis=0))


def _log_offsets(values: np.ndarray) -> np.ndarray:
    """What to add before the logarithm so that zeros stay near the smallest values; NaN to leave a column be."""
    offsets, least = np.full(values.shape[1], np.nan), values.min(axis=0)
    for place in np.flatnonzero((least >= 0) & (values.max(axis=0) > least)):
        offsets[place] = _log_offset(values[:, place])
    return offsets


def _log_offset(column: np.ndarray) -> float:
    scaled = column / column.max()
    if np.mean((scaled - scaled.mean()) ** 3) < _LONG_TAIL_SKEWNESS * scaled.std() ** 3:
        return np.nan
    return float(np.quantile(column[column > 0], 0.01))


def _uncorrelated(values: np.ndarray, most: float) -> list[int]:
    correlations, kept = np.abs(np.corrcoef(values.T)), [0]
    for column in range(1, len(correlations)):
        if correlations[column, kept].max() <= most:
            kept.append(column)
    return kept


def _scaling(values: np.ndarray, kind: str) -> tuple[np.ndarray, np.ndarray]:
    if kind == "none":
        return np.zeros(values.shape[1]), np.ones(values.shape[1])
    if kind == "standard":
        return (fitted := StandardScaler().fit(values)).mean_, fitted.scale_
    return (fitted := MinMaxScaler().fit(values)).data_min_, np.where(fitted.data_range_ > 0, fitted.data_range_, 1)
