"""One test from its start to its break: its events, and the load at any moment."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tincry.core.columns import LeftOut, floats, rows_by_source
from tincry.core.rows import at
from tincry.hits.events import are_loudest
from tincry.series.loads import AXES, load_curve
from tincry.series.view import Clock, View

_ALONG_THE_TEST = re.compile(rf"\b({'|'.join(['time_s', 'displacement_m', *AXES])})\b")


class Course:
    """Moments are times on the clock. Where the hits have none, they are the hits' numbers."""

    def __init__(self, view: View, clock: Clock) -> None:
        self.view, self.clock = view, clock
        kept = at(view.counted, clock.rows)
        self.hit_rows, self.hit_moments = at(clock.rows, kept), at(clock.when, kept)
        self._is_loudest = are_loudest(view.run.hits, self.hit_rows)

    @property
    def event_rows(self) -> np.ndarray:
        return at(self.hit_rows, self._is_loudest)

    @property
    def event_moments(self) -> np.ndarray:
        return at(self.hit_moments, self._is_loudest)

    @cached_property
    def curves(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """The moments and magnitudes of those `AXES` that it has. A clipped stretch is NaN."""
        curves = {}
        for name in AXES:
            when, values = load_curve(self.view, self.clock, name, with_gaps=True)
            if np.isfinite(values).any():
                order = np.argsort(when, kind="stable")
                # Compression is recorded with either sign.
                curves[name] = when[order], values[order] * (1 if np.nanmax(values) >= -np.nanmin(values) else -1)
        return curves

    @cached_property
    def span(self) -> tuple[float, float]:
        """While the specimen was listened to. Silence before the first hit is evidence too."""
        first, last = self.hit_moments[[0, -1]] if len(self.hit_moments) else (np.nan, np.nan)
        loaded = next((when for when, _ in self.curves.values()), np.empty(0))
        sampled = loaded if len(loaded) else floats(self.clock.parametrics, "time_s")
        sampled = np.r_[sampled, floats(self.clock.envelope, "time_s")]
        # A clock that began long before the test, as one that tells the time of day does, says nothing.
        begins_at_0 = self.clock.section == 0 and 0 <= first <= 10 * (last - first)
        is_sampled = len(sampled) and np.nanmin(sampled) < first
        start = np.nanmin(sampled) if is_sampled else 0 if begins_at_0 else first
        end = np.fmin(np.fmax.reduce(np.r_[sampled, last]), self.clock.break_s)
        earlier, later = self._set_aside(first, last)
        # A testing machine may have been started before the AE system.
        return float(max(start, min(first, 0), *earlier)), float(max(min([end, *later]), last))

    def _set_aside(self, first: float, last: float) -> tuple[np.ndarray, np.ndarray]:
        """The nearest hits on either side of the part that the user chose. What lies beyond is no silence."""
        rows, filtered = self._left_out(LeftOut.OUTSIDE_SPAN), self._left_out(LeftOut.FILTERED)
        if len(filtered) and _ALONG_THE_TEST.search(self.view.filter):
            rows = np.r_[rows, filtered]
        times = self.view.column("time_s")[rows] if self.clock.timed else np.empty(0)
        return np.sort(times[times < first])[-1:], np.sort(times[times > last])[:1]

    def _left_out(self, reason: LeftOut) -> np.ndarray:
        rows = self.clock.all_rows
        if not self.view.summary["counts"]["left_out"].get(reason):
            return rows[:0]
        return rows[self.view.run.hits["left_out"].iloc[rows] == reason]

    def reading(self, name: str, moment: float) -> float:
        if name not in self.curves or np.isnan(moment):
            return np.nan
        return float(np.interp(moment, *self.curves[name], np.nan, np.nan))

    def passing(self, loads: Sequence[float]) -> list[float]:
        """When the first of the curves first passed these values, between the moments on either side."""
        moments, own = next(iter(self.curves.values()))
        after = np.searchsorted(np.maximum.accumulate(own), loads).clip(1, len(own) - 1)
        rises = np.maximum(own[after] - own[after - 1], np.finfo(float).tiny)
        shares = np.clip(np.subtract(loads, own[after - 1]), 0, rises) / rises
        return list(moments[after - 1] + shares * (moments[after] - moments[after - 1]))

    def peak(self, name: str) -> float:
        """A curve whose offset is not certain tells it too."""
        if name in (curves := self.view.detail("unsure_curves")):
            by_source: dict[str, np.ndarray] = self.view.kept("unsure sources", lambda: rows_by_source(curves))
            rows = by_source.get(self.clock.source)
            if rows is not None and (unsure := curves[name].iloc[rows]).count():
                return float(unsure.abs().max())
        return self._highest(name)[1]

    def _highest(self, name: str) -> tuple[float, float]:
        """The time and size of the curve's peak, or without one that of all hits, filtered or not. NaN if clipped."""
        view, clock = self.view, self.clock
        if name in clock.parametrics and clock.parametrics[name].count():
            when, values = clock.parametrics.reindex(columns=["time_s", name]).to_numpy(float, na_value=np.nan).T
        else:
            if name not in view.run.hits:
                return np.nan, np.nan
            rows = np.setdiff1d(clock.all_rows, self._left_out(LeftOut.OUTSIDE_SPAN), assume_unique=True)
            when, values = view.column("time_s")[rows], view.column(name)[rows]
            if any(each["source"] == clock.source for each in view.summary.get("clipped_inputs", [])):
                values = np.nan_to_num(values, nan=np.inf, posinf=np.inf)
        values = np.where(when > clock.break_s, np.nan, np.abs(values))
        if not np.isfinite(peak := np.fmax.reduce(values, initial=np.nan)):
            return np.nan, np.nan
        return float(when[np.nanargmax(values)]), float(peak)

    @property
    def peak_s(self) -> float:
        """A reading after it lies on the falling part of the curve."""
        return float(np.fmin(self._highest("stress_pa")[0], self._highest("load_n")[0])) if self.clock.timed else np.nan

    def columns(
        self, name: str, moment: float, low: float | None = None, high: float | None = None
    ) -> dict[str, float]:
        """A moment's time and readings, and their extremes from `low` to `high`, under names that begin with `name`."""
        ends = {} if low is None or high is None else {"_low": low, "_high": high}
        found = {f"{name}{end}_s": each if self.clock.timed else np.nan for end, each in ({"": moment} | ends).items()}
        for reading in AXES:
            found[f"{name}_{reading}"] = self.reading(reading, moment)
            if ends:
                when, values = self.curves.get(reading, (np.empty(0), np.empty(0)))
                passed = np.r_[values[(when > low) & (when < high)], [self.reading(reading, x) for x in ends.values()]]
                found[f"{name}_low_{reading}"] = np.fmin.reduce(passed)
                found[f"{name}_high_{reading}"] = np.fmax.reduce(passed)
        return found
