"""The geometry that the settings name, fitted to the sensors."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tincry.core.errors import InputError
from tincry.core.words import listed
from tincry.locate.layout import Layout, layout_of
from tincry.locate.settings import LocateSettings
from tincry.locate.travel import walls
from tincry.locate.travel.cylinder import Cylinder
from tincry.locate.travel.model import TravelModel, in_three
from tincry.locate.travel.outline import Outline
from tincry.locate.travel.part import Part
from tincry.locate.travel.speed import SpeedLaw
from tincry.locate.travel.sphere import Sphere
from tincry.locate.travel.straight import Straight
from tincry.locate.travel.vessel import Hull, Vessel
from tincry.readers.side.outlines import read_outline

_UNIT = SpeedLaw.of(1)
# A sensor may stand past a flat part's edge by this share of the part's size.
_PAST_THE_EDGE = 0.01


def geometry_of(
    channels: np.ndarray,
    xyz: np.ndarray,
    settings: LocateSettings,
    encoding: str = "auto",
    rings: Sequence[np.ndarray] = (),
) -> TravelModel:
    """At a speed of 1, so that its times are lengths. `rings` are those of the outline, if a run has stored them."""
    layout = layout_of(channels, xyz)
    if settings.outline:
        return _outline(layout, list(rings) or read_outline(settings.outline, encoding))
    return _SHAPES[settings.shape](layout.channels, xyz[np.argsort(channels)], settings)


def _straight(channels: np.ndarray, xyz: np.ndarray, settings: LocateSettings) -> TravelModel:
    return Straight(layout_of(channels, xyz), _UNIT, settings.margin)


def _on(wall: walls.Wall, channels: np.ndarray, xyz: np.ndarray) -> Layout:
    return Layout(channels, (xyz - wall.origin) @ wall.axes.T, wall.origin, wall.axes)


def _sphere(channels: np.ndarray, xyz: np.ndarray, settings: LocateSettings) -> TravelModel:
    wall = walls.fitting(walls.sphere_through(xyz, settings.radius_m), channels, "sphere")
    return _snapped(Sphere(_on(wall, channels, xyz), _UNIT, wall.radius_m))


def _cylinder(channels: np.ndarray, xyz: np.ndarray, settings: LocateSettings) -> TravelModel:
    ends = tuple(each / 1e3 for each in settings.ends_mm)
    wall = walls.fitting(walls.cylinder_through(xyz, settings.radius_m, settings.axis, ends), channels, "cylinder")
    layout, radius = _on(wall, channels, xyz), wall.radius_m
    if settings.caps != "none":
        depth = radius if settings.cap_depth_mm == "auto" else settings.cap_depth_mm / 1e3
        if depth > (1 + walls.TOLERANCE) * radius:
            raise InputError("locate.cap_depth_mm is greater than the radius. A cap is at most half a sphere.")
        hull = Hull(radius, (ends[0], ends[1]), min(depth, radius) * (settings.caps == "domed"))
        places = hull.points(*hull.places(layout.places))
        _refuse_misses(layout, places, radius)
        return Vessel.of(replace(layout, places=places), _UNIT, hull)
    reach = settings.margin * max(np.ptp(layout.places[:, 2]), np.pi * radius)
    low, high = ends or (layout.places[:, 2].min() - reach, layout.places[:, 2].max() + reach)
    model = Cylinder(layout, _UNIT, radius, (low, high), has_ends=bool(ends))
    _refuse_misses(layout, model.onto(layout.places), radius)
    return _snapped(model)


def _refuse_misses(layout: Layout, places: np.ndarray, radius_m: float) -> None:
    if (misses := np.linalg.norm(places - layout.places, axis=1)).max() > walls.TOLERANCE * radius_m:
        raise walls.off_the_wall(layout.channels, misses, radius_m, "cylinder with these ends")


def _snapped(model: TravelModel) -> TravelModel:
    return replace(model, layout=replace(model.layout, places=model.onto(model.layout.places)))


def _outline(layout: Layout, rings: list[np.ndarray]) -> TravelModel:
    xyz = layout.outward(layout.places)
    if np.ptp(xyz[:, 2]) > _PAST_THE_EDGE * layout.span_m:
        raise InputError("An outline lies in x and y, and these sensors differ in z. Give them in the part's plane.")
    part, level = Part(rings), np.array([0, 0, xyz[:, 2].mean()])
    places = part.within(xyz)
    if (off := np.linalg.norm(places - xyz[:, :2], axis=1) > _PAST_THE_EDGE * np.max(part.high - part.low)).any():
        raise InputError(
            f"Channel {listed(layout.channels[off])} lies outside the outline or in a hole. "
            "Check that both tables have the same origin and units."
        )
    model = Outline(Layout(layout.channels, in_three(places)[:, :2], level, np.eye(3)[:2]), _UNIT, part)
    if not np.isfinite(model.from_sensors[:, : len(places)]).all():
        raise InputError("The holes of the outline part the sensors from each other. Check their places and sizes.")
    return model


_SHAPES: dict[str, Callable[[np.ndarray, np.ndarray, LocateSettings], TravelModel]] = {
    "auto": _straight,
    "straight": _straight,
    "cylinder": _cylinder,
    "sphere": _sphere,
}
