"""Give the clusters the names that the recipe asks for."""

from tincry.cluster.naming import UNKNOWN, names_by_number, names_by_rules
from tincry.errors import InputError, suggest
from tincry.features import model_columns
from tincry.workflows.gather import Study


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
    if settings.names:
        names |= names_by_number(clusters, settings)
        ways.append("the names that you gave")
    if not ways:
        return
    names = {int(number): names.get(number, UNKNOWN) for number in clusters.dropna().unique()}
    study.make_room_for("mechanism")
    hits["mechanism"] = clusters.map(names, na_action="ignore").astype("str")
    for key in {"clustering", "stored_clustering"} & study.findings.keys():
        clustering = study.findings[key]
        clustering["names"] = {number: names[number] for number in clustering["clusters"]}
        clustering["named_by"] = f"The names come from {' and '.join(ways)}."
