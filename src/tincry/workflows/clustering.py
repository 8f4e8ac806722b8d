"""Cluster the hits, each by the best features that it has."""

from typing import Any

import numpy as np
import pandas as pd

from tincry.cluster import fit_clusters
from tincry.cluster.choose import LEAST_PER_CLUSTER
from tincry.features import FeatureSettings, model_columns
from tincry.prepare import Preparation, band_frequencies
from tincry.workflows import portraits
from tincry.workflows.gather import Study, features_of, settled

# A model learns from at most this many hits, drawn at random, and then assigns them all.
FITTED_HITS = 20_000
_LEAST_COUNTS = 3
_FREQUENCIES = ("centroid_frequency_hz", "peak_frequency_hz", "average_frequency_hz")


class TooFew(Exception):
    """These hits cannot be clustered. The message is the reason."""


def cluster_hits(study: Study) -> None:
    """Hits with waveforms and hits without are clustered apart, as their features do not compare."""
    hits, features = study.hits, study.recipe.features
    hits["cluster"] = pd.Series(index=hits.index, dtype="Int64")
    if features.sets:
        silent = hits.get("rms_v", pd.Series(np.nan, hits.index)).isna()
        study.leave_out(hits.index[study.has_waveform & silent], "silent waveform")
    open_ = hits["left_out"].isna().to_numpy()
    by_recipe = open_ & (study.has_waveform | (not features.sets))
    keys, reasons = ["clustering", "stored_clustering"], []
    for hit_ids, stored in ((hits.index[by_recipe], False), (hits.index[open_ & ~by_recipe], True)):
        if hit_ids.empty:
            continue
        try:
            settings = _stored_features(study, hit_ids) if stored else settled(study, hit_ids, features)
            found = _cluster(study, hit_ids, settings, "waveforms" if settings.sets else "stored features")
            study.findings[keys.pop(0)] = found
        except TooFew as reason:
            study.leave_out(
                hit_ids, "no waveform, and too few such hits to cluster" if stored else "too few to cluster"
            )
            reasons.append(str(reason))
    if "clustering" not in study.findings:
        study.findings["not_clustered"] = reasons[0] if reasons else _why_none(hits)
    elif study.recipe.cluster.k == "auto":
        study.auto["cluster.k"] = study.findings["clustering"]["k"]


def _why_none(hits: pd.DataFrame) -> str:
    if hits.empty:
        return "There are no hits, so there is nothing to cluster."
    return f"No hit is left to cluster ({', '.join(hits['left_out'].unique())})."


def _stored_features(study: Study, hit_ids: pd.Index) -> FeatureSettings:
    """The stored columns that every source of these hits has, so that no source stands out by a gap."""
    names = [name for name in study.recipe.features.stored_columns if name in study.hits]
    present = study.hits.loc[hit_ids, names].notna().groupby(study.hits["source"], observed=True).any()
    shared = [name for name in names if present[name].all()]
    if not shared:
        raise TooFew("These hits have neither waveforms nor stored features to cluster by.")
    return FeatureSettings(sets=(), columns=tuple(shared))


def _cluster(study: Study, hit_ids: pd.Index, features: FeatureSettings, basis: str) -> dict[str, Any]:
    recipe = study.recipe
    fitted = _rows_to_fit(study, hit_ids, features)
    table = features_of(study, hit_ids, features)
    preparation = Preparation(**recipe.prepare.model_dump()).fit(table.iloc[fitted])
    rows = preparation.transform(table)
    distinct = len(np.unique(rows[fitted], axis=0))
    if distinct < (2 if recipe.cluster.k == "auto" else recipe.cluster.k):
        raise TooFew(f"These hits have only {distinct} distinct set(s) of features, too few to cluster.")
    model, scores = fit_clusters(rows[fitted], recipe.cluster, recipe.seed)
    clusters = _number_by_frequency(study, hit_ids, model.predict(rows), table)
    study.hits.loc[hit_ids, "cluster"] = clusters
    study.add_detail("k_scores", scores.assign(basis=basis))
    explained = portraits.add_projection(study, hit_ids, rows, fitted)
    bands = list(band_frequencies(preparation.names_).values())
    if features.sets:
        portraits.add_typical_signals(study, features, table.iloc[fitted], rows[fitted], clusters[fitted], bands)
    if bands:
        study.auto["prepare.band_hz"] = [min(bands), max(bands)]
    return {
        "k": len(np.unique(clusters)),
        "k_given": recipe.cluster.k != "auto",
        "clusters": np.unique(clusters).tolist(),
        "basis": basis,
        "method": recipe.cluster.method,
        "features": _describe(features, preparation.names_, bands),
        "fitted": len(fitted),
        "assigned": len(hit_ids),
        "silhouette": scores.set_index("k")["silhouette"][model.n_clusters],
        "explained_variance": explained,
    }


def _rows_to_fit(study: Study, hit_ids: pd.Index, features: FeatureSettings) -> np.ndarray:
    """Clipping adds harmonics, so saturated hits are only assigned, unless the rest are too few to fit."""
    k = study.recipe.cluster.k
    needed = 2 * LEAST_PER_CLUSTER if k == "auto" else 2 * k
    if len(hit_ids) < needed:
        purpose = "choose a number of clusters" if k == "auto" else f"form {k} clusters"
        raise TooFew(f"Too few hits to cluster: {len(hit_ids)}, where it takes {needed} to {purpose}.")
    rows = np.flatnonzero(~study.hits["saturated"].loc[hit_ids])
    if len(rows) < needed:
        study.warnings.append("Too few hits are unsaturated, so clipped ones were fitted too. Clipping alters spectra.")
        rows = np.arange(len(hit_ids))
    if not features.sets and "counts" in study.hits:
        # A blip that just touched the threshold has no rise, length or frequency, and would make a cluster of that.
        lasting = rows[~(study.hits["counts"].loc[hit_ids].to_numpy(float, na_value=np.nan)[rows] < _LEAST_COUNTS)]
        rows = lasting if len(lasting) >= needed else rows
    return np.sort(np.random.default_rng(study.recipe.seed).permutation(rows)[:FITTED_HITS])


def _number_by_frequency(study: Study, hit_ids: pd.Index, labels: np.ndarray, table: pd.DataFrame) -> np.ndarray:
    """Numbers from the lowest median frequency up, after those that an earlier clustering took."""
    known = model_columns(study.hits, [name for name in _FREQUENCIES if name in study.hits]).loc[hit_ids]
    known = known.dropna(axis=1, how="all")
    frequency = (table if known.columns.empty else known).iloc[:, 0]
    ranks = frequency.groupby(labels).median().rank(method="first", na_option="bottom")
    return ranks.loc[labels].to_numpy(int) + study.hits["cluster"].nunique()


def _describe(features: FeatureSettings, names: list[str], bands: list[float]) -> str:
    parts = [f"the {name} features" for name in features.sets if name != "spectrum"]
    if bands:
        reach = f"{min(bands) / 1e3:.4g} to {max(bands) / 1e3:.4g} kHz"
        parts.insert(
            0, f"the spectrum{' after the onset' * (features.span == 'onset')} in {len(bands)} bands from {reach}"
        )
    return ", ".join(parts + [name for name in features.columns if name in names])
