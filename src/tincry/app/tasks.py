"""The commands that the app has started: their turn, their progress and their end."""

import multiprocessing
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from pathlib import Path
from threading import Lock, Thread, Timer
from typing import Any

from tincry.app import worker
from tincry.app.records import Claim, is_claimed, keep_record, record_of
from tincry.core.errors import InputError
from tincry.store.study import Setup

# A watch has its last hits and its report to write. Any other command leaves nothing half done if it is killed.
_PATIENCE_S, _PATIENCE_OF_WATCH_S = 2.0, 300.0
_CRASHED = (
    "The analysis ended without a word, as it does when the computer runs out of memory. "
    "Your settings and earlier runs are unharmed, and finished parts are kept."
)
_ELSEWHERE = {"state": "running", "label": "At work in a tincry that was started earlier"}


class _Worker:
    def __init__(self) -> None:
        # A fork of a server's threads may hang.
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=worker.work, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()

    def heard(self) -> Any:
        """On Windows the pipe stays open if the process ends while it is still starting."""
        if self.pipe not in wait([self.pipe, self.process.sentinel]) and not self.pipe.poll():
            raise EOFError
        return self.pipe.recv()

    def stop(self, patience_s: float) -> None:
        with suppress(OSError):
            self.pipe.send(worker.STOP)
        (timer := Timer(patience_s, self.process.kill)).daemon = True
        timer.start()

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


@dataclass
class _Task:
    setup: Setup
    arguments: list[str]
    claim: Claim
    worker: _Worker | None = None
    is_cancelled: bool = False
    has_compiled: bool = False
    started: float = 0
    label: str = "Starting"
    done: int = 0
    total: int = 0
    # When this label was first heard, and how much was done then.
    label_began: tuple[float, int] = (0, 0)
    # The seconds after the start at which each label was first heard. `earlier` is the record of a like command.
    steps: dict[str, float] = field(default_factory=dict)
    earlier: dict[str, Any] = field(default_factory=dict)

    @property
    def is_watch(self) -> bool:
        return self.arguments[0] == "watch"

    def progress(self) -> dict[str, Any]:
        if self.worker is None:
            return {"state": "waiting", "label": "Waiting for the run before it"}
        began, done_then = self.label_began
        spent_s, gained = time.monotonic() - began, self.done - done_then
        step_left_s = spent_s * (self.total - self.done) / gained if gained > 0 and self.total > 1 else None
        return {
            "state": "running",
            "label": "Stopping" if self.is_cancelled else self.label,
            "share": self.done / self.total if self.total > 1 else None,
            "seconds": time.monotonic() - self.started,
            "step_left_s": step_left_s,
            "has_compiled": self.has_compiled,
            "left_s": self._left_s(spent_s, step_left_s or 0),
        }

    def _left_s(self, spent_s: float, step_left_s: float) -> float | None:
        """As long as the same steps took the time before, unless this step is seen to take longer."""
        steps = self.earlier.get("steps", {})
        if self.label not in steps:
            return None
        ended = min((each for each in steps.values() if each > steps[self.label]), default=self.earlier["seconds"])
        return max(ended - steps[self.label] - spent_s, step_left_s) + self.earlier["seconds"] - ended


class Tasks:
    """Analyses take turns, as each uses every core. A watch never waits."""

    def __init__(self) -> None:
        self._active: dict[Path, _Task] = {}
        self._turns, self._watches, self._lock = ThreadPoolExecutor(1), list[Thread](), Lock()
        self._idle: _Worker | None = None

    def get_ready(self) -> None:
        """Have a process load the libraries now, so that the first run starts at once."""
        with self._lock:
            if self._idle is None and not self._active:
                self._idle = _Worker()

    def start(self, setup: Setup, arguments: Iterable[object]) -> None:
        """Run `tincry ARGUMENTS --out RUN`."""
        words = [*map(str, arguments), "--out", str(setup.run)]
        finished = [record for each in setup.study.setups if (record := self.about(each))["state"] == "done"]
        earlier = next((each for each in finished[::-1] if each["arguments"][0] == words[0]), {})
        with self._lock:
            if setup.run in self._active or is_claimed(setup):
                raise InputError(f"{setup.run.name} is at work already.")
            task = _Task(setup, words, Claim(setup), earlier=earlier)
            _keep_record(task, "interrupted")
            self._active[setup.run] = task
        if task.is_watch:
            self._watches.append(Thread(target=self._carry_out, args=(task,)))
            self._watches[-1].start()
        else:
            self._turns.submit(self._carry_out, task)

    def start_again(self, setup: Setup) -> None:
        if not (arguments := self.about(setup).get("arguments")):
            raise InputError(f"The command of {setup.run.name} is lost. Start a new run.")
        self.start(setup, arguments[:-2])

    def cancel(self, run: Path) -> None:
        with self._lock:
            if task := self._active.get(run):
                task.is_cancelled = True
                if task.worker:
                    task.worker.stop(_PATIENCE_OF_WATCH_S if task.is_watch else _PATIENCE_S)
                else:
                    self._end(task, "cancelled")

    def close(self) -> None:
        for run in list(self._active):
            self.cancel(run)
        self._turns.shutdown()
        for each in self._watches:
            each.join()
        if self._idle:
            self._idle.end()

    def about(self, setup: Setup) -> dict[str, Any]:
        """Its `state` is waiting, running, done, failed, cancelled or interrupted."""
        with self._lock:
            record = record_of(setup)
            if task := self._active.get(setup.run):
                return record | task.progress()
            return record | _ELSEWHERE if record["state"] == "interrupted" and is_claimed(setup) else record

    def is_elsewhere(self, setup: Setup) -> bool:
        """Whether another app is at work on it."""
        with self._lock:
            return setup.run not in self._active and is_claimed(setup)

    def _carry_out(self, task: _Task) -> None:
        with self._lock:
            if task.is_cancelled:
                return
            is_ready = self._idle is not None and self._idle.process.is_alive()
            task.worker, self._idle = self._idle if is_ready else _Worker(), None
            task.started = time.monotonic()
        assert task.worker
        state, message = _outcome(task, task.worker)
        with self._lock:
            if task.is_cancelled or self._idle or not task.worker.process.is_alive():
                task.worker.end()
            else:
                self._idle = task.worker
            self._end(task, state, message)

    def _end(self, task: _Task, state: str, message: str = "") -> None:
        del self._active[task.setup.run]
        try:
            _keep_record(task, state, message)
        finally:
            task.claim.release()


def _outcome(task: _Task, own: _Worker) -> tuple[str, str]:
    try:
        own.pipe.send(task.arguments)
        while (message := own.heard())[0] != "end":
            if message[0] == "compiling":
                task.has_compiled = True
                continue
            if message[1] != task.label or message[2] < task.done:
                task.label_began = time.monotonic(), message[2]
            task.label, task.done, task.total = message[1:]
            task.steps.setdefault(task.label, round(time.monotonic() - task.started, 2))
    except (EOFError, OSError):
        return ("cancelled", "") if task.is_cancelled else ("failed", _CRASHED)
    return message[1], message[2]


def _keep_record(task: _Task, state: str, message: str = "") -> None:
    seconds = round(time.monotonic() - task.started, 1) if task.started else None
    # The times of a run that had to compile say nothing of the next.
    steps = {} if task.has_compiled else task.steps
    record = {"arguments": task.arguments, "state": state, "message": message, "seconds": seconds, "steps": steps}
    keep_record(task.setup, record)
