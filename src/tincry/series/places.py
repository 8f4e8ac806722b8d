"""A run's placed events, by layout of the sensors and by specimen."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tincry.core.columns import XYZ, LeftOut
from tincry.core.location_summary import LayoutEntry, LocationEntry
from tincry.locate.layout import FLAT
from tincry.locate.placing import LOCATED
from tincry.locate.surface import Surface
from tincry.series.view import View


@dataclass(frozen=True, eq=False)
class Places:
    """Specimens that share their sensors. `hits` are their rows, and `layout` is None if there is only one."""

    view: View
    found: LocationEntry
    layout: int | None
    sources: list[str]
    hits: np.ndarray

    def table(self, name: str) -> pd.DataFrame:
        """This layout's rows of one of the run's tables."""
        table = self.view.detail(name)
        return table[table["layout"] == self.layout] if "layout" in table else table

    @cached_property
    def _selected(self) -> np.ndarray:
        return self.hits[self.view.column("selected")[self.hits] != 0]

    @cached_property
    def events(self) -> np.ndarray:
        """The first hit of each event, placed or not."""
        rows = self.view.known(self._selected, "event_id")
        rows = rows[np.argsort(self.view.column("time_s")[rows], kind="stable")]
        return np.sort(rows[~pd.Index(self.view.column("event_id")[rows]).duplicated()])

    @cached_property
    def rows(self) -> np.ndarray:
        """Those of `events` that were located. An event with another mark may have a rough place, which is not one."""
        rows = self.view.known(self.events, "x_m")
        return rows[self.view.run.hits["location"].iloc[rows] == LOCATED] if len(rows) else rows

    def xyz(self, rows: np.ndarray) -> np.ndarray:
        return np.stack([self.view.column(name)[rows] for name in XYZ], axis=1)

    def of_events(self, column: str, how: str, rows: np.ndarray) -> np.ndarray:
        """The `max`, `sum` or `median` over the hits of each row's event."""
        events, hits = self.view.column("event_id"), self.view.known(self._selected, column)
        totals = pd.Series(self.view.column(column)[hits]).groupby(events[hits]).agg(how)
        return totals.reindex(events[rows]).to_numpy()

    @cached_property
    def sensors(self) -> pd.DataFrame:
        """Those that were used: they have a hit that counts, or that they kept out as a guard."""
        table, channels = self.table("sensors").dropna(subset="x_m"), self.view.column("channel")
        if not len(self.hits):
            return table
        guarded = self.hits[self.view.run.hits["left_out"].iloc[self.hits] == LeftOut.GUARDED]
        return table[table["channel"].isin(pd.unique(channels[np.r_[self._selected, guarded]]))]

    @cached_property
    def surface(self) -> Surface | None:
        """None for places that were learnt from signals, which do not keep to a wall."""
        is_on_wall = "wall" in self.found and self.found["kind"] in ("cylinder", "sphere")
        return Surface.of(self.found["kind"], self.found["wall"]) if is_on_wall else None

    @cached_property
    def rings(self) -> list[np.ndarray]:
        """The x and y of the outline, and then of each hole."""
        table = self.table("outline")
        return [own[XYZ[:2]].to_numpy() for _, own in table.groupby("part")] if len(table) else []

    @cached_property
    def axes(self) -> list[str]:
        """Those of x, y and z that the specimen spans. A line has only the one that it runs along most."""
        if self.rings:
            return XYZ[:2]
        table = self.table("sensors")
        widths = np.ptp(table[XYZ][~table["guard"]].to_numpy(float), axis=0)
        if self.dimensions == 1:
            return [XYZ[widths.argmax()]]
        return [name for name, width in zip(XYZ, widths, strict=True) if width > FLAT * widths.max()]

    @property
    def dimensions(self) -> int:
        return {"line": 1, "volume": 3}.get(self.found["kind"], 2)

    def columns(self, xyz: np.ndarray) -> dict[str, np.ndarray]:
        """The numbers by which people name a place on this specimen."""
        return self.surface.columns(xyz) if self.surface else {name: xyz[:, XYZ.index(name)] for name in self.axes}

    @cached_property
    def specimens(self) -> list["Places"]:
        """Each by itself."""
        rows = _by_source(self.view, self.hits)
        return [replace(self, sources=[name], hits=rows[name]) for name in self.sources if name in rows]


def _by_source(view: View, rows: np.ndarray) -> dict[str, np.ndarray]:
    names = view.run.hits["source"].iloc[rows]
    return {str(name): rows[own] for name, own in names.groupby(names, observed=True).indices.items()}


def layouts_of(view: View) -> list[Places]:
    """None unless the run has sensors."""
    return view.kept("layouts", lambda: _layouts(view))


def _layouts(view: View) -> list[Places]:
    if not (found := view.summary.get("location")) or view.detail("sensors").empty:
        return []
    if view.run.hits.empty:
        return [Places(view, found, None, [], np.empty(0, int))]
    sources, places = view.run.hits["source"], []
    entries = found.get("layouts") or [LayoutEntry(sources=list(sources.unique()), location=found)]
    for number, entry in enumerate(entries):
        if len(hits := np.flatnonzero(sources.isin(entry["sources"]))):
            layout, names = number if "layouts" in found else None, list(sources.iloc[hits].unique())
            places.append(Places(view, entry["location"], layout, names, hits))
    return places


def placed_layouts(view: View) -> list[Places]:
    return [each for each in layouts_of(view) if len(each.rows)]


def placed_specimens(view: View) -> list[Places]:
    """In the order of the run's hits."""
    specimens = (each for layout in placed_layouts(view) for each in layout.specimens if len(each.rows))
    return sorted(specimens, key=lambda each: each.hits[0])
