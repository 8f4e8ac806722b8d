"""Where the sensors are, and where breaks were made."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from tincry.core.columns import XYZ
from tincry.core.errors import InputError
from tincry.readers.format import faults_of
from tincry.readers.side.tables import raw_table, read_side_table
from tincry.readers.tables.files import headings_of
from tincry.readers.tables.headings import METRES, SECONDS, Column, headings_for, units_of
from tincry.readers.tables.raw_tables import name_rows

_COORDINATES = [Column("x_m", METRES, required=True), Column("y_m", METRES), Column("z_m", METRES)]
# The sign ° is no word, so an angle without a unit is in degrees.
_RADIANS = units_of({"rad radian radians": "1", "- deg degree degrees grad": str(np.pi / 180)})
_ROUND = [
    Column("angle_rad", _RADIANS, also=("theta", "phi", "longitude", "azimuth")),
    Column("latitude_rad", _RADIANS),
    Column("radius_m", METRES, also=("r",)),
    Column("diameter_m", METRES),
]
_SENSORS = [
    Column("channel", whole=True, required=True, also=("ch", "chan", "sensor")),
    *_COORDINATES,
    Column("guard", also=("role",)),
]
_POSITIONS = [Column("source", also=("file",)), Column("time_s", SECONDS, required=True), *_COORDINATES]
_YES, _NO = {"guard", "yes", "y", "true", "1", "x"}, {"normal", "sensor", "no", "n", "false", "0", ""}
# A .vaex is a few hundred kilobytes at most.
_LARGEST_SETUP = 20_000_000


def read_sensors(path: str | Path, encoding: str = "auto") -> tuple[pd.DataFrame, float | None]:
    """`channel`, `x_m`, `y_m`, `z_m` and `guard`; and the wave speed, if the file states one."""
    path, speed = Path(path), None
    if path.suffix.lower() == ".vaex":
        table, speed = _from_vaex(path)
    else:
        table = _read_places(path, _SENSORS, encoding)
    words = table.get("guard", pd.Series("", table.index)).fillna("").astype("str").str.strip().str.lower()
    if (odd := ~words.isin(_YES | _NO)).any():
        raise InputError(
            f"{path}, {name_rows(table.index[odd])}: write yes or no under guard, not {words[odd].iloc[0]!r}."
        )
    table["guard"] = words.isin(_YES)
    if (twice := table["channel"].duplicated() | table["channel"].isna()).any():
        raise InputError(
            f"{path}, {name_rows(table.index[twice])}: the channel is blank or stands twice. List each once."
        )
    return _with_xyz(table, ~table["guard"], path).astype({"channel": "int64"})[["channel", *XYZ, "guard"]], speed


def read_positions(path: str | Path, encoding: str = "auto") -> pd.DataFrame:
    """`time_s`, `x_m`, `y_m`, `z_m`, and `source` if the table has it."""
    table = _read_places(path, _POSITIONS, encoding)
    return _with_xyz(table, pd.Series(True, table.index), path, "time_s")


def _read_places(path: str | Path, wanted: Sequence[Column], encoding: str) -> pd.DataFrame:
    """On a wall, an angle and a radius may stand for the two coordinates across its axis, which is z or else x."""
    raw = raw_table(path, [*(replace(each, required=False) for each in wanted), *_ROUND], encoding)
    named = {each.name for each in (*_COORDINATES, *_ROUND) if headings_for(each, raw.headings)}
    if "y_m" in named or "angle_rad" not in named or named.isdisjoint({"radius_m", "diameter_m"}):
        return read_side_table(path, wanted, others=False, encoding=encoding)
    wanted = [*(replace(each, required=False) if each in _COORDINATES else each for each in wanted), *_ROUND]
    table = read_side_table(path, wanted, others=False, encoding=encoding)
    radii = table["radius_m"] if "radius_m" in table else table["diameter_m"] / 2
    if "latitude_rad" in table:
        table, radii = table.assign(z_m=radii * np.sin(table["latitude_rad"])), radii * np.cos(table["latitude_rad"])
    elif named.isdisjoint({"x_m", "z_m"}):
        raise InputError(f"{path} gives angles, but no place along the axis. Add z_mm, or on a sphere latitude_deg.")
    first, second = XYZ[:2] if "z_m" in table else XYZ[1:]
    return table.assign(**{first: radii * np.cos(table["angle_rad"]), second: radii * np.sin(table["angle_rad"])})


def is_about_places(path: Path) -> bool:
    return bool(places_in(path))


def places_in(path: Path) -> Literal["sensors", "positions", ""]:
    """By its headings: a table of sensors or Vallen's set-up, a table of known positions, or neither."""
    if path.suffix.lower() == ".vaex":
        return "sensors"
    headings = headings_of(path, [*_SENSORS, *_POSITIONS]).headings
    named = {column.name for column in (*_SENSORS, *_POSITIONS, *_ROUND) if headings_for(column, headings)}
    is_placed = "x_m" in named or ("angle_rad" in named and bool(named & {"radius_m", "diameter_m"}))
    if not is_placed or named.isdisjoint({"channel", "time_s"}):
        return ""
    return "positions" if "time_s" in named else "sensors"


def _with_xyz(table: pd.DataFrame, needed: pd.Series, path: str | Path, *more: str) -> pd.DataFrame:
    given = ["x_m", *(name for name in XYZ[1:] if name in table and table[name].notna().any())]
    if (blank := needed & table[[*given, *more]].isna().any(axis=1)).any():
        raise InputError(f"{path}, {name_rows(table.index[blank])}: a value is missing. Fill it in, or delete the row.")
    return table.assign(**{name: 0.0 for name in XYZ if name not in given})


def _from_vaex(path: Path) -> tuple[pd.DataFrame, float | None]:
    """The first enabled group of VisualAE's location processor, in metres and m/ms whatever unit it displays."""
    with faults_of(path, ElementTree.ParseError, KeyError, ValueError):
        if path.stat().st_size > _LARGEST_SETUP:
            raise ValueError("it is far too large for a set-up")
        for location in ElementTree.parse(path).iter("Location"):
            for group in location.iter("ChannelGroup"):
                rows = [
                    {"channel": int(each.attrib["Chan"])} | {name: float(each.get(name[0].upper(), 0)) for name in XYZ}
                    for each in group.iter("ChannelPos")
                ]
                if rows and group.get("Enabled") != "False":
                    speed = 1000 * float((group if group.get("OwnVelocity") == "True" else location).get("Velocity", 0))
                    return pd.DataFrame(rows).rename_axis("sensor"), speed if np.isfinite(speed) and speed > 0 else None
    raise InputError(f"{path} has no location processor, and so no sensor positions. Give them in a CSV file.")
