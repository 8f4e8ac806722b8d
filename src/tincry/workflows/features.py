"""The features that a model sees."""

import numpy as np
import pandas as pd

from tincry.errors import InputError, suggest
from tincry.features import FeatureSettings, compute_sets, hit_columns, model_columns, resolved
from tincry.features.images import Images, compute_images
from tincry.workflows.study import Study


def features_of(study: Study, hit_ids: pd.Index, settings: FeatureSettings) -> pd.DataFrame | Images:
    """The table that a model sees for these hits, which must have waveforms if the `settled` settings name a set."""
    if not (settings.sets or settings.columns):
        raise InputError("The recipe names no features. Fill in features.sets or features.columns.")
    for name in settings.columns:
        if name not in study.hits:
            raise InputError(f"features.columns: these hits have no {name!r}. {suggest(name, study.hits)}")
        if not pd.api.types.is_numeric_dtype(study.hits[name]):
            raise InputError(f"features.columns: {name!r} holds text, and a feature must be a number.")
    columns = model_columns(study.hits, list(settings.columns)).loc[hit_ids].replace([np.inf, -np.inf], np.nan)
    if not settings.sets:
        return columns
    onsets = study.hits.get("onset_s", pd.Series(0.0, study.hits.index))
    if settings.sets == ("images",):
        if study.workspace is None:
            raise InputError("Images serve only the CNN. Use this recipe with `tincry train`.")
        return compute_images(study.waveforms.select(hit_ids), onsets, settings, study.workspace / "images", study.jobs)
    table = compute_sets(study.waveforms.select(hit_ids), onsets, settings, study.jobs)
    if table.columns.empty:
        raise InputError(f"features.window_s = {settings.window_s} holds too few samples. Lengthen it, or use auto.")
    return pd.concat([table, columns], axis=1) if settings.columns else table


def settled(study: Study, hit_ids: pd.Index, settings: FeatureSettings) -> FeatureSettings:
    """The settings with `auto` worked out for these hits, and without standard columns that they lack."""
    # Not every instrument stores every feature, and a partial power above half the rate does not exist.
    absent = [name for name in hit_columns(study.recipe.measure) if name in settings.columns and name not in study.hits]
    if absent:
        study.warnings.append(f"These hits have no {', '.join(absent)}, so the other features were used alone.")
        settings = settings.model_copy(
            update={"columns": tuple(each for each in settings.columns if each not in absent)}
        )
    if not settings.sets:
        return settings
    name = "centroid_frequency_hz"
    centroid = model_columns(study.hits, [name])[name].loc[hit_ids].dropna() if name in study.hits else []
    rate = study.waveforms.index["rate_hz"].loc[hit_ids].min()
    found = resolved(
        settings,
        float(np.median(centroid)) if len(centroid) else 0,
        rate,
        "segments" in study.findings,
        study.supervised,
        study.hits["record_length_s"].loc[hit_ids].median(),
    )
    study.auto |= {f"features.{key}": value for key, value in found if value != getattr(settings, key)}
    return found
