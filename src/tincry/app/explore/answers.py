"""What is kept of a run while it is looked at."""

import hashlib
from pathlib import Path

from tincry.app.desk import Desk
from tincry.app.explore.plots import Plots
from tincry.app.explore.renaming import Renamer
from tincry.app.explore.table import HitTable
from tincry.core.errors import InputError
from tincry.core.parts import stamp_of
from tincry.store import Run
from tincry.store.signals import Signals


class Explorer:
    def __init__(self, run: Run, folder: Path, inputs: Path | None) -> None:
        if run.hits.empty:
            raise InputError(f"{folder.name} has no hits to look at. Check the threshold and the recordings.")
        self.signals = Signals(run, inputs)
        self.table = HitTable(run, folder, self.signals)
        self.plots, self.renamer = Plots(self.table), Renamer(run, folder)
        # Naming a cluster changes the summary, but not the run.
        facts = {key: value for key, value in run.summary.items() if key not in ("clustering", "files")}
        self.run_id = hashlib.sha256(f"{folder.resolve()}{facts}{run.recipe}".encode(errors="replace")).hexdigest()


def explorer_of(desk: Desk, run: Path, run_id: str = "") -> Explorer:
    """It is kept until the run is made again. A tab that was left open meanwhile knows another `run_id`."""
    moved_to = desk.moved_to(run)
    key = run, stamp_of(run / "hits.parquet"), moved_to
    explorer = desk.kept("explorer", key, lambda: Explorer(desk.run(run), run, moved_to))
    if run_id not in ("", explorer.run_id):
        raise InputError("The run has changed since this page was loaded. Reload the page.")
    return explorer
