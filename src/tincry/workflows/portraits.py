"""What the report needs to show each cluster: its place, its typical waveform and its spectrum."""

import numpy as np
import pandas as pd

from tincry.prepare import band_frequencies
from tincry.workflows.gather import Study

_AXES = ("pc1", "pc2", "pc3")
_SHOWN_SAMPLES = 4096


def add_projection(study: Study, hit_ids: pd.Index, rows: np.ndarray, fitted: np.ndarray) -> list[float]:
    """Record the first principal components, and return each one's share of the variance."""
    centre = rows[fitted].mean(axis=0)
    _, singular, axes = np.linalg.svd(rows[fitted] - centre, full_matrices=False)
    axes = axes[: len(_AXES)]
    # The sign of a singular vector is arbitrary, and would mirror the figure from one machine to the next.
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    places = pd.DataFrame(rows @ axes.T - centre @ axes.T, columns=_AXES[: len(axes)], dtype=np.float32)
    study.add_detail("projection", places.reindex(columns=_AXES, fill_value=np.float32(0)).assign(hit_id=hit_ids))
    return (singular[: len(_AXES)] ** 2 / max((singular**2).sum(), 1e-30)).tolist()


def add_typical_signals(
    study: Study, table: pd.DataFrame, rows: np.ndarray, clusters: np.ndarray, bands_hz: list[float]
) -> None:
    for cluster in np.unique(clusters):
        members = np.flatnonzero(clusters == cluster)
        distances = np.linalg.norm(rows[members] - np.median(rows[members], axis=0), axis=1)
        _add_waveform(study, cluster, table.index[members[distances.argmin()]])
        if bands_hz:
            _add_spectrum(study, cluster, table.iloc[members], max(bands_hz))


def _add_waveform(study: Study, cluster: int, hit_id: int) -> None:
    signal, rate = study.waveforms[hit_id], study.waveforms.index.at[hit_id, "rate_hz"]
    onset = round(study.hits.at[hit_id, "onset_s"] * rate)
    start = max(onset - _SHOWN_SAMPLES // 8, 0)
    shown = signal[start : start + _SHOWN_SAMPLES]
    times = (np.arange(len(shown)) + start - onset) / rate
    study.add_detail(
        "typical_waveforms",
        pd.DataFrame({"cluster": cluster, "hit_id": hit_id, "time_s": times, "volts": shown}),
    )


def _add_spectrum(study: Study, cluster: int, table: pd.DataFrame, highest_hz: float) -> None:
    bands = {name: hz for name, hz in band_frequencies(table).items() if hz <= highest_hz}
    powers = table[list(bands)].to_numpy(np.float64)
    low, median, high = np.quantile(powers / (powers.sum(axis=1, keepdims=True) + 1e-30), (0.25, 0.5, 0.75), axis=0)
    quartiles = {"frequency_hz": list(bands.values()), "low": low, "median": median, "high": high}
    study.add_detail("typical_spectra", pd.DataFrame({"cluster": cluster, **quartiles}))
