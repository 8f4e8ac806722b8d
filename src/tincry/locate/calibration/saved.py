"""A calibration as plain data in a run's summary, and its use on a later test."""

import json
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from tincry.core.columns import XYZ
from tincry.core.errors import InputError
from tincry.core.location_summary import CalibratedSensor, CalibrationEntry, DelayMapEntry, DriftEntry, LocationEntry
from tincry.core.summary import SourceEntry, Summary
from tincry.core.words import listed
from tincry.locate.calibration.fitting import adjusted
from tincry.locate.sensors import Sensors
from tincry.locate.travel.delay_map import DelayMap, Field
from tincry.locate.travel.delayed import Delayed, Drift
from tincry.locate.travel.model import TravelModel
from tincry.locate.travel.speed import SpeedLaw

FORMAT_VERSION = 1
# Two tables of one set-up may be rounded differently.
_SAME_M = 2e-4


def entry_of(model: Delayed, sensors: Sensors) -> CalibrationEntry:
    """All that `model_of` needs."""
    geometry, layout = sensors.geometry, sensors.layout
    delays = model.delays_s
    shifts, xyz = (model.layout.places - layout.places) @ layout.axes, sensors.table.loc[layout.channels, XYZ]
    entry = CalibrationEntry(
        format_version=FORMAT_VERSION,
        shape=_shape_of(geometry),
        metric=model.law.metric.tolist(),
        lobes=model.law.lobes.tolist(),
        least_error_s=model.least_error_s,
        sensors=[
            CalibratedSensor(channel=int(channel), place_m=place.tolist(), shift_m=shift.tolist(), delay_s=float(delay))
            for channel, place, shift, delay in zip(layout.channels, xyz.to_numpy(float), shifts, delays, strict=True)
        ],
    )
    if drift := model.drift:
        entry["drift"] = DriftEntry(
            positions_m=geometry.outward(drift.points).tolist(), errors_s=drift.errors_s.tolist()
        )
    if isinstance(model, DelayMap):
        field = model.field
        entry["map"] = DelayMapEntry(
            positions_m=geometry.outward(field.points).tolist(),
            weights_s=field.weights_s.tolist(),
            length_m=field.length_m,
            noise=field.noise,
            variances=field.variances.tolist(),
        )
    return entry


def _shape_of(geometry: TravelModel) -> dict[str, list[float]]:
    """The numbers by which two geometries with the same sensors can differ."""
    outline = np.concatenate([np.empty((0, 2)), *geometry.rings])
    numbers = {"axes": geometry.layout.axes, "outline_m": np.sort(outline, axis=0), **geometry.wall}
    return {name: np.ravel(np.asarray(each, float)).tolist() for name, each in numbers.items()}


def calibrations_in(found: LocationEntry) -> list[CalibrationEntry]:
    """One for each layout that has one."""
    parts = [found, *(each["location"] for each in found.get("layouts", []))]
    return [each["calibration"] for each in parts if "calibration" in each]


def read_calibration(run: str, sensors: Sensors) -> tuple[CalibrationEntry, Delayed]:
    """Of a run with several layouts, the one that has these sensors."""
    try:
        entries = calibrations_in(_summary_of(run).get("location", {}))
    except (OSError, ValueError, AttributeError, KeyError, TypeError):
        raise InputError(f"{run} is not a tincry run. Give --calibration the folder of the calibration.") from None
    if not entries:
        raise InputError(f"The run {run} holds no calibration. Make one with --sensors and --positions.")
    try:
        if any(each["format_version"] > FORMAT_VERSION for each in entries):
            raise InputError(f"The calibration in {run} was written by a newer tincry. Upgrade tincry to use it.")
        for entry in entries:
            if not (difference := _difference(entry, sensors)):
                return entry, model_of(entry, sensors.geometry)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, IndexError):
        raise InputError(f"The calibration in {run} is damaged. Analyse its breaks again.") from None
    raise InputError(f"The calibration in {run} is not of these sensors: {difference}")


def made_on(run: str, sources: list[SourceEntry]) -> list[str]:
    """Those of these recordings that were among the inputs of that run."""
    theirs = {file["sha256"] for each in _summary_of(run).get("sources", []) for file in each["files"]}
    return [each["name"] for each in sources if any(file["sha256"] in theirs for file in each["files"])]


def _summary_of(run: str) -> Summary:
    path = Path(run)
    return cast(Summary, json.loads((path if path.is_file() else path / "summary.json").read_bytes()))


def _difference(entry: CalibrationEntry, sensors: Sensors) -> str:
    there, here = {each["channel"]: each["place_m"] for each in entry["sensors"]}, sensors.layout.channels.tolist()
    if list(there) != here:
        return f"it has channels {listed(there, 16)}, and this test has {listed(here, 16)}. Calibrate anew."
    gaps = np.linalg.norm(sensors.table.loc[here, XYZ].to_numpy(float) - np.array(list(there.values())), axis=1)
    if moved := [channel for channel, gap in zip(here, gaps, strict=True) if gap > _SAME_M]:
        if swapped := [each["channel"] for each in entry["sensors"] if "place_of" in each]:
            return (
                f"it found channels {listed(swapped)} swapped. If the cables are still so, put that right in the "
                "sensor file. If you have changed them, calibrate anew."
            )
        return f"channel {listed(moved)} stood elsewhere, by up to {gaps.max() * 1e3:,.1f} mm. Calibrate anew."
    shape, saved = _shape_of(sensors.geometry), entry["shape"]
    if {name: len(each) for name, each in shape.items()} != {
        name: len(each) for name, each in saved.items()
    } or not all(np.allclose(each, saved[name], atol=5 * _SAME_M) for name, each in shape.items()):
        return "its shape or outline differs. Give this test the settings in [locate] of that run's recipe.toml."
    return ""


def model_of(entry: CalibrationEntry, geometry: TravelModel) -> Delayed:
    law = SpeedLaw(np.array(entry["metric"], float).reshape(3, 3), np.array(entry["lobes"], float).reshape(2))
    delays = np.array([each["delay_s"] for each in entry["sensors"]], float)
    shifts = np.array([each["shift_m"] for each in entry["sensors"]], float) @ geometry.layout.axes.T
    model = adjusted(geometry, law, delays, shifts)
    if drift := entry.get("drift"):
        points = geometry.inward(np.array(drift["positions_m"], float))
        model = replace(model, drift=Drift(points, np.array(drift["errors_s"], float).reshape(len(points))))
    if not (saved := entry.get("map")):
        return replace(model, least_error_s=entry["least_error_s"])
    points = geometry.inward(np.array(saved["positions_m"], float))
    weights = np.array(saved["weights_s"], float).reshape(len(points), len(delays))
    variances = np.array(saved["variances"], float).reshape(len(points))
    field = Field(points, weights, float(saved["length_m"]), float(saved["noise"]), variances)
    return DelayMap(model.layout, law, model.base, geometry, delays, field)
