"""Further processes that take a share of a report's files, since Matplotlib holds the GIL and threads gain nothing.

They are started early, and load the libraries while the analysis runs. Then they get the run in a temporary folder,
where every process claims one piece of the report after another. They never touch the run folder, and what they leave
undone, for whatever reason, the main process does itself. So it is also the one to raise any error.

`multiprocessing` will not do: it runs the user's script again, and refuses to start from the app's worker.
"""

import os
import pickle
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeAlias

from tincry.core.interrupts import stop_if_asked
from tincry.core.jobs import Jobs, core_count
from tincry.core.loading import loading_libraries

if TYPE_CHECKING:
    from tincry.core.results import RunTables

# Writes its files into a run folder, and gives what the page shows of them.
Piece: TypeAlias = Callable[[Path], str]

_MOST_MEMBERS = 3
# Of all members' copies of the hit table together.
_MOST_COPIED_BYTES = 400e6
_LOOK_EVERY_S = 0.005
_RUN, _FILES, _SHOWN = "run.pickle", "files", "shown.txt"


class Crew:
    """For one report. Without members, it is this process alone."""

    def __init__(self, size: int, cleanup: ExitStack) -> None:
        self._cleanup, self._shared = cleanup, Path()
        self._members: list[subprocess.Popen[bytes]] = []
        self.run: RunTables | None = None
        with suppress(OSError):
            for _ in range(size):
                self._members.append(_started())

    def hand_over(self, run: "RunTables") -> None:
        """The members start on its report."""
        self.run = run
        if self._members:
            self.dismiss(keep=int(_MOST_COPIED_BYTES / max(run.hits.memory_usage().sum(), 1)))
        if not self._members:
            return
        from tincry.core.results import RunTables

        try:
            # Only this user can open it.
            temporary = TemporaryDirectory(prefix="tincry-report-", ignore_cleanup_errors=True)
            self._shared = Path(self._cleanup.enter_context(temporary))
            with (self._shared / _RUN).open("wb") as file:
                # Without the model and the signals that a `Run` holds besides.
                pickle.dump(RunTables(run.hits, run.summary, run.recipe, run.details, run.events), file, protocol=5)
            for member in self._members:
                assert member.stdin
                member.stdin.write(pickle.dumps(self._shared))
        except Exception:
            # A member has ended, the disk is full, or a user's column holds what cannot be sent.
            self.dismiss()

    def write(self, pieces: Mapping[str, Piece], folder: Path) -> Iterator[tuple[str, str]]:
        """Yield each piece's name and what it gave, as they are finished."""
        theirs = list[str]()
        for name, piece in pieces.items():
            if self._members and not _claim(self._shared / name):
                theirs.append(name)
                continue
            yield name, piece(folder)
            while theirs and (self._shared / theirs[0] / _SHOWN).exists():
                done = theirs.pop(0)
                yield done, _fetch(self._shared / done, folder)
        for name in theirs:
            claim = self._shared / name
            yield name, _fetch(claim, folder) if self._wait_for(claim / _SHOWN) else pieces[name](folder)
        self.dismiss()

    def _wait_for(self, path: Path) -> bool:
        """False if a member has ended, as the piece may have been its."""
        while not path.exists():
            if any(member.poll() is not None for member in self._members):
                return False
            stop_if_asked()
            time.sleep(_LOOK_EVERY_S)
        return True

    def dismiss(self, keep: int = 0) -> None:
        while len(self._members) > keep:
            with self._members.pop() as member:
                member.kill()


_waiting: ContextVar[Crew | None] = ContextVar("crew", default=None)


@contextmanager
def standing_by(jobs: Jobs) -> Iterator[Crew]:
    """A crew for the next report. If this is entered within itself, it gives the one that is already loading."""
    if (crew := _waiting.get()) and crew.run is None:
        yield crew
        return
    with ExitStack() as cleanup:
        crew = Crew(_size(jobs), cleanup)
        cleanup.callback(_waiting.reset, _waiting.set(crew))
        try:
            yield crew
        finally:
            crew.dismiss()


@contextmanager
def working_on(run: "RunTables", jobs: Jobs) -> Iterator[Crew]:
    """A crew that has begun this run's report, now or earlier."""
    if (crew := _waiting.get()) and crew.run is run:
        yield crew
        return
    with standing_by(jobs) as crew:
        crew.hand_over(run)
        yield crew


def _size(jobs: Jobs) -> int:
    # Where Python is built into another program, that program would be started.
    if not Path(sys.executable or "").name.lower().startswith("python") or os.environ.get("TINCRY_ONE_PROCESS"):
        return 0
    return min((jobs.workers or core_count()) - 1, _MOST_MEMBERS)


def _started() -> "subprocess.Popen[bytes]":
    # It finds the modules that this process finds, and no others.
    path = os.pathsep.join(os.fspath(Path(each).absolute()) for each in sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": path},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _claim(place: Path) -> bool:
    """Of all who try to make one folder, only one succeeds."""
    with suppress(OSError):
        place.mkdir()
        return True
    return not place.exists()


def _fetch(claim: Path, folder: Path) -> str:
    for path in (each for each in (claim / _FILES).rglob("*") if each.is_file()):
        target = folder / path.relative_to(claim / _FILES)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    return (claim / _SHOWN).read_text(encoding="utf-8")


def serve() -> None:
    """A member's life. If the main process is killed, the pipes close, and this one ends at its next use of them."""
    with loading_libraries():
        from tincry.report import page

        page.warm_up()
    shared = pickle.load(sys.stdin.buffer)
    with (shared / _RUN).open("rb") as file:
        pieces = page.pieces_of(pickle.load(file))
    for name, piece in pieces.items():
        if _claim(claim := shared / name):
            (claim / "draft").write_text(piece(claim / _FILES), encoding="utf-8")
            (claim / "draft").replace(claim / _SHOWN)
        if _is_orphaned():
            break
    sys.stdin.buffer.read()
    shutil.rmtree(shared, ignore_errors=True)


def _is_orphaned() -> bool:
    try:
        os.write(sys.stdout.fileno(), b".")
    except OSError:
        return True
    return False
