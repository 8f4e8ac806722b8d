"""Look, analyse what is new, commit it, and tell of it."""

import json
import time
import tomllib
from collections import defaultdict
from collections.abc import Callable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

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
from tincry.live.alerts import Alert, alerts_for
from tincry.live.following import Followed, Follower, News
from tincry.live.reporting import Reporter
from tincry.model.applying import labelled_by
from tincry.model.model import Model
from tincry.readers.format import faults_of
from tincry.recipes.recipe import Recipe
from tincry.store.journal import Cursor, Journal
from tincry.store.migrations import added_settings
from tincry.store.recipes import stored_recipe
from tincry.store.run import LEADING_COLUMNS, in_order

_PAUSE_S = 0.1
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
        is_here = all(any(Path(file["path"]).is_relative_to(path) for file in own) for own in files)
        if (
            not is_here
            or facts["model"] != about
            or any(getattr(recipe, each) != getattr(began, each) for each in _DECIDING)
        ):
            return None
    else:
        journal.forget()
    journal.commit({"recipe": recipe.to_toml(dict(unsaid)), "model": about, "faults": {}})
    return recipe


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
        self._recipe = recipe = begun
        facts = journal.facts()
        self._totals = facts.get("totals", {"hits": 0, "events": 0})
        self._warnings = facts.get("warnings", [])
        self._follower = Follower(path, out, recipe, journal.cursors())
        self._faulty_since: dict[str, float] = {}
        self._is_behind = False
        self.told: dict[str, str] = {}
        columns = dict.fromkeys([*LEADING_COLUMNS, *hit_columns(recipe.measure), "event_count"])
        self.columns = [name for name in columns if name not in _NOT_IN_THE_CSV]

    def run(self, reporter: Reporter, stop_after_s: float | None) -> None:
        self._journal.append_csv(self.columns)
        changed_at = time.monotonic()
        while True:
            stop_if_asked()
            began, faults, backlog_s = time.monotonic(), {}, 0.0
            try:
                with faults_of(self._path):
                    changed_at = began if self._follower.look() else changed_at
            except InputError as error:
                faults[str(self._path)] = str(error)
            final = stop_after_s is not None and began - changed_at >= stop_after_s
            open_ = {key: each for key, each in self._follower.sources.items() if not each.is_finished}
            for key, source in open_.items():
                backlog_s = max(backlog_s, self._advance(key, source, final, faults))
            self._tell_of_faults(self._follower.faults | faults, final)
            self._tell_of_backlog(backlog_s)
            if final and all(each.is_finished or each.cursor["name"] in faults for each in open_.values()):
                return
            reporter.keep_current(self._totals["hits"] + len(self.told))
            if not backlog_s and not final:
                time.sleep(max(_PAUSE_S - (time.monotonic() - began), _PAUSE_S / 5))

    def _advance(self, key: str, source: Followed, final: bool, faults: dict[str, str]) -> float:
        """Nothing moves on unless it is committed. Gives the backlog in seconds."""
        cursor, needs_waveforms = deepcopy(source.cursor), bool(self._model and self._model.settings.features.sets)
        try:
            with faults_of(source.found.files[0]):
                news = source.news(cursor, self._recipe, needs_waveforms, final)
                hits = self._measured(news) if news and len(news.dataset.hits) else None
        except InputError as error:
            if self._path.is_file() and isinstance(error, RateNeeded):
                raise
            faults[cursor["name"]] = str(error)
            return 0.0
        if news is None:
            return 0.0
        try:
            if hits is not None and self._model:
                hits = labelled_by(hits, self._model).hits
        except InputError as error:
            if self._path.is_file():
                raise
            faults[cursor["name"]] = str(error)
            return 0.0
        if cursor != source.cursor:
            self._commit(key, cursor, news, hits, cursor.get("no waveforms") and not source.cursor.get("no waveforms"))
            source.cursor.update(cursor)
        return news.backlog_s

    def _measured(self, news: News) -> Hits:
        hits = Hits(news.dataset.hits, news.dataset, self._recipe, self._jobs)
        if news.dataset.recordings and self._recipe.segment.length_s:
            hits = as_segments(hits, len(hits.all) - news.stored)
        channels = {number for each in news.dataset.recordings for number in each.channels}
        grouping = Grouping(USUAL_WINDOW_S, partial=len(channels) != 1)
        return completed(measured(hits, news.stored, is_running=True), grouping, is_running=True)

    def _commit(self, key: str, cursor: Cursor, news: News, hits: Hits | None, gave_up: Any) -> None:
        [source], totals, rows = news.dataset.sources, dict(self._totals), None
        alerts: list[Alert] = [{"alert": "no waveforms", "source": source.name}] if gave_up else []
        about = cursor.get("about", SourceEntry(hits=0, waveforms=0))
        if hits is not None:
            repeats = self._journal.repeats(hits.all)
            if repeats.any():
                hits = hits.warned(f"{source.name} repeats hits of another recording; they count once.")
            rows = in_order(hits.all[~repeats])
            events, numbers = pd.factorize(rows.get("event_id", pd.Series(pd.NA, rows.index)))
            event_ids = pd.Series(events + totals["events"], dtype="Int64").mask(events < 0)
            rows = rows.assign(hit_id=rows.index + totals["hits"], event_id=event_ids)
            totals = {"hits": totals["hits"] + len(rows), "events": totals["events"] + len(numbers)}
            waveforms = int(hits.has_waveform[~repeats].sum())
            about = {"hits": about["hits"] + len(rows), "waveforms": about["waveforms"] + waveforms}
            found = alerts_for(rows, cursor.setdefault("memory", {}), self._recipe)
            alerts += [plain(each | {"source": source.name}) for each in found]
        files = [FileEntry(path=str(each)) for each in source.files]
        cursor["about"] = about | SourceEntry(
            name=source.name, format=source.format, calibrated=source.calibrated, files=files
        )
        warnings = list(
            dict.fromkeys([*self._warnings, *news.dataset.warnings, *(hits.warnings if hits is not None else [])])
        )
        self._tell({key: cursor, "totals": totals, "warnings": warnings}, alerts, rows)
        self._totals, self._warnings = totals, warnings
        if hits is not None:
            self._journal.append_csv(self.columns)

    def _tell(self, facts: Mapping[str, object], alerts: list[Alert], rows: pd.DataFrame | None = None) -> None:
        self._journal.commit(facts, rows, [json.dumps(each) for each in alerts])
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
