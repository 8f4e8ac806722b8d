"""`watch`: its checks, its start and its end."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from tincry.errors import InputError
from tincry.interrupts import heeding_interrupts
from tincry.jobs import Jobs
from tincry.recipes import Recipe
from tincry.store import Run
from tincry.store.journal import open_journal, sole_writer
from tincry.store.run import JOURNAL_FILE
from tincry.workflows.model import Model, load_model
from tincry.workflows.options import Options, recipe_of
from tincry.workflows.predict import recipe_for
from tincry.workflows.watching.alerts import Alert
from tincry.workflows.watching.loop import Watcher
from tincry.workflows.watching.reporting import Reporter, refresh

# Small, so that even a tenth of a second of signal is shared between the cores.
_BATCH_SAMPLES = 2**18


def watch(
    path: str | Path,
    *,
    out: str | Path,
    model: str | Path | Run | None = None,
    stop_after_s: float | None = None,
    on_alert: Callable[[Alert], None] | None = None,
    jobs: Jobs | int | None = None,
    **options: Unpack[Options],
) -> dict[str, str]:
    """Follow a growing file, or a folder that gains files, into the run folder `out`. Called again, it goes on.

    It ends at Ctrl+C, or when nothing has changed for `stop_after_s`. Returns why any file could not be read.
    """
    path, out = Path(path).absolute(), Path(out).resolve()
    loaded = None if model is None else load_model(model)
    recipe = recipe_for(loaded, options) if loaded else recipe_of(options)
    if loaded and recipe.events.window_s == "auto":
        # A few hits at a time do not show the delays between the sensors.
        recipe = recipe.changed({"events.window_s": loaded.about.get("event_window_s")})
    _check(path, out, recipe, loaded)
    with sole_writer(out), open_journal(out) as journal, TemporaryDirectory(prefix="tincry-") as workspace:
        work = replace(Jobs.of(jobs), progress=None, batch_samples=_BATCH_SAMPLES)
        watcher = Watcher(path, out, recipe, loaded, work, journal, Path(workspace), on_alert or (lambda _: None))
        reporter = Reporter(out, recipe.watch.report_s)
        try:
            with suppress(KeyboardInterrupt), heeding_interrupts():
                watcher.run(reporter, stop_after_s)
        finally:
            reporter.stop()
        journal.append_csv(watcher.columns)
        refresh(out)
        return watcher.told


def _check(path: Path, out: Path, recipe: Recipe, model: Model | None) -> None:
    if not path.exists():
        raise InputError(f"{path} does not exist. If the test has not begun, name the folder that it will write to.")
    if path.resolve().is_relative_to(out) or (
        out.exists() and not (out / JOURNAL_FILE).exists() and (out.is_file() or any(out.glob("[!.]*")))
    ):
        raise InputError(f"{out} holds other files than those of an earlier watch. Choose another folder with --out.")
    if recipe.locate.sensors or recipe.load.file or recipe.load.specimens or (model and "sensor_table" in model.about):
        raise InputError("watch neither locates events nor reads load files. Use analyze or predict after the test.")
