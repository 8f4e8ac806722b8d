"""A library: a model of labelled reference signals, which says what it was recorded on and names clusters."""

import pandas as pd

from tincry.cluster.naming import Names
from tincry.core.errors import InputError
from tincry.features.choosing import usable_hits
from tincry.features.extraction import keys_of
from tincry.hits.table import Hits
from tincry.model.applying import features_for
from tincry.model.model import Model

_MATCHED_HITS = 20_000
# A cluster takes a library's label if this share of its hits are familiar to the library and have that label.
_LEAST_SHARE = 0.6


def names_by_library(hits: Hits, library: Model) -> tuple[Hits, Names]:
    specimen, sensors, setup = library.about["specimen"], library.about["sensors"], hits.recipe.setup
    for key, there, here in (("specimen", specimen, setup.specimen), ("sensors", sensors, setup.sensors)):
        if not there:
            raise InputError(
                f"{hits.recipe.naming.library} does not record its {key}, and a library holds only for its own. Train "
                'it with --set setup.specimen="..." --set setup.sensors="...".'
            )
        if here and here.casefold().split() != there.casefold().split():
            hits = hits.warned(
                f"The library was recorded with other {key} ({there}, not {here}), so its names may not hold."
            )
    hit_ids = usable_hits(hits, library.settings.features)[1]
    if (hit_ids := hit_ids[:: len(hit_ids) // _MATCHED_HITS + 1]).empty:
        raise InputError(f"The library rests on {library.about['features']}, which these hits lack.")
    with features_for(library, hits, hit_ids) as (hits, table):
        shares, unfamiliar = library.assess(table, keys_of(hits, hit_ids))
    matches = pd.Series(library.classes[shares.argmax(axis=1)], hit_ids).mask(unfamiliar)
    found = matches.groupby(hits.all["cluster"].loc[hit_ids]).value_counts(normalize=True, dropna=False)
    names = {number: name for number, name in found.index[found >= _LEAST_SHARE] if pd.notna(name)}
    return hits, Names(names, f"a library that holds for {specimen} with {sensors}")
