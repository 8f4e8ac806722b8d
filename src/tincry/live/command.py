"""`watch`: its checks, its start and its end."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from tincry.core.errors import InputError
from tincry.core.interrupts import heeding_interrupts
from tincry.core.jobs import Jobs
from tincry.core.options import Options
from tincry.core.threads import one_thread
from tincry.live.alerts import Alert
from tincry.live.locating import sensors_in
from tincry.live.loop import Watcher
from tincry.live.reporting import Reporter, refresh_report
from tincry.locate.running import given_model
from tincry.model.model import Model
from tincry.recipes.recipe import Recipe
from tincry.store import Run
from tincry.store.folder import JOURNAL_FILE
from tincry.store.journal import open_journal, sole_writer
from tincry.store.recipes import recipe_for, recipe_of
from tincry.workflows.predict import model_of

# Small, so that even a tenth of a second of signal is shared between the cores.
_BATCH_SAMPLES = 2**19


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
        **options: As for `analyze`, such as `settings={"watch.hit_rate_above": 200}`. `sensors` needs
            `speed_m_per_s` or `calibration`, and `load`, which may grow too, needs `load_offset_s`.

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
    if loaded and recipe.events.window_s == "auto" and not recipe.locate.sensors:
        # A few hits at a time do not show the delays between the sensors.
        recipe = recipe.changed({"events.window_s": loaded.about.get("event_window_s")})
    if options.get("scheduler"):
        raise InputError("watch works on this computer alone. Leave the scheduler out.")
    check_watch(path, recipe, loaded)
    _check_out(path, out)
    with sole_writer(out), open_journal(out) as journal:
        work = replace(Jobs.of(options.get("jobs")), progress=None, batch_samples=_BATCH_SAMPLES)
        watcher = Watcher(path, out, recipe, loaded, work, journal, on_alert or (lambda _: None))
        reporter = Reporter(out, recipe.watch)
        try:
            # Idle threads of the linear algebra would spin on the cores that the features need.
            with suppress(KeyboardInterrupt), heeding_interrupts(), one_thread("blas"):
                watcher.run(reporter, stop_after_s)
        finally:
            reporter.stop()
        watcher.finish()
        refresh_report(out, with_tables=True)
        return watcher.told


def check_watch(path: Path, recipe: Recipe, model: Model | None) -> None:
    """Refuse what cannot be watched, before anything is written."""
    if not path.exists():
        raise InputError(f"{path} does not exist. If the test has not begun, name the folder that it will write to.")
    _check_location(recipe, model)
    _check_load(recipe, model)


def _check_out(path: Path, out: Path) -> None:
    if path.resolve().is_relative_to(out) or (
        out.exists() and not (out / JOURNAL_FILE).exists() and (out.is_file() or any(out.glob("[!.]*")))
    ):
        raise InputError(f"{out} holds other files than those of an earlier watch. Choose another folder with --out.")


def _check_location(recipe: Recipe, model: Model | None) -> None:
    if model and "sensor_table" in model.about:
        raise InputError("watch locates by arrival times, and this model learnt places. Apply it after the test.")
    if recipe.locate.positions:
        raise InputError(
            "watch cannot calibrate. Analyse the breaks with --positions, and give --calibration that run."
        )
    for name in (name for name in ("relative", "onsets") if getattr(recipe.locate, name)):
        raise InputError(f"locate.{name} serves only for a finished test. Leave it out while you watch.")
    if recipe.locate.is_asked_for and not recipe.locate.sensors:
        raise InputError("A speed and a calibration need the sensors' positions. Add --sensors.")
    if recipe.locate.sensors:
        given_model(sensors_in(recipe), recipe.locate)


def _check_load(recipe: Recipe, model: Model | None) -> None:
    settings = recipe.load
    if settings.specimens:
        raise InputError("watch reads no table of specimens. Give the size as load.width_mm and load.thickness_mm.")
    if not settings.file:
        return
    if settings.offset_s == "auto":
        raise InputError(
            "The offset between the two clocks cannot be found while a test runs. Give --load-offset, the AE time at "
            "which the load file's time is 0. If both recordings start together, that is 0."
        )
    if not Path(settings.file).absolute().parent.is_dir() or Path(settings.file).is_dir():
        raise InputError(
            f"{settings.file} is no load file, and cannot become one. Name a file in a folder that exists."
        )
    asked = " ".join([recipe.select.filter, *(model.settings.features.columns if model else ())])
    if found := re.search(r"\b(load_n|stress_pa|displacement_m|strain)\b", asked):
        raise InputError(
            f"The filter or the model needs {found[0]}, and a load file may come later than the hits. "
            "Do without it, or record the load on a parametric input."
        )
