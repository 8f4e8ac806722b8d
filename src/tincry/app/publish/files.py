"""A run's own files: its tables, its methods paragraph and its report."""

import re
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from starlette.responses import FileResponse, HTMLResponse

from tincry.app.desk import Desk
from tincry.app.questions import AboutRun
from tincry.core.errors import InputError
from tincry.core.parts import stamp_of
from tincry.report.tables.sheets import CONTENTS
from tincry.report.tables.workbook import rows_of_sheet
from tincry.store.folder import stored_summary

_WORKBOOK, _METHODS = "tables/results.xlsx", "methods.txt"
_SHOWN_ROWS = 500


class OwnFile(AboutRun):
    name: str


def _own_files(run: Path) -> dict[str, Path]:
    """A summary may come from anyone, so what it lists must also lie in the run."""
    paths = {name: (run / name).resolve() for name in (stored_summary(run) or {}).get("files", [])}
    return {name: path for name, path in paths.items() if path.is_relative_to(run.resolve()) and path.is_file()}


def _own_file(run: Path, name: str) -> Path:
    if not (path := _own_files(run).get(name)):
        raise InputError(f"The run {run.name} has no file {name!r}. If it was deleted, run the analysis again.")
    return path


def _sheet(run: Path, name: str, most: int | None = None) -> list[tuple[Any, ...]]:
    try:
        return rows_of_sheet(_own_file(run, _WORKBOOK), name, most)
    except (BadZipFile, KeyError):
        raise InputError(f"{run / _WORKBOOK} was changed, and has no sheet {name!r}. Run the analysis again.") from None


def contents(desk: Desk, question: AboutRun) -> dict[str, object]:
    files = _own_files(question.run)
    sheets = _sheet(question.run, CONTENTS)[1:] if _WORKBOOK in files else []
    return {
        "tables": [{"name": name, "caption": caption} for name, caption, *_ in sheets if f"tables/{name}.csv" in files],
        "bytes": {name: path.stat().st_size for name, path in files.items()},
        "stamp": str(stamp_of(question.run / "summary.json")),
        "methods": files[_METHODS].read_text("utf-8", "replace") if _METHODS in files else "",
    }


def table(desk: Desk, question: OwnFile) -> dict[str, object]:
    headings, *rows = _sheet(question.run, question.name, _SHOWN_ROWS + 2) or [()]
    return {"name": question.name, "headings": headings, "rows": rows[:_SHOWN_ROWS], "is_cut": len(rows) > _SHOWN_ROWS}


def file(desk: Desk, question: OwnFile) -> FileResponse:
    path = _own_file(question.run, question.name)
    return FileResponse(path, filename=f"{question.run.name}-{path.name}")


def report(desk: Desk, question: AboutRun) -> HTMLResponse:
    """A watch's report reloads itself, which the page's frame forbids."""
    return HTMLResponse(
        re.sub(rb'<meta http-equiv="refresh"[^>]*>', b"", _own_file(question.run, "report.html").read_bytes())
    )
