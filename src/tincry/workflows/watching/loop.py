"""Look, analyse what is new, commit it, and tell of it."""

import hashlib
import json
import time
import tomllib
from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import pandas as pd

from tincry.errors import InputError
from tincry.events.grouping import USUAL_WINDOW_S
from tincry.features import hit_columns
from tincry.interrupts import stop_if_asked
from tincry.jobs import Jobs
from tincry.readers.format import faults_of
from tincry.recipes import Recipe
from tincry.recipes.recipe import added_since
from tincry.store.journal import Journal
from tincry.store.run import plain
from tincry.workflows.gather import measure, select_events
from tincry.workflows.loads import add_loads
from tincry.workflows.model import Model
from tincry.workflows.predict import label_hits
from tincry.workflows.publish import LEADING_COLUMNS, in_order
from tincry.workflows.specimens import read_specimens
from tincry.workflows.study import Study
from tincry.workflows.watching.alerts import Alert, alerts_for
from tincry.workflows.watching.following import Followed, Follower, News
from tincry.workflows.watching.reporting import Reporter

_PAUSE_S = 0.1
# A file that is being written may be unreadable for a moment.
_FAULT_S = 3.0
# Rows are appended under the headings that a watch began with, so the columns are fixed.
_NOT_IN_THE_CSV = ("after_break", "offset_v", "top_share")


def _as_it_began(recipe: Recipe, stored: str | None) -> tuple[Recipe, dict[str, Any]]:
    """The recipe to go on with, and by section the settings that the journal's does not know."""
    if stored is None:
        return recipe, {}
    values, unsaid = tomllib.loads(stored), defaultdict(set)
    for key in (added := added_since(values)):
        unsaid[key.split(".")[0]].add(key.split(".")[1])
    # A watch fits no clusters, so it goes on whatever their settings have become.
    return recipe.changed(added).model_copy(update={"cluster": Recipe.stored(values).cluster}), dict(unsaid)


class Watcher:
    def __init__(
        self,
        path: Path,
        out: Path,
        recipe: Recipe,
        model: Model | None,
        jobs: Jobs,
        journal: Journal,
        workspace: Path,
        on_alert: Callable[[Alert], None],
    ) -> None:
        self._path, self._model, self._jobs = path, model, jobs
        self._journal, self._workspace, self._on_alert = journal, workspace, on_alert
        facts, about = journal.facts(), model.about if model else None
        self._recipe, unsaid = _as_it_began(recipe, facts.get("recipe") if journal.last_chunk() else None)
        recipe = self._recipe
        settings = recipe.model_dump_json(exclude=unsaid | {"watch": True, "indices": True, "figures": True})
        identity = hashlib.sha256(json.dumps([str(path), about, settings]).encode()).hexdigest()
        if facts.get("identity", identity) != identity:
            if journal.last_chunk():
                raise InputError(f"{out} holds a watch of another path, model or settings. Choose another with --out.")
            facts = journal.forget()
        journal.commit({"identity": identity, "recipe": recipe.to_toml(unsaid), "model": about, "faults": {}})
        self._totals = facts.get("totals", {"hits": 0, "events": 0})
        self._warnings = facts.get("warnings", [])
        self._follower = Follower(path, out, recipe, {key: facts[key] for key in facts if key.startswith("source ")})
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
        cursor, needs_waveforms = deepcopy(source.cursor), bool(self._model and self._model.recipe.features.sets)
        try:
            with faults_of(source.found.files[0]):
                news = source.news(cursor, self._recipe, needs_waveforms, final)
                study = self._measured(news) if news and len(news.dataset.hits) else None
        except InputError as error:
            if self._path.is_file() and "--rate" in str(error):
                raise
            faults[cursor["name"]] = str(error)
            return 0.0
        if news is None:
            return 0.0
        try:
            if study and self._model:
                label_hits(study, self._model)
        except InputError as error:
            if self._path.is_file():
                raise
            faults[cursor["name"]] = str(error)
            return 0.0
        if cursor != source.cursor:
            self._commit(key, cursor, news, study, cursor.get("no waveforms") and not source.cursor.get("no waveforms"))
            source.cursor.update(cursor)
        return news.backlog_s

    def _measured(self, news: News) -> Study:
        study = Study(self._recipe, self._jobs, news.dataset, news.dataset.hits, workspace=self._workspace)
        if news.dataset.recordings and self._recipe.segment.length_s:
            study.findings["segments"] = {}
        measure(study, news.stored)
        if news.dataset.parametrics is not None or self._recipe.load.parametrics:
            add_loads(study, read_specimens(study))
        channels = {number for each in news.dataset.recordings for number in each.channels}
        select_events(study, study.hits.index[:0], USUAL_WINDOW_S, partial=len(channels) != 1, is_running=True)
        return study

    def _commit(self, key: str, cursor: dict[str, Any], news: News, study: Study | None, gave_up: Any) -> None:
        [source], totals, rows = news.dataset.sources, dict(self._totals), None
        alerts: list[Alert] = [{"alert": "no waveforms", "source": source.name}] * bool(gave_up)
        about = cursor.get("about", {"hits": 0, "waveforms": 0})
        if study:
            repeats = self._journal.repeats(study.hits)
            if repeats.any():
                study.warnings.append(f"{source.name} repeats hits of another recording; they count once.")
            rows = in_order(study.hits[~repeats])
            events, numbers = pd.factorize(rows.get("event_id", pd.Series(pd.NA, rows.index)))
            event_ids = pd.Series(events + totals["events"], dtype="Int64").mask(events < 0)
            rows = rows.assign(hit_id=rows.index + totals["hits"], event_id=event_ids)
            totals = {"hits": totals["hits"] + len(rows), "events": totals["events"] + len(numbers)}
            waveforms = int(study.has_waveform[~repeats].sum())
            about = {"hits": about["hits"] + len(rows), "waveforms": about["waveforms"] + waveforms}
            found = alerts_for(rows, cursor.setdefault("memory", {}), self._recipe)
            alerts += [plain(each | {"source": source.name}) for each in found]
        files = [{"path": str(each)} for each in source.files]
        cursor["about"] = about | {
            "name": source.name,
            "format": source.format,
            "calibrated": source.calibrated,
            "files": files,
        }
        warnings = list(dict.fromkeys([*self._warnings, *news.dataset.warnings, *(study.warnings if study else [])]))
        self._tell({key: cursor, "totals": totals, "warnings": warnings}, alerts, rows)
        self._totals, self._warnings = totals, warnings
        if study:
            self._journal.append_csv(self.columns)

    def _tell(self, facts: dict[str, Any], alerts: list[Alert], rows: pd.DataFrame | None = None) -> None:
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
