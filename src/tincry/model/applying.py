"""`Prediction`: a model applied to the hits of a new test."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tincry.classify.stages import stage_spans
from tincry.classify.training import with_predictions
from tincry.cluster.clusters import Clusters
from tincry.cluster.naming import with_names
from tincry.core.columns import CLOCK, COMPONENTS, LeftOut, rows_by_clock, tally
from tincry.core.drafts import workspace
from tincry.core.errors import InputError
from tincry.core.results import Findings, stacked
from tincry.core.summary import ClusteringEntry, ModelEntry, Summary
from tincry.features.choosing import usable_hits
from tincry.features.extraction import FeatureTable, keys_of, table_of
from tincry.features.images import Images
from tincry.features.sets import columns_at
from tincry.hits.table import Hits
from tincry.model.model import Model, judgement_of


@dataclass(frozen=True, eq=False)
class Prediction:
    """`probabilities` has a row for each hit that got a label, and a column for each class."""

    hits: Hits
    probabilities: pd.DataFrame
    findings: Findings


def predicted(hits: Hits, model: Model) -> Prediction:
    prediction, features = labelled_by(hits, model), model.settings.features
    if prediction.probabilities.empty and (prediction.hits.all["left_out"] == LeftOut.NOT_FOR_THE_MODEL).any():
        needs = "waveforms" if features.sets else f"the columns {', '.join(features.columns)}"
        raise InputError(f"The model needs {needs}, which these hits lack. Train one on what they have.")
    findings = prediction.findings | prediction_findings(prediction.hits.all, model.about)
    if isinstance(model.fitted, Clusters) and "clustering" in findings.entries:
        findings.entries["clustering"]["explained_variance"] = model.fitted.view.shares_[: len(COMPONENTS)].tolist()
    return replace(prediction, findings=findings)


def labelled_by(hits: Hits, model: Model) -> Prediction:
    """The hits' columns alone."""
    hits, hit_ids, lacking = usable_hits(hits, model.settings.features)
    hits, tables = hits.leaving_out(lacking, LeftOut.NOT_FOR_THE_MODEL), {}
    if model.about["on_segments"] and hits.segments is None:
        raise InputError("The model learnt from segments of a continuous recording, and this input has only hits.")
    shares, unfamiliar = np.empty((0, len(model.classes))), np.empty(0, bool)
    if len(hit_ids):
        with features_for(model, hits, hit_ids) as (hits, table):
            shares, unfamiliar = model.assess(table, keys_of(hits, hit_ids))
        if isinstance(model.fitted, Clusters) and isinstance(table, pd.DataFrame):
            hits, tables["projection"] = model.fitted.assign(hits, table, shares)
            hits = with_names(hits, model.about.get("names", {}))
    probabilities = pd.DataFrame(shares, hit_ids, model.classes).iloc[np.flatnonzero(shares.any(axis=1))]
    hits = with_predictions(hits, probabilities).with_results(unfamiliar=hits.all.index.isin(hit_ids[unfamiliar]))
    return Prediction(hits, probabilities, Findings({}, tables))


def with_unlabelled_predicted(hits: Hits, model: Model) -> Hits:
    """The hits of a training, of which those without a label get the model's answer too."""
    if not (unlabelled := hits.all["left_out"] == LeftOut.NO_LABEL).any():
        return hits
    reasons = hits.all["left_out"].fillna(LeftOut.NOT_FOR_THE_MODEL.value).mask(unlabelled)
    try:
        answered = labelled_by(hits.assigning(left_out=reasons), model).hits
    except InputError as refusal:
        return hits.warned(f"The hits without a label got no prediction. {refusal}")
    both = {name: hits.all[name].mask(unlabelled, answered.all[name]) for name in ("predicted", "confidence")}
    return answered.assigning(left_out=hits.all["left_out"], **both)


def prediction_findings(hits: pd.DataFrame, about: ModelEntry) -> Findings:
    """From the hits' columns alone."""
    labelled, pieces = hits["predicted"].count(), []
    sizes = dict.fromkeys(about["classes"], 0) | tally(hits["predicted"])
    entries = Summary(
        model=about, prediction={"hits": labelled, "unfamiliar": hits["unfamiliar"].sum(), "classes": sizes}
    )
    if about["kind"] == "clustering" and labelled:
        clusters = sorted(hits["cluster"].dropna().unique())
        entries["clustering"] = ClusteringEntry(
            k=len(about["classes"]), clusters=clusters, assigned=labelled, applied=True, **judgement_of(about)
        )
        if about.get("names"):
            entries["clustering"]["names"] = about["names"]
    if about["staged"] and "time_s" in hits:
        for (source, section), rows in rows_by_clock(timed := hits[[*CLOCK, "time_s", "predicted"]].dropna()).items():
            own = timed.iloc[rows]
            spans = stage_spans(own["time_s"].to_numpy(), own["predicted"].to_numpy(object))
            pieces.append(("stages", spans.assign(source=source, section=section)))
    return Findings(entries, stacked(pieces))


def predicted_groups(hits: pd.DataFrame, about: ModelEntry) -> pd.Series | None:
    """The number of each hit's class, or its cluster unless the split is arbitrary."""
    if about["kind"] == "clustering":
        return None if about["verdict"] == "none" else hits.get("cluster")
    return hits["predicted"].map({name: number for number, name in enumerate(about["classes"], 1)})


@contextmanager
def features_for(model: Model, hits: Hits, hit_ids: pd.Index) -> Iterator[tuple[Hits, FeatureTable]]:
    """These hits' features as the model knows them, or a refusal that says why it cannot be. Images last the block."""
    features = model.settings.features
    for name in features.columns:
        if name not in hits.all or hits.all[name].loc[hit_ids].isna().all():
            raise InputError(f"The model needs the column {name!r}, which these hits lack. Train one without it.")
    if features.sets:
        hits = hits.warned(*_other_rates(model, hits.all_waveforms.index["rate_hz"].loc[hit_ids].unique()))
    with workspace(None) as folder:
        table = table_of(hits, hit_ids, features, folder)
        yield hits, table if isinstance(table, Images) else table.reindex(columns=model.columns)


def _other_rates(model: Model, rates_hz: Iterable[float]) -> Iterator[str]:
    features, known = model.settings.features, model.about["rates_hz"]
    for rate in (rate for rate in rates_hz if not np.isclose(rate, known, rtol=1e-6).any()):
        trained_at = ", ".join(f"{each / 1e3:g}" for each in known)
        rates = f"The model was trained at {trained_at} kHz, and the input has {rate / 1e3:g} kHz."
        by_imfs = features.denoise != "none" or ("images" in features.sets and features.image_imfs)
        if by_imfs or features.tied_to_rate or features.own_functions:
            raise InputError(f"{rates} Its features change with the rate: record at the model's, or train a new one.")
        if rate < min(known) and not _bands_exist(model, rate):
            raise InputError(f"{rates} That is too slow to hold the frequencies that it uses: train a new one.")
        yield f"{rates} Its features are in hertz and seconds, so they were converted."


def _bands_exist(model: Model, rate_hz: float) -> bool:
    features = model.settings.features
    if {"scalogram", "images"} & set(features.sets) and float(features.high_hz) > rate_hz / 2:
        return False
    return not model.columns or set(model.columns) <= {*columns_at(rate_hz, features), *features.columns}
