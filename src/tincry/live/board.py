"""A watch at a glance. It reads only what the journal has gained, and keeps no more as the test goes on."""

import json
import time
from collections import Counter, deque
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from tincry.core.columns import XYZ, floats, rows_by_clock, tally
from tincry.live.alerts import Alert
from tincry.locate.placing import LOCATED
from tincry.store.folder import JOURNAL_FILE
from tincry.store.journal import ANY_CLOCK, Facts, Journal, open_journal

_BINS, _FIRST_WIDTH_S = 400, 1.0
_MOST_EVENTS, _MOST_ALERTS, _JUDGED_HITS = 2000, 100, 100
# The present rate is that of so many seconds, which are counted in so many steps.
_RATE_S, _RATE_STEPS = 3.0, 30
# A long journal is caught up with over several looks.
_MOST_READING_S = 0.5


class Bins:
    """Counts, and the least and greatest value, against time. When they are full, pairs of bins are joined."""

    def __init__(self, width_s: float) -> None:
        self.start_s, self.width_s = np.nan, width_s
        self.counts, self.lows, self.highs = np.zeros(_BINS, int), np.full(_BINS, np.nan), np.full(_BINS, np.nan)

    def add(self, times: np.ndarray, values: np.ndarray) -> None:
        if not (known := np.isfinite(times) & np.isfinite(values)).any():
            return
        times, values = times[known], values[known]
        if np.isnan(self.start_s):
            self.start_s = np.floor(times.min())
        while times.max() >= self.start_s + _BINS * self.width_s:
            self.width_s, empty = 2 * self.width_s, np.full(_BINS // 2, np.nan)
            self.counts = np.r_[self.counts[::2] + self.counts[1::2], np.zeros(_BINS // 2, int)]
            self.lows = np.r_[np.fmin(self.lows[::2], self.lows[1::2]), empty]
            self.highs = np.r_[np.fmax(self.highs[::2], self.highs[1::2]), empty]
        bins = ((times - self.start_s) / self.width_s).astype(int).clip(0, _BINS - 1)
        self.counts += np.bincount(bins, minlength=_BINS)
        np.fmin.at(self.lows, bins, values)
        np.fmax.at(self.highs, bins, values)

    def table(self) -> pd.DataFrame:
        """Up to the last that holds anything. `time_s` is the middle of each."""
        table = pd.DataFrame({"count": self.counts, "low": self.lows, "high": self.highs})
        table = table.assign(time_s=self.start_s + (table.index + 0.5) * self.width_s)
        return table[: np.flatnonzero(self.counts).max(initial=-1) + 1]


class _Loading:
    """A load against time, and the latest values."""

    def __init__(self) -> None:
        self.bins, self.latest = (
            {name: Bins(_FIRST_WIDTH_S / 8) for name in ("load_n", "stress_pa")},
            dict[str, float](),
        )

    def add(self, times: np.ndarray, table: pd.DataFrame) -> None:
        for name, bins in self.bins.items():
            bins.add(times, values := floats(table, name))
            if len(known := np.flatnonzero(np.isfinite(values) & np.isfinite(times))):
                last = known[times[known].argmax()]
                self.latest |= {name: values[last], "time_s": times[last]}

    def shown(self) -> dict[str, Any] | None:
        for name in (name for name in self.bins if name in self.latest):
            course = self.bins[name].table().dropna()
            return {"of": name, "latest": self.latest, **course.to_dict("list")}  # type: ignore[dict-item]
        return None


class _Sums:
    """Recordings whose clocks start again are laid one after another."""

    def __init__(self) -> None:
        self.curve, self.of_curves, self.shifts = 0, _Loading(), {ANY_CLOCK: 0.0}
        self.forget_hits()

    def forget_hits(self) -> None:
        self.chunk, self.hits, self.end_s, self.of_hits = 0, 0, 0.0, _Loading()
        self.activity, self.recent = Bins(_FIRST_WIDTH_S), Counter[int]()
        self.unfamiliar = deque[bool](maxlen=_JUDGED_HITS)
        self.events, self.locations = deque[list[float]](maxlen=_MOST_EVENTS), Counter[str]()

    def read(self, journal: Journal) -> bool:
        """Whether that was all."""
        until = time.monotonic() + _MOST_READING_S
        for chunk in journal.chunks(self.chunk, journal.last_chunk()):
            self._add_hits(chunk.to_pandas())
            self.chunk += 1
            if time.monotonic() > until:
                return False
        for number, clock, curve in journal.curves(self.curve):
            self.of_curves.add(self._shifted(clock, floats(curve, "time_s")), curve)
            self.curve = number
            if time.monotonic() > until:
                return False
        return True

    def _shifted(self, clock: tuple[str, int], times: np.ndarray) -> np.ndarray:
        if clock not in self.shifts and np.isfinite(times).any():
            self.shifts[clock] = max(self.end_s - np.nanmin(times), 0) if len(self.shifts) > 1 else 0
        return times + self.shifts.get(clock, 0)

    def _add_hits(self, hits: pd.DataFrame) -> None:
        hits = hits.assign(time_s=floats(hits, "time_s"))
        for clock, rows in rows_by_clock(hits).items():
            hits.loc[rows, "time_s"] = times = self._shifted(clock, floats(hits, "time_s")[rows])
            self.end_s = np.fmax.reduce(times, initial=self.end_s)
        times = floats(own := hits[hits["selected"]], "time_s")
        self.hits += len(own)
        self.activity.add(times, np.ones(len(own)))
        self.of_hits.add(times, own)
        self.recent.update(_step_of(times[times > self.end_s - _RATE_S]).tolist())
        oldest = _step_of(np.array(self.end_s)) - _RATE_STEPS
        self.recent = Counter({step: count for step, count in self.recent.items() if step > oldest})
        if "unfamiliar" in own:
            self.unfamiliar += own["unfamiliar"][own["predicted"].notna()].tolist()
        if "location" in hits:
            events = hits.dropna(subset=["event_id", "location"]).drop_duplicates("event_id")
            self.locations.update(tally(events["location"]))
            self.events += events.loc[events["location"] == LOCATED, ["time_s", *XYZ]].to_numpy(float).tolist()

    def rate(self, silent_s: float) -> float:
        """Hits a second, when none has come for so long."""
        oldest = _step_of(np.array(self.end_s + silent_s)) - _RATE_STEPS
        return sum(count for step, count in self.recent.items() if step > oldest) / _RATE_S


def _step_of(times: np.ndarray) -> np.ndarray:
    return np.floor(times * _RATE_STEPS / _RATE_S).astype(int)


class Board:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock, self._revisions = folder, Lock(), dict[str, int]()
        self._forget()

    def _forget(self) -> None:
        self._sums = _Sums()
        self._alerts, self._stages = deque[Alert](maxlen=_MOST_ALERTS), deque[Alert](maxlen=_MOST_ALERTS)
        self._alert_count = 0

    def look(self) -> dict[str, Any] | None:
        """None until the watch has begun. Alerts come newest first."""
        if not (self._folder / JOURNAL_FILE).exists():
            return None
        with self._lock, open_journal(self._folder) as journal, journal.at_one_moment():
            if "recipe" not in (facts := journal.facts()):
                return None
            before, self._revisions = self._revisions, facts.get("revisions", {})
            if before.get("curves") != self._revisions.get("curves"):
                self._forget()
            elif before != self._revisions:
                self._sums.forget_hits()
            is_whole = self._sums.read(journal)
            for alert in map(json.loads, journal.alerts(self._alert_count)):
                self._alert_count += 1
                self._alerts.appendleft(alert | {"number": self._alert_count})
                self._stages += [alert] if alert["alert"] == "stage" else []
            return self._shown(facts) | {"is_whole": is_whole}

    def _shown(self, facts: Facts) -> dict[str, Any]:
        sums, pulse, now = self._sums, facts.get("pulse"), time.time()
        activity, load = sums.activity.table(), sums.of_curves.shown() or sums.of_hits.shown()
        return {
            "hits": sums.hits,
            "time_s": sums.end_s,
            "rate": sums.rate(max(pulse["at"] - pulse["hits_at"], 0) if pulse else 0),
            "activity": {
                "time_s": activity["time_s"].tolist(),
                "width_s": sums.activity.width_s,
                "rate": (activity["count"] / sums.activity.width_s).tolist(),
                "cumulative": activity["count"].cumsum().tolist(),
            },
            "load": load,
            "has_model": bool(facts["model"]),
            "unfamiliar_share": sum(sums.unfamiliar) / max(len(sums.unfamiliar), 1),
            "stages": [each | {"time_s": self._on_the_board(each)} for each in self._stages],
            "map": self._map(facts),
            "alerts": [each | {"time_s": self._on_the_board(each)} for each in self._alerts],
            "alert_count": self._alert_count,
            "faults": list(facts["faults"].values()),
            "warnings": [*facts.get("warnings", []), *facts.get("load", {}).get("warnings", [])],
            "pulse": pulse
            and {"busy_s": now - pulse["at"], "quiet_s": now - pulse["changed_at"], "backlog_s": pulse["backlog_s"]},
        }

    def _on_the_board(self, alert: dict[str, Any]) -> float | None:
        shifts = [shift for (source, _), shift in self._sums.shifts.items() if source == alert.get("source")]
        return None if alert.get("time_s") is None else alert["time_s"] + (shifts[0] if shifts else 0)

    def _map(self, facts: Facts) -> dict[str, Any] | None:
        if not (location := facts.get("location")):
            return None
        return {
            "kind": location["entry"]["kind"],
            "sensors": location["tables"]["sensors"],
            "outline": location["tables"].get("outline"),
            "events": pd.DataFrame(self._sums.events, columns=["time_s", *XYZ]).to_dict("list"),
            "locations": dict(self._sums.locations),
            "doubts": location.get("warnings", []),
        }
