"""Places learnt from the signals: a classifier says how far each hit came, and the rings of an event meet."""

from itertools import pairwise, product

import numpy as np
import pandas as pd
from scipy.special import softmax

from tincry.core.columns import XYZ
from tincry.core.errors import InputError
from tincry.core.location_summary import LocationEntry
from tincry.core.results import plain
from tincry.core.summary import ModelEntry
from tincry.hits.measuring import numbers
from tincry.hits.table import Hits
from tincry.locate.layout import Layout
from tincry.locate.location import Location, with_places
from tincry.locate.placing import LOCATED
from tincry.locate.sensors import Sensors, known_positions, sensors_of

_NODES = {1: 200, 2: 60, 3: 20}
_MARGIN = 0.15
# The hits of one event err together, so all of them count as no more than this many.
_INDEPENDENT_HITS = 3
_BANDS, _HELD_BY_ERROR, _SLOW_M_PER_S = 8, 0.9, 1500


def place_by_bands(
    likelihoods: np.ndarray, centres_m: np.ndarray, events: np.ndarray, sensors: np.ndarray, layout: Layout
) -> tuple[np.ndarray, np.ndarray]:
    """Each event's mean position under the product of its hits' rings, and the radius that holds 90% of that.

    `likelihoods` are hits x bands of distance, whose middles are `centres_m`. `events` count from 0.
    """
    low, high = layout.bounds(_MARGIN)
    axes = np.linspace(low, high, _NODES[layout.dimensions]).T
    nodes = np.array(list(product(*axes)))
    distances = np.linalg.norm(nodes - layout.places[:, None], axis=2)
    order = np.argsort(events, kind="stable")
    places, radii = [], []
    for hits in np.split(order, np.flatnonzero(np.diff(events[order])) + 1):
        rings = [np.interp(distances[sensors[hit]], centres_m, np.log(likelihoods[hit] + 1e-3)) for hit in hits]
        weights = softmax(np.sum(rings, axis=0) * min(1, _INDEPENDENT_HITS / len(hits)))
        places.append(weights @ nodes)
        radii.append(
            np.quantile(np.linalg.norm(nodes - places[-1], axis=1), 0.9, weights=weights, method="inverted_cdf")
        )
    return layout.outward(np.array(places)), np.array(radii)


def with_distance_labels(hits: Hits) -> tuple[Hits, ModelEntry]:
    """Label each hit of a listed event by its distance, and give it a `position` to be held out by.

    Returns what a model needs to turn bands of distance back into places.
    """
    settings = hits.recipe.locate
    if not (settings.sensors or hits.sensor_files):
        raise InputError("Learning from --positions needs the sensors' positions too. Add --sensors.")
    hits, sensors = grouped_for_bands(hits)
    hits, known = known_positions(hits)
    xyz = known.reindex(numbers(hits.all["event_id"])).set_axis(hits.all.index)
    distances = pd.Series(sensors.distances(hits.all["channel"], xyz), hits.all.index).dropna().round(9)
    places = (xyz.loc[distances.index, np.ptp(xyz.dropna(), axis=0) > 0] * 1e3).map("{:.4g}".format).to_numpy()
    hits = hits.with_results(position=pd.Series([f"({', '.join(row)}) mm" for row in places], distances.index, "str"))
    hits = hits.finding({}, sensors=sensors.table.reset_index())
    if settings.task == "close-far":
        limit = distances.median() if settings.close_m == "auto" else settings.close_m
        labels = pd.Series(np.where(distances < limit, "close", "far"), distances.index, "str")
        return hits.with_results(label=labels).deciding({"locate.close_m": limit}), {}
    edges = np.unique(np.round(np.quantile(distances, np.linspace(0, 1, _BANDS + 1)), 3))
    names = np.array([f"{low * 1e3:.0f} to {high * 1e3:.0f} mm" for low, high in pairwise(edges)])
    labels = pd.Series(names[np.searchsorted(edges[1:-1], distances, "right")], distances.index, "str")
    centres, table = (
        plain(distances.groupby(labels).median().to_dict()),
        plain(sensors.table.reset_index().to_dict("list")),
    )
    return hits.with_results(label=labels), {"band_centres_m": centres, "sensor_table": table}


def grouped_for_bands(hits: Hits, about: ModelEntry | None = None) -> tuple[Hits, Sensors]:
    """The recipe's sensors, or else the model's, and events as wide as they need."""
    settings = hits.recipe.locate
    if (settings.is_on_a_wall or settings.outline) and (about or settings.task == "coordinates"):
        raise InputError(
            "Places are learnt from signals for straight paths only. Leave out the shape or the outline, or place the "
            "events by their arrival times with tincry analyze."
        )
    sensors = sensors_of(hits, pd.DataFrame(about["sensor_table"]).astype(dict.fromkeys(XYZ, float)) if about else None)
    return hits.regrouped(sensors.layout.span_m / _SLOW_M_PER_S), sensors


def placed_by_signals(
    hits: Hits, about: ModelEntry, probabilities: pd.DataFrame, is_held_out: bool = False
) -> tuple[Location, float]:
    """Place the events from their hits' probabilities of the classes, and score that where positions are known.

    Returns the scale of `error_m` too. Probabilities that are `is_held_out` set it, so that their errors are truthful.
    """
    hits, sensors = grouped_for_bands(hits, about)
    if path := hits.recipe.locate.onsets:
        hits = hits.warned(f"The onsets in {path} are not used, as this model places events by their signals.")
    layout, scale = sensors.layout, about.get("error_scale", 1)
    own = hits.all.loc[probabilities.index].reindex(columns=["event_id", "channel"])
    heard = own["event_id"].notna() & own["channel"].isin(layout.channels)
    usable = (
        (heard & (heard.groupby(own["event_id"]).transform("sum") > layout.dimensions)).fillna(False).to_numpy(bool)
    )
    table, known = pd.DataFrame(columns=["location", *XYZ, "error_m", "zone"]), None
    found = LocationEntry(kind=layout.kind, learned=True)
    if usable.any():
        centres = np.array([about["band_centres_m"][name] for name in about["classes"]])
        events, event_ids = pd.factorize(own["event_id"][usable].astype("int64"))
        likelihoods, places = (
            probabilities.to_numpy()[usable][:, centres.argsort()],
            np.searchsorted(layout.channels, own["channel"][usable]),
        )
        xyz, radii = place_by_bands(likelihoods, np.sort(centres), events, places, layout)
        table = pd.DataFrame(xyz, event_ids, XYZ).assign(zone=_nearest(layout, xyz), location=LOCATED)
        if hits.recipe.locate.positions:
            hits, known = known_positions(hits)
            both = known.index.intersection(table.index)
            found["zone_accuracy"] = np.mean(_nearest(layout, known.loc[both].to_numpy()) == table["zone"].loc[both])
        if is_held_out and known is not None:
            misses = np.linalg.norm(known.reindex(event_ids) - table[XYZ], axis=1)
            scale = float(np.nanquantile(misses / radii.clip(1e-9), _HELD_BY_ERROR, method="higher"))
        table["error_m"] = radii * scale
    return with_places(hits, sensors, table, found | {"events": {LOCATED: len(table)}}, known), scale


def _nearest(layout: Layout, xyz: np.ndarray) -> np.ndarray:
    return layout.channels[np.linalg.norm(layout.inward(xyz)[:, None] - layout.places, axis=2).argmin(axis=1)]
