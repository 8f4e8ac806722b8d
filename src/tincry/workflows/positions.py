"""Learning where a source was from its signals: close or far, or its zone and coordinates."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from tincry.errors import InputError
from tincry.locate.bands import place_by_bands
from tincry.locate.events import LOCATED
from tincry.readers.sensors import XYZ
from tincry.workflows.gather import group_events
from tincry.workflows.labels import set_labels
from tincry.workflows.location import errors_against, set_places
from tincry.workflows.sensors import Sensors, known_positions, sensors_of
from tincry.workflows.study import Study

_BANDS = 8
_HELD_BY_ERROR = 0.9
_SLOW_M_PER_S = 1500


def label_by_distance(study: Study) -> dict[str, Any]:
    """Label each hit of a listed event by its distance, and give it a `position` to be held out by.

    Returns what a model needs to turn bands of distance back into places.
    """
    settings = study.recipe.locate
    if not settings.sensors:
        raise InputError("Learning from --positions needs the sensors' positions too. Add --sensors.")
    sensors = sensors_of(study)
    group_events(study, sensors.layout.span_m / _SLOW_M_PER_S)
    hits = study.hits
    xyz = known_positions(study).reindex(hits["event_id"].to_numpy(float, na_value=np.nan)).set_axis(hits.index)
    distances = pd.Series(sensors.distances(hits["channel"], xyz), hits.index).dropna().round(9)
    study.make_room_for("position")
    places = (xyz.loc[distances.index, np.ptp(xyz.dropna(), axis=0) > 0] * 1e3).map("{:.4g}".format)
    hits["position"] = pd.Series(["(" + ", ".join(row) + ") mm" for row in places.to_numpy()], distances.index, "str")
    if settings.task == "close-far":
        limit = study.auto["locate.close_m"] = distances.median() if settings.close_m == "auto" else settings.close_m
        set_labels(study, pd.Series(np.where(distances < limit, "close", "far"), distances.index, "str"))
        return {}
    edges = np.unique(np.round(np.quantile(distances, np.linspace(0, 1, _BANDS + 1)), 3))
    names = np.array([f"{low * 1e3:.0f} to {high * 1e3:.0f} mm" for low, high in pairwise(edges)])
    labels = pd.Series(names[np.searchsorted(edges[1:-1], distances, "right")], distances.index, "str")
    set_labels(study, labels)
    table = sensors.table.reset_index().astype(object).where(lambda cells: cells.notna(), None)
    return {"band_centres_m": distances.groupby(labels).median().to_dict(), "sensor_table": table.to_dict("list")}


def regroup_as_trained(study: Study, about: dict[str, Any]) -> Sensors:
    sensors = sensors_of(study, pd.DataFrame(about["sensor_table"]).astype(dict.fromkeys(XYZ, float)))
    group_events(study, sensors.layout.span_m / _SLOW_M_PER_S)
    return sensors


def place_events(
    study: Study,
    sensors: Sensors,
    about: dict[str, Any],
    hit_ids: pd.Index,
    probabilities: np.ndarray,
    is_training: bool = False,
) -> None:
    """Place the events from their hits' probabilities of the classes, and score that where positions are known.

    In training the probabilities are held-out ones, and `about` gains the scale at which their errors were truthful.
    """
    layout, hits = sensors.layout, study.hits.loc[hit_ids].reindex(columns=["event_id", "channel"])
    usable = hits["event_id"].notna() & hits["channel"].isin(layout.channels)
    usable = (
        (usable & (usable.groupby(hits["event_id"]).transform("sum") > layout.dimensions)).fillna(False).to_numpy(bool)
    )
    table = pd.DataFrame(columns=["location", *XYZ, "error_m", "zone"])
    if usable.any():
        centres = np.array([about["band_centres_m"][name] for name in about["classes"]])
        events, event_ids = pd.factorize(hits["event_id"][usable].astype("int64"))
        places = np.searchsorted(layout.channels, hits["channel"][usable])
        xyz, radii = place_by_bands(
            probabilities[usable][:, centres.argsort()], np.sort(centres), events, places, layout
        )
        table = pd.DataFrame(xyz, event_ids, XYZ).assign(error_m=radii, zone=_nearest(sensors, xyz), location=LOCATED)
        if is_training:
            misses = np.linalg.norm(known_positions(study).reindex(event_ids) - table[XYZ], axis=1)
            about["error_scale"] = float(np.nanquantile(misses / radii.clip(1e-9), _HELD_BY_ERROR, method="higher"))
        table["error_m"] *= about.get("error_scale", 1)
    set_places(study, sensors, table)
    found: dict[str, Any] = {"kind": layout.kind, "learned": True, "events": {LOCATED: len(table)}}
    if study.recipe.locate.positions and len(table):
        known = known_positions(study)
        both = known.index.intersection(table.index)
        found |= errors_against(study, known, table)
        found["zone_accuracy"] = np.mean(_nearest(sensors, known.loc[both].to_numpy()) == table["zone"].loc[both])
    study.findings["location"] = found


def _nearest(sensors: Sensors, xyz: np.ndarray) -> np.ndarray:
    layout = sensors.layout
    return layout.channels[np.linalg.norm(layout.inward(xyz)[:, None] - layout.places, axis=2).argmin(axis=1)]
