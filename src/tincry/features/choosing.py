"""Which features these hits allow. Those of waveforms and those that an instrument stored do not compare."""

import numpy as np
import pandas as pd

from tincry.core.columns import LeftOut, floats, rows_by_source
from tincry.core.errors import InputError, TooFew
from tincry.core.rows import at, ids_where, marks_of
from tincry.core.settings import name_of_choice
from tincry.core.words import listed
from tincry.features.automatic import usual_sets
from tincry.features.extraction import Features, features_of, keys_of
from tincry.features.settings import FeatureSettings
from tincry.hits.table import Hits
from tincry.hits.waveform_columns import hit_columns
from tincry.prepare.space import event_numbers


def best_features(hits: Hits) -> Features:
    """The recipe's, unless most hits have no waveform: then all get their stored features."""
    wanted = hits.recipe.features
    hits, able, lacking = usable_hits(hits, wanted)
    everything = able.union(lacking) if len(able) else lacking
    if hits.all.empty:
        raise TooFew("There are no hits, so there is nothing to cluster.")
    if everything.empty:
        raise TooFew(f"No hit is left to cluster ({', '.join(hits.all['left_out'].unique())}).")
    if (
        lacking.empty
        or (len(able) and wanted.own_functions)
        or (_are_enough(hits, able) and (wanted.sets != "auto" or _most_have_waveforms(hits, able, everything)))
    ):
        return features_of(hits, able, wanted)
    stored = stored_features(hits, everything)
    if len(able) and not (stored and _are_enough(hits, everything)):
        return features_of(hits, able, wanted)
    if not stored:
        raise TooFew(NOTHING_STORED)
    if len(able):
        hits = hits.warned(
            f"Only {len(able):,} of {len(everything):,} hits have a waveform, so all were clustered by their stored "
            'features. To cluster those alone, by their waveforms, add --filter "record_length_s > 0".'
        )
    return features_of(with_fallback_noted(hits, stored), everything, stored)


def with_fallback_noted(hits: Hits, stored: FeatureSettings) -> Hits:
    """Say which features were asked for by name, and are not among the `stored` ones."""
    wanted = hits.recipe.features
    named = [*(() if wanted.sets == "auto" else wanted.sets), *wanted.columns]
    if not wanted.sets or not (unused := listed(repr(each) for each in named if each not in stored.columns)):
        return hits
    advice = " To use columns of your choice, set features.sets = []." if wanted.columns else ""
    return hits.warned(f"For lack of waveforms, the stored features were used, and not {unused}.{advice}")


NOTHING_STORED = "These hits have neither waveforms nor stored features to group them by."


def _are_enough(hits: Hits, hit_ids: pd.Index) -> bool:
    events = event_numbers(keys_of(hits, hit_ids), hits.recipe.prepare.join_sensors)
    return events.max(initial=-1) + 1 >= hits.recipe.cluster.least_events


def _most_have_waveforms(hits: Hits, able: pd.Index, everything: pd.Index) -> bool:
    """A recording has them if half of its events do. In a tie between recordings the events count."""
    keys = keys_of(hits, everything).assign(able=everything.isin(able))
    events = keys.groupby(event_numbers(keys)).agg({"source": "first", "able": "any"})
    share = (events.groupby("source", observed=True)["able"].mean() >= 0.5).mean()
    return bool(share > 0.5 or (share == 0.5 and events["able"].mean() >= 0.5))


def usable_hits(hits: Hits, features: FeatureSettings) -> tuple[Hits, pd.Index, pd.Index]:
    """With the silent ones left out: those that have these features, and those that lack the waveform for them."""
    table, able = hits.all, hits.has_waveform
    if features.sets:
        hits = hits.leaving_out(table.index[able & np.isnan(floats(table, "rms_v"))], LeftOut.SILENT)
    else:
        # A hit table serves if it has most of the columns. A name that no one knows is reported later.
        present = [name for name in features.columns if name in table]
        known = sum((table[name].notna().to_numpy() for name in present), np.zeros(len(table), np.int16))
        able = able | (2 * known > len(features.columns))
        able |= not set(features.columns) <= {*table, *hit_columns(hits.recipe.measure)}
    is_open = hits.all["left_out"].isna().to_numpy()
    return hits, ids_where(table.index, is_open & able), ids_where(table.index, is_open & ~able)


def stored_features(hits: Hits, hit_ids: pd.Index) -> FeatureSettings | None:
    """The stored columns that every source of these hits has, so that no source stands out by a gap."""
    for function in hits.recipe.features.own_functions:
        raise InputError(f"Your function {name_of_choice(function)} needs waveforms, and these hits have none.")
    names = [name for name in hits.recipe.features.stored_columns if name in hits.all]
    is_wanted, sources = marks_of(hits.all.index, hit_ids), rows_by_source(hits.all).values()
    wanted = [rows for each in sources if len(rows := at(each, at(is_wanted, each)))]
    known = {name: hits.all[name].notna().to_numpy() for name in names}
    shared = tuple(name for name in names if all(at(known[name], rows).any() for rows in wanted))
    return FeatureSettings(sets=(), columns=shared) if shared else None


def features_to_compare(hits: Hits, supervised: bool) -> tuple[Hits, dict[str, FeatureSettings], pd.Index]:
    """Those of `[compare]`, as far as these hits allow, and the hits that have them all."""
    base = hits.recipe.features
    if base.sets == "auto":
        base = base.model_copy(update={"sets": usual_sets(hits.segments is not None, supervised)})
    choices = hits.recipe.compare.feature_choices(base)
    for name in [name for name in choices if choices[name].sets and not len(hits.all_waveforms)]:
        hits = hits.warned(f"The features {name!r} need waveforms, and were not tried.")
        del choices[name]
    if not choices or hits.all.empty:
        raise TooFew("These hits have none of the features." if len(hits.all) else "There are no hits.")
    for features in choices.values():
        hits, hit_ids, lacking = usable_hits(hits, features)
        hits = hits.leaving_out(lacking, LeftOut.NO_FEATURES)
    if hit_ids.empty:
        raise TooFew("No hit is left.")
    return hits, choices, hit_ids
