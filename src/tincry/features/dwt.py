"""The feature sets `dwt-shape` and `statistics`: numbers for each band of the DWT, after the wood paper."""

from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd

from tincry.dsp import dwt_bands
from tincry.dsp.hilbert import share
from tincry.dsp.shape import SHAPE_MEASURES, measure_shapes
from tincry.features.batch import Batch


def named_bands(batch: Batch) -> dict[str, np.ndarray]:
    """`a8`, `d8`, ..., `d1`, or with no levels the signal itself."""
    levels = batch.settings.dwt_levels
    if not levels:
        return {"signal": batch.samples}
    bands, _ = dwt_bands(batch.samples, batch.rate_hz, batch.settings.wavelet, levels)
    return dict(zip([f"a{levels}", *(f"d{level}" for level in range(levels, 0, -1))], bands, strict=True))


def dwt_shape(batch: Batch) -> pd.DataFrame:
    """Five measures a band, and the ratio of mean magnitudes between neighbours: 53 for eight levels."""
    bands = named_bands(batch)
    measures = np.stack([measure_shapes(band, band.min(axis=1), band.max(axis=1)) for band in bands.values()], axis=1)
    ratios = share(measures[:, 1:, -1], measures[:, :-1, -1])
    return pd.DataFrame(np.hstack([measures[:, :, :-1].reshape(len(measures), -1), ratios]), columns=_names(*bands))


@cache
def _names(*bands: str) -> pd.Index:
    names = [f"{band}_{measure}" for band in bands for measure in SHAPE_MEASURES]
    return pd.Index(names + [f"{upper}_over_{lower}" for lower, upper in pairwise(bands)])


def statistics(batch: Batch) -> pd.DataFrame:
    """Eight plain statistics a band."""
    columns: dict[str, np.ndarray] = {}
    for name, band in named_bands(batch).items():
        mean = band.mean(axis=1)
        offsets = band - mean[:, None]
        squares = offsets**2
        variance = squares.mean(axis=1)
        lowest, lower, median, upper, highest = np.quantile(band, (0, 0.25, 0.5, 0.75, 1), axis=1)
        columns |= {
            f"{name}_mean_v": mean,
            f"{name}_deviation_v": np.sqrt(variance),
            f"{name}_skewness": share((squares * offsets).mean(axis=1), variance**1.5),
            f"{name}_kurtosis": share((squares**2).mean(axis=1), variance**2),
            f"{name}_median_v": median,
            f"{name}_interquartile_v": upper - lower,
            f"{name}_minimum_v": lowest,
            f"{name}_maximum_v": highest,
        }
    return pd.DataFrame(columns)
