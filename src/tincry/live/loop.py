"""Look, analyse what is new, commit it, and tell of it."""

import json
import math
import time
import tomllib
from collections import defaultdict
from collections.abc import Callable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from tincry.core.errors import InputError, RateNeeded
from tincry.core.interrupts import stop_if_asked
from tincry.core.jobs import Jobs
from tincry.core.results import plain
from tincry.core.summary import FileEntry, ModelEntry, SourceEntry
from tincry.hits.events import USUAL_WINDOW_S
from tincry.hits.finding import as_segments, completed, measured
from tincry.hits.table import Grouping, Hits
from tincry.hits.waveform_columns import hit_columns
from tincry.live.alerts import Alert, alerts_for, kept_warnings
from tincry.live.following import Followed, Follower, News
from tincry.live.loads import LoadFile, recorded_curves
from tincry.live.locating import Locator, Placed
from tincry.live.reporting import Reporter
from tincry.locate.running import PLACED_COLUMNS
from tincry.model.applying import labelled_by
from tincry.model.model import Model
from tincry.readers.format import faults_of
from tincry.recipes.recipe import Recipe
from tincry.store.journal import Cursor, Journal, Pulse
from tincry.store.migrations import added_settings
from tincry.store.recipes import stored_recipe
from tincry.store.run import LEADING_COLUMNS, in_order

_PAUSE_S, _PULSE_S = 0.1, 0.5
# A file that is being written may be unreadable for a moment.
_FAULT_S = 3.0
# Rows are appended under the headings that a watch began with, so the columns are fixed.
_NOT_IN_THE_CSV = ("after_break", "arrival_s", "arrival_error_s", "lead_step_v", "offset_v", "top_share")


# What decides the rows of a journal. The other settings may change from one start to the next.
_DECIDING = ("read", "load", "detect", "segment", "measure", "select", "events", "features")


def _begun(journal: Journal, path: Path, recipe: Recipe, about: ModelEntry | None) -> Recipe | None:
    """The recipe to go on with, which is now the journal's. None if that holds rows of another watch."""
    facts, unsaid = journal.facts(), defaultdict(set)
    if journal.last_chunk():
        # Settings that the journal does not know stay as they were when it began.
        recipe, began = (
            recipe.changed(added := added_settings(tomllib.loads(facts["recipe"]))),
            stored_recipe(facts["recipe"]),
        )
        for section, name in (key.split(".") for key in added):
            unsaid[section].add(name)
        files = [each["about"]["files"] for each in journal.cursors().values()]
        deciding = (*_DECIDING, "locate") if recipe.locate.sensors or began.locate.sensors else _DECIDING
        is_here = all(any(Path(file["path"]).is_relative_to(path) for file in own) for own in files)
        if (
            not is_here
            or facts["model"] != about
            or any(getattr(recipe, each) != getattr(began, each) for each in deciding)
        ):
            return None
    else:
        journal.forget()
    journal.commit({"recipe": recipe.to_toml(dict(unsaid)), "model": about, "faults": {}})
    return recipe


def _numbered(rows: pd.DataFrame, totals: dict[str, int]) -> tuple[pd.DataFrame, dict[str, int]]:
    """The rows with numbers that follow these `totals`, and the new totals."""
    events, numbers = pd.factorize(rows.get("event_id", pd.Series(pd.NA, rows.index)))
    event_ids = pd.Series(events + totals["events"], dtype="Int64").mask(events < 0)
    rows = rows.assign(hit_id=rows.index + totals["hits"], event_id=event_ids)
    return rows, {"hits": totals["hits"] + len(rows), "events": totals["events"] + len(numbers)}


def _joined(earlier: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """A column that is a number in one file and text in another becomes text."""
    both = pd.concat([earlier, rows], ignore_index=True)
    return both.astype({name: "str" for name in both if pd.api.types.infer_dtype(both[name]).startswith("mixed")})


class _Found(NamedTuple):
    hits: Hits | None
    placed: Placed | None
    curves: pd.DataFrame | None


class Watcher:
    def __init__(
        self,
        path: Path,
        out: Path,
        recipe: Recipe,
        model: Model | None,
        jobs: Jobs,
        journal: Journal,
        on_alert: Callable[[Alert], None],
    ) -> None:
        self._path, self._model, self._jobs = path, model, jobs
        self._journal, self._on_alert = journal, on_alert
        if (begun := _begun(journal, path, recipe, model.about if model else None)) is None:
            raise InputError(f"{out} holds a watch of another path, model or settings. Choose another with --out.")
        self._locator = Locator(begun, journal) if begun.locate.sensors else None
        self._load_file = LoadFile(begun, journal) if begun.load.file else None
        # The journal lays the file's curve on the rows.
        self._recipe = begun.changed({"load.file": "", "load.offset_s": "auto"}) if begun.load.file else begun
        self._begun = recipe = begun
        own_s = self._locator.window_s if self._locator else USUAL_WINDOW_S
        given_s = recipe.events.window_s
        self._window_s = own_s if given_s == "auto" else max(given_s, own_s) if self._locator else given_s
        self._pulse = Pulse(at=0, changed_at=time.time(), hits_at=time.time(), backlog_s=0)
        facts = journal.facts()
        self._totals = facts.get("totals", {"hits": 0, "events": 0})
        self._warnings = facts.get("warnings", [])
        self._follower = Follower(path, out, recipe, journal.cursors())
        self._faulty_since: dict[str, float] = {}
        self._is_behind = False
        self.told: dict[str, str] = {}
        columns = dict.fromkeys([*LEADING_COLUMNS, *hit_columns(recipe.measure), "event_count"])
        self.columns = [name for name in columns if name not in _NOT_IN_THE_CSV]
        self.columns += ["stress_pa"] if recipe.load.file else []
        self.columns += PLACED_COLUMNS if self._locator else []

    def run(self, reporter: Reporter, stop_after_s: float | None) -> None:
        self._journal.append_csv(self.columns, self._jobs)
        changed_at = time.monotonic()
        while True:
            stop_if_asked()
            began, faults, backlog_s = time.monotonic(), {}, 0.0
            ends_at = math.inf if stop_after_s is None else changed_at + stop_after_s
            try:
                with faults_of(self._path):
                    if self._follower.look(began >= ends_at):
                        changed_at, self._pulse["changed_at"] = began, time.time()
                    changed_at = began if self._load_file and self._load_file.look() else changed_at
            except InputError as error:
                faults[str(self._path)] = str(error)
            final = stop_after_s is not None and began - changed_at >= stop_after_s
            open_ = {key: each for key, each in self._follower.sources.items() if not each.is_finished}
            for key, source in open_.items():
                backlog_s = max(backlog_s, self._advance(key, source, final, faults))
            has_more_load = self._advance_load(final, faults)
            self._journal.append_csv(self.columns, self._jobs, _PAUSE_S)
            self._tell_of_faults(self._follower.faults | faults, final)
            self._tell_of_backlog(backlog_s)
            self._beat(backlog_s)
            if (
                final
                and not has_more_load
                and all(each.is_finished or each.cursor["name"] in faults for each in open_.values())
            ):
                return
            reporter.keep_current(self._journal.version, self._totals["hits"])
            if not (backlog_s or final or has_more_load):
                time.sleep(max(_PAUSE_S - (time.monotonic() - began), _PAUSE_S / 5))

    def finish(self) -> None:
        """The hits get what load there is by now."""
        if self._load_file:
            # An interrupt may have come between a commit and the cursor.
            self._load_file = LoadFile(self._begun, self._journal)
            self._load_file.look()
            while self._advance_load(True, {}):
                pass
        self._journal.append_csv(self.columns, self._jobs)

    def _advance_load(self, final: bool, faults: dict[str, str]) -> bool:
        """Whether more waits to be read."""
        if not (file := self._load_file):
            return False
        if (count := len(self._follower.sources)) > 1:
            file.forget()
            fault = f"{file.path} is one test's curve, and there are {count} recordings. Watch one of them alone."
        else:
            fault = file.advance(final)
        faults |= {str(file.path): fault} if fault else {}
        return file.has_more

    def _beat(self, backlog_s: float) -> None:
        if abs(time.time() - self._pulse["at"]) >= _PULSE_S:
            self._pulse.update({"at": time.time(), "backlog_s": backlog_s})
            self._journal.commit({"pulse": self._pulse})

    def _advance(self, key: str, source: Followed, final: bool, faults: dict[str, str]) -> float:
        """Nothing moves on unless it is committed. Gives the backlog in seconds."""
        cursor, needs_waveforms = deepcopy(source.cursor), bool(self._model and self._model.settings.features.sets)
        try:
            with faults_of(source.found.files[0]):
                news = source.news(cursor, self._recipe, self._window_s, needs_waveforms, final, self._jobs)
                hits = self._measured(news) if news and len(news.dataset.hits) else None
                curves = recorded_curves(news.dataset, cursor, self._recipe) if news else None
        except InputError as error:
            if self._path.is_file() and isinstance(error, RateNeeded):
                raise
            faults[cursor["name"]] = str(error)
            return 0.0
        if news is None:
            return 0.0
        try:
            placed = self._locator.placed(hits) if hits is not None and self._locator else None
            hits = placed.hits if placed else hits
            if hits is not None and self._model:
                hits = labelled_by(hits, self._model).hits
        except InputError as error:
            if self._path.is_file():
                raise
            faults[cursor["name"]] = str(error)
            return 0.0
        if cursor != source.cursor:
            gave_up = cursor.get("no waveforms") and not source.cursor.get("no waveforms")
            self._commit(key, cursor, news, _Found(hits, placed, None if self._load_file else curves), gave_up)
            source.cursor.update(cursor)
        return news.backlog_s

    def _measured(self, news: News) -> Hits:
        hits = Hits(news.dataset.hits, news.dataset, self._recipe, self._jobs)
        if news.dataset.recordings and self._recipe.segment.length_s:
            hits = as_segments(hits, len(hits.all) - news.stored)
        channels = {number for each in news.dataset.recordings for number in each.channels}
        grouping = Grouping(USUAL_WINDOW_S, partial=len(channels) != 1)
        return completed(measured(hits, news.stored, is_running=True), grouping, is_running=True)

    def _commit(self, key: str, cursor: Cursor, news: News, found: _Found, gave_up: Any) -> None:
        [source], totals, rows = news.dataset.sources, dict(self._totals), None
        hits, placed, curves = found
        earlier = placed.earlier if placed else None
        alerts: list[Alert] = [{"alert": "no waveforms", "source": source.name}] if gave_up else []
        about = cursor.get("about", SourceEntry(hits=0, waveforms=0))
        if hits is not None:
            # Only a folder can hold another recording.
            repeats = self._journal.repeats(hits.all) if self._path.is_dir() else np.zeros(len(hits.all), bool)
            if repeats.any():
                hits = hits.warned(f"{source.name} repeats hits of another recording; they count once.")
            rows = in_order(hits.all[~repeats])
            count = len(rows)
            if earlier is not None:
                rows, totals = _joined(earlier, rows), {"hits": 0, "events": 0}
            rows, totals = _numbered(rows, totals)
            waveforms = int(hits.has_waveform[~repeats].sum())
            about = {"hits": about["hits"] + count, "waveforms": about["waveforms"] + waveforms}
            raised = list(alerts_for(rows[len(rows) - count :], cursor.setdefault("memory", {}), self._recipe))
            raised.sort(key=lambda each: cast(float, each["time_s"]))
            alerts += [plain(each | {"source": source.name}) for each in (*raised, *(placed.alerts if placed else ()))]
        files = [FileEntry(path=str(each)) for each in source.files]
        cursor["about"] = about | SourceEntry(
            name=source.name, format=source.format, calibrated=source.calibrated, files=files
        )
        warnings = kept_warnings(
            [*self._warnings, *news.dataset.warnings, *(hits.warnings if hits is not None else [])]
        )
        facts = {key: cursor, "totals": totals, "warnings": warnings} | ({"location": placed.facts} if placed else {})
        self._tell(facts, alerts, rows=rows, curves=curves, anew=None if earlier is None else "chunks")
        self._totals, self._warnings = totals, warnings
        if hits is not None:
            self._pulse["hits_at"] = time.time()

    def _tell(self, facts: Mapping[str, object], alerts: list[Alert], **tables: Any) -> None:
        self._journal.commit(facts, alerts=[json.dumps(each) for each in alerts], **tables)
        for alert in alerts:
            self._on_alert(alert)

    def _tell_of_faults(self, faults: dict[str, str], final: bool) -> None:
        now = time.monotonic()
        self._faulty_since = {name: self._faulty_since.get(name, now) for name in faults}
        lasting = {name: faults[name] for name, since in self._faulty_since.items() if final or now - since >= _FAULT_S}
        if lasting.keys() != self.told.keys():
            new = [name for name in lasting if name not in self.told]
            self._tell(
                {"faults": lasting}, [{"alert": "unreadable", "source": name, "reason": lasting[name]} for name in new]
            )
            self.told = lasting

    def _tell_of_backlog(self, backlog_s: float) -> None:
        if backlog_s > self._recipe.watch.behind_s and not self._is_behind:
            self._is_behind = True
            self._tell({}, [{"alert": "behind", "seconds": round(backlog_s, 1)}])
        elif self._is_behind and not backlog_s:
            self._is_behind = False
            self._tell({}, [{"alert": "caught up"}])
