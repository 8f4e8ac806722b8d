"""What a layout would make of a test's events, before the run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from tincry.app.places.tables import in_mm, rows_of
from tincry.core.columns import XYZ
from tincry.core.errors import InputError
from tincry.core.location_summary import LocationEntry
from tincry.core.words import listed, sentence_case
from tincry.hits.table import Hits
from tincry.locate.location import in_one_layout
from tincry.locate.sampling import sample_of
from tincry.locate.several_layouts import of_sources
from tincry.readers.side.sensors import read_sensors
from tincry.recipes.recipe import Recipe
from tincry.report.sentences.calibration import model_name
from tincry.report.sentences.location import about_the_times, doubts_of, placed_sentence

_SAMPLED_HITS = 3000


def tried(hits: Hits, recipe: Recipe, sources: Sequence[str]) -> dict[str, Any]:
    """`hits` are those of all recordings. The `recipe` names the sensors of these `sources`."""
    hits = replace(hits, recipe=recipe, warnings=(), sensor_files={})
    if len(hits.all) and not hits.all["source"][hits.all["selected"]].isin(sources).all():
        hits = of_sources(hits, sources)
    if hits.all.empty or (selected := hits.all[hits.all["selected"]]).empty:
        raise InputError("These recordings have no hits to locate. Check the threshold and the filter.")
    placed = read_sensors(recipe.locate.sensors, recipe.read.encoding)[0]
    if missing := sorted(set(selected["channel"]) - set(placed["channel"])):
        raise InputError(
            f"There is no place yet for channel {listed(missing, 16)}. Each channel with hits needs one, unless it is "
            f"a guard. To leave one out, write channel != {missing[0]} under select.filter."
        )
    location = in_one_layout(sample := sample_of(hits, _SAMPLED_HITS))[0]
    found, tables = location.summary, location.findings.tables
    placed = location.events[location.events["location"] == "located"]
    events = placed.reindex(columns=[*XYZ, "error_m"]).astype(float)
    known = tables.get("known_positions", pd.DataFrame())
    return {
        "found": {name: each for name, each in found.items() if name != "calibration"},
        "sentences": [placed_sentence(found, events["error_m"].median()), *about_the_times(found)],
        "doubts": list(dict.fromkeys([*doubts_of(found), *location.hits.warnings])),
        "sampled_share": sample.all["selected"].sum() / len(selected),
        "events": rows_of(events),
        "known": rows_of(known),
        "trials": _trials(found),
        "errors": error_map(tables["expected_errors"]) if "expected_errors" in tables else None,
    }


def _trials(found: LocationEntry) -> list[Any]:
    if not (calibration := found.get("calibration")):
        return []
    table = pd.DataFrame(calibration["trials"])
    names = [sentence_case(model_name(each, found["speed_from"])) for each in table["model"]]
    return rows_of(table.assign(name=names, is_used=table["model"] == calibration["model"]))


def error_map(expected: pd.DataFrame) -> dict[str, Any]:
    """By columns, as it has thousands of rows. An error is missing where a source would get no place."""
    return {str(name): each.round(2).to_numpy() for name, each in in_mm(expected[[*XYZ, "error_m"]]).items()}
