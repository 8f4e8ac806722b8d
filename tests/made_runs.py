"""Runs made by hand, whose right report is known."""

import numpy as np
import pandas as pd

from tincry.store.run import Run


def made_hits(n=300, k=3, source="beam", seed=0):
    """One hit a second at 10 N/s. Cluster c lies at c × 100 kHz, and the last hit holds 99% of the energy."""
    random = np.random.default_rng(seed)
    cluster = np.arange(n) % k + 1
    amplitude = 40 + random.exponential(8, n)
    energy = np.ones(n)
    energy[-1:] = 99 * (n - 1)
    return pd.DataFrame(
        {
            "hit_id": np.arange(n),
            "source": source,
            "section": 0,
            "channel": 1,
            "time_s": np.arange(n, dtype=float),
            "load_n": 10.0 * np.arange(n),
            "amplitude_db": amplitude,
            "duration_s": 1e-5 * 10 ** ((amplitude - 40) / 30 + random.normal(0, 0.2, n)),
            "energy_aj": energy,
            "centroid_frequency_hz": 1e5 * cluster,
            "peak_frequency_hz": 1e5 * cluster + random.normal(0, 2e4, n),
            "cluster": pd.array(cluster, "Int64"),
            "pulser": False,
            "selected": True,
        }
    )


def made_clustering(clusters, hits, basis="waveforms"):
    return {
        "k": len(clusters),
        "k_given": False,
        "clusters": list(clusters),
        "basis": basis,
        "method": "k-means",
        "features": "the spectrum after the onset",
        "fitted": hits,
        "assigned": hits,
        "silhouette": 0.6,
        "explained_variance": [0.7, 0.2, 0.05],
    }


def made_run(hits, details=None, calibrated=True, **summary):
    clusters = sorted(hits["cluster"].dropna().unique().tolist()) if "cluster" in hits else []
    sizes = hits["source"].value_counts(sort=False).to_dict() if len(hits) else {"beam": 0}
    sources = [
        {"name": name, "format": "NumPy", "calibrated": calibrated, "hits": size, "waveforms": size}
        for name, size in sizes.items()
    ]
    usual = {
        "provenance": {"created": "2026-01-02T03:04:05", "seed": 0, "versions": {"tincry": "0.1.0"}},
        "sources": sources,
        "counts": {"hits": len(hits), "waveforms": len(hits), "left_out": {}},
    }
    if clusters:
        usual["clustering"] = made_clustering(clusters, int(hits["cluster"].count()))
    return Run(hits, usual | summary, "seed = 0\n", details or {})


def made_details(hits, rate_hz=2e6):
    clusters = hits["cluster"].dropna().unique()
    time, frequency = np.arange(-50, 400) / rate_hz, np.linspace(0, rate_hz / 2, 40)
    scores = np.random.default_rng(0).normal(size=(2, len(hits))) + 4 * hits["cluster"].to_numpy(float, na_value=0)
    burst = (time > 0) * np.exp(-time * rate_hz / 80) * 1e-3
    waveforms = [
        pd.DataFrame({"cluster": c, "hit_id": c, "time_s": time, "volts": burst * np.sin(time * rate_hz * c / 3)})
        for c in clusters
    ]
    spectra = [
        pd.DataFrame({"cluster": c, "frequency_hz": frequency, "low": 0.01, "median": 0.02, "high": 0.03})
        for c in clusters
    ]
    return {
        "projection": pd.DataFrame({"hit_id": hits["hit_id"], "pc1": scores[0], "pc2": scores[1]}),
        "typical_waveforms": pd.concat(waveforms),
        "typical_spectra": pd.concat(spectra),
        "k_scores": pd.DataFrame({"basis": "waveforms", "k": [2, 3], "silhouette": [0.4, 0.6]}),
    }
