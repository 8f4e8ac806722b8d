"""The answers that join the table and the signals."""

import hashlib
import io
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from tincry.app.desk import Desk
from tincry.app.explore.questions import Choice, HitQuestion, Labelling
from tincry.app.explore.renaming import Renamer
from tincry.app.explore.table import HitTable
from tincry.core.columns import floats
from tincry.core.errors import InputError
from tincry.core.parts import stamp_of
from tincry.core.quantities import quantity
from tincry.core.settings import Settings
from tincry.plot import style
from tincry.store import Run
from tincry.store.signals import Signals
from tincry.store.spreadsheet import write_csv

_EXPORTED_ROWS = 20_000


class Explorer:
    def __init__(self, run: Run, folder: Path, inputs: Path | None) -> None:
        if run.hits.empty:
            raise InputError(f"{folder} has no hits to look at.")
        self._folder, self.table = folder, HitTable(run, folder)
        # Naming a cluster changes the summary, but not the run.
        facts = {key: value for key, value in run.summary.items() if key not in ("clustering", "files")}
        self.run_id = hashlib.sha256(f"{folder.resolve()}{facts}{run.recipe}".encode(errors="replace")).hexdigest()
        self.renamer = Renamer(run, folder)
        self.signals = Signals(run, inputs, run.folder)

    def about(self, _: Settings) -> dict[str, object]:
        table, sensors = self.table, self.table.run.details.get("sensors", pd.DataFrame(columns=["channel"]))
        files = [Path(file["path"]) for source in table.run.summary["sources"] for file in source["files"]]
        places = files if len(files) <= 4 else dict.fromkeys(path.parent for path in files)
        inputs = " ".join(f'"{each}"' for each in places)
        folder = self._folder.resolve()
        return {
            "id": self.run_id,
            "title": folder.name,
            "hits": len(table.hits),
            "columns": {name: quantity(name).label for name in table.numeric},
            "colourings": table.colourings,
            "choices": {
                name: table.groups(name).categories.tolist() for name in (table.colourings[0], "source", "channel")
            },
            "sensors": {
                name: floats(sensors, name) * quantity(name).unit.per_si for name in ("channel", "x_m", "y_m", "z_m")
            },
            "palette": [style.colour(number) for number in range(9)],
            "missing": self.signals.missing(),
            "train": f'tincry train {inputs or "INPUT"} --labels "{folder}" --recipe "{folder / "recipe.toml"}"',
        }

    def counts(self, choice: Choice) -> dict[str, object]:
        table, selected = self.table, self.table.selected(choice)
        return {
            "shown": table.filtered(choice).sum(),
            "selected": None if selected is None else selected.sum(),
            "legend": table.legend(choice),
            "labels": table.labelled["label"].cat.categories.tolist(),
            "labelled": table.labelled["label_origin"].value_counts().to_dict(),
            "unmatched": table.unmatched_labels,
        }

    def hit(self, question: HitQuestion) -> dict[str, object] | None:
        row, place, count = self.table.stepped(question)
        if row is None:
            return None
        places = [self.table.values(axis, slice(row, row + 1))[0] for axis in question.axes]
        return {"row": row, "place": place, "count": count, "places": places}

    def label(self, labelling: Labelling) -> int:
        count = self.table.label(labelling)
        self.renamer.catch_up()
        return count

    def undo(self, labelling: Labelling) -> bool:
        is_undone = self.table.labels.undo(labelling.tab)
        self.renamer.catch_up()
        return is_undone

    def check_run(self, run_id: str) -> None:
        """A tab that was left open knows hits and clusters as they were in an earlier run."""
        if run_id not in ("", self.run_id):
            raise InputError("The run has changed since this page was loaded. Reload the page.")

    def export(self, request: Request) -> Response:
        self.check_run(request.query_params.get("run", ""))
        rows = self.table.chosen(Choice.model_validate_json(request.query_params.get("choice", "{}")))

        def pieces() -> Iterator[bytes]:
            for start in range(0, len(rows) or 1, _EXPORTED_ROWS):
                write_csv(
                    self.table.exported(rows[start : start + _EXPORTED_ROWS]), piece := io.BytesIO(), header=not start
                )
                yield piece.getvalue()

        return StreamingResponse(
            pieces(), 200, {"Content-Disposition": "attachment; filename=selection.csv"}, "text/csv"
        )


def explorer_of(desk: Desk, run: Path) -> Explorer:
    """It is kept until the run is made again. Naming a cluster changes the summary, but not the hits."""
    key = run, stamp_of(run / "hits.parquet")
    return desk.kept("explorer", key, lambda: Explorer(desk.run(run), run, desk.moved_inputs))
