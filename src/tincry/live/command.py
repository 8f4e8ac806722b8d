"""`watch`: its checks, its start and its end."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from tincry.core.errors import InputError
from tincry.core.interrupts import heeding_interrupts
from tincry.core.jobs import Jobs
from tincry.core.options import Options
from tincry.live.alerts import Alert
from tincry.live.loop import Watcher
from tincry.live.reporting import Reporter, refresh
from tincry.model.model import Model
from tincry.recipes.recipe import Recipe
from tincry.store import Run
from tincry.store.folder import JOURNAL_FILE
from tincry.store.journal import open_journal, sole_writer
from tincry.store.recipes import recipe_for, recipe_of
from tincry.workflows.predict import model_of

# Small, so that even a tenth of a second of signal is shared between the cores.
_BATCH_SAMPLES = 2**18


def watch(
    path: str | Path,
    *,
    out: str | Path,
    model: str | Path | Run | Model | None = None,
    stop_after_s: float | None = None,
    on_alert: Callable[[Alert], None] | None = None,
    **options: Unpack[Options],
) -> dict[str, str]:
    """Follow a growing file, or a folder that gains files, into the run folder `out`. Called again, it goes on.

    Args:
        path: The file or the folder.
        out: The run folder, which holds the journal.
        model: As for `predict`. Without one, the hits are only measured.
        stop_after_s: End when nothing has changed for so many seconds. Without it, the watch ends at Ctrl+C.
        on_alert: Called with each alert, as a dictionary.
        **options: As for `analyze`, such as `settings={"watch.hit_rate_above": 200}`.

    Returns:
        Why any file could not be read, by its name.

    Examples:
        ```python
        tincry.watch("running.pridb", out="live", model="stage-model", on_alert=print)
        ```
    """
    path, out = Path(path).absolute(), Path(out).resolve()
    loaded = None if model is None else model_of(model)
    recipe = recipe_for(loaded, options) if loaded else recipe_of(options)
    if loaded and recipe.events.window_s == "auto":
        # A few hits at a time do not show the delays between the sensors.
        recipe = recipe.changed({"events.window_s": loaded.about.get("event_window_s")})
    if options.get("scheduler"):
        raise InputError("watch works on this computer alone. Leave the scheduler out.")
    _check(path, out, recipe, loaded)
    with sole_writer(out), open_journal(out) as journal:
        work = replace(Jobs.of(options.get("jobs")), progress=None, batch_samples=_BATCH_SAMPLES)
        watcher = Watcher(path, out, recipe, loaded, work, journal, on_alert or (lambda _: None))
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
