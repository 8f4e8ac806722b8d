"""A run's hits in another number of clusters. Nothing of it is saved."""

from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from threading import Lock

import pandas as pd

from tincry.cluster.trials import Trial, Trials
from tincry.core.errors import InputError
from tincry.core.interrupts import only_while
from tincry.core.results import RunTables
from tincry.features.choosing import best_features
from tincry.lineage import without_cluster_columns
from tincry.report.sentences.verdict import Verdict, verdict_of
from tincry.series.view import View
from tincry.store import Run
from tincry.store.recipes import recipe_without_code
from tincry.store.run import hits_again
from tincry.store.signals import Signals

_MOST_KEPT = 12


def why_not_repeatable(run: Run) -> str | None:
    """Why its recipe would not make this run again, if it would not."""
    if run.summary["command"] != "analyze":
        return "Only an analysis can be repeated from here."
    if recipe_without_code(run.recipe)[1] or run.recipe.startswith("#"):
        return "This run took steps in Python that its recipe does not hold. Change your script to run it again."
    return None


class Previews:
    """One piece of work at a time, as threads slow each other. A verdict gives way to the next number."""

    def __init__(self, run: Run, signals: Signals) -> None:
        self._run, self._signals, self._turn = run, signals, Lock()
        self._tried: dict[int, Trial] = {}
        self._verdicts: dict[int, Verdict | None] = {}
        self._waiting: list[int] = []

    @cached_property
    def _trials(self) -> Trials:
        run = self._run
        if reason := why_not_repeatable(run):
            raise InputError(reason)
        recipe = recipe_without_code(run.recipe)[0].changed({"cluster.k": 2})
        hits = hits_again(run, recipe, self._signals.of(run.hits) if run.summary["counts"]["waveforms"] else None)
        hits = without_cluster_columns(replace(hits, result_columns=frozenset(run.hits.columns)))
        return Trials(best_features(hits))

    def trial(self, k: int) -> Trial:
        if trial := self._tried.get(k):
            return trial
        self._waiting.append(k)
        with self._turn:
            self._waiting.remove(k)
            if k not in self._tried:
                self._tried = dict(list(self._tried.items())[1 - _MOST_KEPT :]) | {k: self._trials.with_k(k)}
            return self._tried[k]

    def verdict(self, k: int) -> Verdict | None:
        """None if another number was asked for meanwhile."""
        if k not in self._verdicts:
            trial = self.trial(k)
            with self._turn, suppress(CancelledError), only_while(lambda: not self._waiting):
                found = trial.evidence()
                self._verdicts[k] = verdict_of(View(RunTables(pd.DataFrame(), found.entries, "", dict(found.tables))))
        return self._verdicts.get(k)
