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


MADE_FEATURES = [*(f"band_{hertz}_hz" for hertz in range(100_000, 400_000, 50_000)), "rise_time_s", "d3_entropy"]


def made_judged(hits, verdict="clear", **more):
    """The summary of a clustering with its evidence."""
    clusters = sorted(hits["cluster"].dropna().unique().tolist())
    evidence = {
        "verdict": verdict,
        "reasons": ["The reason."],
        "separation": 0.8,
        "split_score": 9.0,
        "null_p": 0.05,
        "stability": 0.97,
        "k_by": "separation",
        "k_votes": {"separation": 3, "davies_bouldin": 2},
        "confounds": [],
    }
    return made_clustering(clusters, len(hits)) | evidence | more


def made_evidence(hits, every_figure=False):
    """Feature number i has the median i × c in cluster c."""
    random, cluster = np.random.default_rng(0), hits["cluster"].to_numpy(int)
    features = pd.DataFrame(np.outer(cluster, range(len(MADE_FEATURES))), columns=MADE_FEATURES)
    features = features + random.normal(0, 0.5, features.shape)
    sample = hits[["hit_id", "cluster"]].assign(silhouette=random.uniform(-0.1, 0.9, len(hits)))
    checks = {"by": ["source", "snr_db"], "score": [0.1, 0.2], "accuracy": [0.4, 0.5], "baseline": 0.33}
    indices = {"k": [2, 3], "separation": [0.5, 0.8], "davies_bouldin": [0.4, 0.7], "bic": [-1500.0, -1400.0]}
    details = made_details(hits) | {
        "sample": sample,
        "feature_sample": features.assign(hit_id=hits["hit_id"])[::-1],
        "null_scores": pd.DataFrame({"basis": "waveforms", "score": random.uniform(0, 2, 19)}),
        "confound_scores": pd.DataFrame({"basis": "waveforms", **checks, "explains": False}),
        "k_scores": pd.DataFrame({"basis": "waveforms", **indices}),
    }
    if not every_figure:
        return details
    row, column = np.divmod(np.arange(20), 5)
    loadings = {f"pc{number}": random.uniform(-1, 1, len(MADE_FEATURES)) for number in range(1, 5)}
    kernels = {"seed": [0, 1], "kernel": ["rbf", "polynomial"], "sigma": 0.3, "degree": 2, "offset": 1, "fitness": 1.5}
    return details | {
        "sample": sample.assign(tsne1=features.iloc[:, 3], tsne2=features.iloc[:, 0]),
        "projection": details["projection"].assign(pc3=features.iloc[:, 0]),
        "correlations": features.corr().reset_index(names="feature"),
        "pca_variance": pd.DataFrame({"component": [1, 2, 3], "share": [0.7, 0.2, 0.05]}),
        "pca_loadings": pd.DataFrame({"feature": MADE_FEATURES, **loadings}),
        "som": pd.DataFrame({"row": row, "column": column, "distance": row % 2, "hits": row * 3, "cluster": row}),
        "coa_convergence": pd.DataFrame({"seed": [0, 0, 0, 1, 1], "iteration": [0, 1, 2, 0, 1], "fitness": range(5)}),
        "coa_kernels": pd.DataFrame(kernels),
    }


def made_comparison(labelled=True, p_value=0.002, every_figure=False):
    """Three candidates on 300 hits. Ten hits of the label "pull-out" lie in the cluster of "matrix"."""
    hits, names = made_hits(), ["spectrum, spectral", "spectrum, k-means", "classic, k-means"]
    details = made_evidence(hits, every_figure)
    table = pd.DataFrame({"candidate": names, "features": ["spectrum", "spectrum", "classic"], "pca": 0})
    table["method"] = ["spectral", "kmeans", "kmeans"]
    scores = {"silhouette": [0.6, 0.5, 0.7], "stability": [0.99, 0.9, 0.4]}
    if labelled:
        hits["predicted"] = hits["cluster"].map({1: "matrix", 2: "pull-out", 3: "fibre"})
        hits["label"] = hits["predicted"].mask((hits["cluster"] == 1) & (hits.index < 30), "pull-out")
        hits["misplaced"] = hits["label"] != hits["predicted"]
        details["confusion"] = hits[["label", "predicted"]].value_counts().reset_index()
        scores = {"accuracy": [0.967, 0.9, 0.5], "ari": [0.9, 0.8, 0.2], "f1:matrix": 0.9, "f1:fibre": [1, 0.8, 0.3]}
        table["p_value"] = [np.nan, p_value, 0.002]
    table = table.assign(**scores, **{f"{name} sd": 0.01 for name in scores})
    agreement = pd.DataFrame([[1, 0.9, 0.2], [0.9, 1, 0.3], [0.2, 0.3, 1]], columns=names).assign(candidate=names)
    details |= {"comparison": table, "comparison_runs": table.assign(seed=0), "agreement": agreement}
    about = {"label": "kind" if labelled else None, "seeds": 10, "shown": names[0], "shown_seed": 4}
    return made_run(hits, details, command="compare", comparison=about, clustering=made_judged(hits))


MADE_STAGES = ["elastic", "cracking", "break"]


def made_training(classes=MADE_STAGES, **summary):
    """300 hits whose labels follow one another in time. The first ten are taken for the second class."""
    hits, size = made_hits().drop(columns="cluster"), 300 // len(classes)
    hits["label"] = np.repeat(classes, size)
    hits["predicted"] = hits["label"].mask(hits.index < 10, classes[1])
    scores = {"precision": 0.97, "recall": 0.96, "f1": 0.95}
    checks = {"by": ["time_s", "amplitude_db"], "score": [0.9, 0], "accuracy": [0.99, 0.35], "baseline": 0.33}
    curve = {"hits": [50, 200], "training_accuracy": 1.0, "held_out_accuracy": [0.8, 0.97], "held_out_sd": 0.05}
    axes = {"ld1": hits["time_s"], "ld2": hits["amplitude_db"]}
    details = {
        "confusion": hits[["label", "predicted"]].value_counts().reset_index(),
        "class_scores": pd.DataFrame({"label": classes, "hits": size, **scores}),
        "fold_scores": pd.DataFrame({"fold": [1, 2], "held_out": ["a", "b"], "hits": 150, "accuracy": [0.933, 1]}),
        "confound_scores": pd.DataFrame({"basis": "labels", **checks, "explains": [True, False]}),
        "learning_curve": pd.DataFrame(curve),
        "calibration": pd.DataFrame({"confidence": [0.6, 0.99], "accuracy": [0.5, 1], "hits": [20, 280]}),
        "lda_projection": hits[["hit_id"]].assign(**dict(list(axes.items())[: len(classes) - 1]))[::-1],
        "importances": pd.DataFrame({"feature": MADE_FEATURES, "importance": range(8), "sd": 0.5}),
    }
    model = {"kind": "classifier", "method": "lda", "features": "the spectrum", "classes": list(classes), "hits": 300}
    model |= {"sources": ["beam"], "staged": True, "accuracy": 290 / 300, "split": "time blocks"}
    evaluation = {"accuracy": 290 / 300, "interval": [0.94, 0.98], "balanced_accuracy": 0.96, "chance": size / 300}
    evaluation |= {"hits": 300, "split": "time blocks", "description": "Blocks were held out.", "folds": 2}
    evaluation |= {"averages": dict.fromkeys(["micro", "macro", "weighted"], scores), "calibration_error": 0.02}
    evaluation |= {"random_accuracy": 0.99, "caveats": ["One specimen only."]}
    confounds = details["confound_scores"][:1].to_dict("records")
    usual = {"command": "train", "model": model, "evaluation": evaluation, "confounds": confounds}
    return made_run(hits, details, **usual | summary)


def made_prediction(unfamiliar=6):
    """The model of `made_training` on hits without labels, of which the last are unfamiliar."""
    trained = made_training()
    hits = trained.hits.drop(columns="label").assign(unfamiliar=np.arange(300) >= 300 - unfamiliar)
    spans = {"start_s": [0.0, 90, 110, 200], "end_s": [90.0, 110, 200, 299], "other": [None, "cracking", None, None]}
    stages = pd.DataFrame({"source": "beam", "section": 0, "label": ["elastic", *MADE_STAGES], **spans})
    found = {"hits": 300, "unfamiliar": unfamiliar, "classes": hits["predicted"].value_counts().to_dict()}
    return made_run(hits, {"stages": stages}, command="predict", model=trained.summary["model"], prediction=found)
