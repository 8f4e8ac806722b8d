"""Which hits are clustered together, by which features, and which of them the fit sees."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tincry.cluster.choose import LEAST_PER_CLUSTER
from tincry.features import FeatureSettings, hit_columns
from tincry.features.auto import usual_sets
from tincry.prepare import band_frequencies, units_of
from tincry.workflows.features import features_of, settled
from tincry.workflows.study import Study

# A model learns from at most this many events or lone hits, drawn at random, and then assigns them all.
FITTED_ROWS = 20_000
_LEAST_COUNTS = 3


class TooFew(Exception):
    """These hits cannot be clustered. The message is the reason."""


@dataclass(frozen=True)
class Pool:
    """Hits with like features. `keys` has what joining needs, and `fitted` is positions in both tables."""

    features: FeatureSettings
    table: pd.DataFrame
    keys: pd.DataFrame
    fitted: np.ndarray
    basis: str

    @property
    def to_fit(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return self.table.iloc[self.fitted], self.keys.iloc[self.fitted]


def usable_hits(study: Study, features: FeatureSettings) -> tuple[pd.Index, pd.Index]:
    """The hits that have these features, and those that lack the waveform for them."""
    hits = study.hits
    if features.sets:
        silent = hits.get("rms_v", pd.Series(np.nan, hits.index)).isna()
        study.leave_out(hits.index[study.has_waveform & silent], "silent waveform")
    open_ = hits["left_out"].isna().to_numpy()
    able = study.has_waveform
    if not features.sets:
        # A hit table serves if it has most of the columns. A name that no one knows is reported later.
        present = [name for name in features.columns if name in hits]
        able = able | (2 * hits[present].notna().sum(axis=1).to_numpy() > len(features.columns))
        able |= not set(features.columns) <= {*hits, *hit_columns(study.recipe.measure)}
    return hits.index[open_ & able], hits.index[open_ & ~able]


def stored_features(study: Study, hit_ids: pd.Index) -> FeatureSettings:
    """The stored columns that every source of these hits has, so that no source stands out by a gap."""
    names = [name for name in study.recipe.features.stored_columns if name in study.hits]
    present = study.hits.loc[hit_ids, names].notna().groupby(study.hits["source"], observed=True).any()
    if not (shared := tuple(name for name in names if present[name].all())):
        raise TooFew("These hits have neither waveforms nor stored features to go by.")
    return FeatureSettings(sets=(), columns=shared)


def feature_choices(study: Study) -> tuple[dict[str, FeatureSettings], pd.Index]:
    """The features to compare, as far as these hits allow, and the hits that have them all."""
    base = study.recipe.features
    if base.sets == "auto":
        base = base.model_copy(update={"sets": usual_sets("segments" in study.findings, study.supervised)})
    choices = study.recipe.compare.feature_choices(base)
    if not len(study.waveforms):
        study.warnings += [
            f"The features {name!r} need waveforms, and were not tried." for name in choices if choices[name].sets
        ]
        choices = {name: each for name, each in choices.items() if not each.sets}
    if not choices or study.hits.empty:
        raise TooFew("These hits have none of the features." if len(study.hits) else "There are no hits.")
    for features in choices.values():
        hit_ids, lacking = usable_hits(study, features)
        study.leave_out(lacking, "lacks the features")
    if hit_ids.empty:
        raise TooFew("No hit is left.")
    return choices, hit_ids


def describe(features: FeatureSettings, names: list[str]) -> str:
    """The features in words."""
    parts = [f"the {name} features" for name in features.sets if name not in ("spectrum", "images")]
    if "images" in features.sets:
        parts = [f"scalograms of the {features.image_imfs} strongest IMFs" if features.image_imfs else "a scalogram"]
    if bands := list(band_frequencies(names).values()):
        reach = f"{min(bands) / 1e3:.4g} to {max(bands) / 1e3:.4g} kHz"
        parts.insert(
            0, f"the spectrum{' after the onset' * (features.span == 'onset')} in {len(bands)} bands from {reach}"
        )
    denoised = f", after denoising by {features.denoise.upper()}" * (bool(features.sets) and features.denoise != "none")
    return ", ".join(parts + [name for name in features.columns if name in names]) + denoised


def keys_of(study: Study, hit_ids: pd.Index) -> pd.DataFrame:
    return study.hits[[name for name in ("event_id", "channel", "saturated") if name in study.hits]].loc[hit_ids]


def pool_of(study: Study, hit_ids: pd.Index, features: FeatureSettings) -> Pool:
    keys = keys_of(study, hit_ids)
    fitted = _positions_to_fit(study, keys, features)
    features = settled(study, hit_ids, features)
    basis = "waveforms" if hit_ids.isin(study.waveforms.index.index).all() else "stored features"
    return Pool(features, features_of(study, hit_ids, features), keys, fitted, basis)


def _positions_to_fit(study: Study, keys: pd.DataFrame, features: FeatureSettings) -> np.ndarray:
    recipe, units = study.recipe, units_of(keys, study.recipe.prepare.join_sensors)
    k, count = recipe.cluster.k, int(units.max()) + 1
    needed = 2 * LEAST_PER_CLUSTER if k == "auto" else 2 * k
    if count < needed:
        purpose = "choose a number of clusters" if k == "auto" else f"form {k} cluster{'s' * (k > 1)}"
        have = f"{len(keys)}" + (f" in {count} event{'s' * (count > 1)}" if count < len(keys) else "")
        raise TooFew(f"Too few hits to cluster: {have}, where it takes {needed} to {purpose}.")
    # Clipping adds harmonics. A blip that just touched the threshold has no rise, length or frequency.
    unfit = {"saturated hits": keys["saturated"].to_numpy()}
    if not features.sets and "counts" in study.hits:
        unfit["hits of under three counts"] = (
            (study.hits["counts"].loc[keys.index] < _LEAST_COUNTS).fillna(False).to_numpy(bool)
        )
    unfit["the hits of the break"] = ~study.counted.loc[keys.index].to_numpy()
    fit = np.ones(len(keys), bool)
    for kind, marks in unfit.items():
        if len(np.unique(units[fit & ~marks])) >= needed:
            fit &= ~marks
        else:
            study.warnings.append(
                f"Too few hits would be left without {kind}, so the clusters were fitted on those too."
            )
    drawn = np.random.default_rng(recipe.seed).permutation(np.unique(units[fit]))[:FITTED_ROWS]
    return np.flatnonzero(fit & np.isin(units, drawn))


def at_most_of_each(groups: pd.Series, most: int) -> pd.Series:
    """A fixed random draw of so many entries with each value, sorted by their index."""
    shuffled = groups.sample(frac=1, random_state=0)
    return shuffled[shuffled.groupby(shuffled).cumcount() < most].sort_index()
