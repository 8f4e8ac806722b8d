"""Give the clusters the names that the recipe asks for."""

import numpy as np
import pandas as pd

from tincry.cluster.naming import UNKNOWN, names_by_library, names_by_number, names_by_rules
from tincry.errors import InputError, suggest
from tincry.features import model_columns
from tincry.store.workspace import workspace
from tincry.workflows.model import Model, load_model, table_for
from tincry.workflows.pools import keys_of, usable_hits
from tincry.workflows.study import Study

_MATCHED_HITS = 20_000


def name_clusters(study: Study) -> None:
    settings, hits = study.recipe.naming, study.hits
    clusters, column = hits["cluster"], settings.rule_column
    names: dict[int, str] = {}
    ways = []
    if settings.rules:
        if column not in hits:
            raise InputError(f"naming.rule_column: these hits have no {column!r}. {suggest(column, hits)}")
        names |= names_by_rules(clusters, model_columns(hits, [column])[column], settings)
        ways.append(f"the recipe's rules on the median of {column}")
    if settings.library:
        library = _open_library(study, settings.library)
        names |= names_by_library(*_library_matches(study, library))
        ways.append(f"a library that holds for {library.about['specimen']} with {library.about['sensors']}")
    if settings.names:
        names |= names_by_number(clusters, settings)
        ways.append("the names that you gave")
    if not ways:
        return
    names = {int(number): names.get(number, UNKNOWN) for number in clusters.dropna().unique()}
    study.make_room_for("mechanism")
    hits["mechanism"] = clusters.map(names, na_action="ignore").astype("str")
    clustering = study.findings["clustering"]
    clustering["names"] = {number: names[number] for number in clustering["clusters"]}
    clustering["named_by"] = f"The names come from {' and '.join(ways)}."


def _open_library(study: Study, path: str) -> Model:
    """A library is a model of labelled reference signals that says what it was recorded on."""
    library = load_model(path)
    for key, here in study.recipe.setup:
        if not (there := library.about[key]):
            raise InputError(
                f"{path} does not record its {key}, and a library holds only for its own. Train it with "
                '--set setup.specimen="..." --set setup.sensors="...".'
            )
        if here and here.casefold().split() != there.casefold().split():
            study.warnings.append(
                f"The library was recorded with other {key} ({there}, not {here}), so its names may not hold."
            )
    return library


def _library_matches(study: Study, library: Model) -> tuple[pd.Series, pd.Series]:
    hit_ids = usable_hits(study, library.recipe.features)[0]
    hit_ids = hit_ids[:: len(hit_ids) // _MATCHED_HITS + 1]
    if hit_ids.empty:
        raise InputError(f"The library rests on {library.about['features']}, which these hits lack.")
    with workspace(None) as study.workspace:
        shares, unfamiliar = library.assess(table_for(library, study, hit_ids), keys_of(study, hit_ids))
    labels = pd.Series(np.array(library.about["classes"])[shares.argmax(axis=1)], hit_ids)
    return study.hits["cluster"].loc[hit_ids], labels.mask(unfamiliar)
