"""`tables/`: each table of the report as CSV and LaTeX, some for programs in SI units, and all in one workbook."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.report.blocks import Table
from tincry.report.tables.latex import as_latex
from tincry.report.tables.numbers import as_numbers
from tincry.report.tables.sheets import CONTENTS, Sheet
from tincry.series.view import View
from tincry.store.spreadsheet import write_csv

# Besides our own, those that Excel refuses for a sheet, or Windows for a file.
_RESERVED = re.compile(rf"specimens|groups|clusters|stages|{CONTENTS.lower()}|history|con|prn|aux|nul|(com|lpt)\d")
# A sheet's name holds 31, and a namesake gets a number.
_MOST_LETTERS = 27


def free_name(wanted: str, taken: set[str]) -> str:
    """One that suits a file, a sheet and a label in LaTeX, whatever a user's text it holds. It is added to `taken`.

    >>> taken = set()
    >>> [free_name(each, taken) for each in ("By ../Güte*", "by gute", "groups", "試験")]
    ['by-gute', 'by-gute-2', 'groups-2', 'table']
    """
    letters = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode().lower()
    stem = re.sub("[^a-z0-9]+", "-", letters)[:_MOST_LETTERS].strip("-") or "table"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    name = next(each for each in names if each not in taken and not _RESERVED.fullmatch(each))
    taken.add(name)
    return name


def write_tables(view: View, tables: Sequence[Table], folder: Path) -> None:
    """Each of `tables` has a `free_name`."""
    from tincry.report.tables.workbook import write_workbook

    folder.mkdir(parents=True, exist_ok=True)
    for table in tables:
        (folder / f"{table.name}.tex").write_text(as_latex(table), encoding="utf-8", errors="replace")
    sheets = [*(Sheet(table.name, table.caption, as_numbers(table)) for table in tables), *_in_si_units(view)]
    for sheet in sheets:
        write_csv(sheet.table, folder / f"{sheet.name}.csv")
    write_workbook(sheets, folder / "results.xlsx")


def _in_si_units(view: View) -> Iterator[Sheet]:
    units = "in the units that end the columns' names."
    if len(view.run.hits):
        yield Sheet("specimens", f"One row a specimen, {units}", _specimens(view))
    if len(groups := view.detail("group_means")):
        yield Sheet("groups", f"One row a group and measure, {units}", groups)
    if len(stages := view.detail("found_stages")):
        yield Sheet("stages", f"One row a stage, as train takes them, {units}", stages)
    if len(clusters := view.detail("clusters")):
        names = clusters[["cluster"]].assign(name=clusters["cluster"].map(view.given_name))
        yield Sheet("clusters", f"One row a {view.noun}, {units}", names.merge(clusters))


def _specimens(view: View) -> pd.DataFrame:
    """The user's columns, then the results."""
    results, own = view.detail("specimen_results"), view.detail("specimens")
    if results.empty or own.empty:
        return results
    joined = results[["source"]].join(own.set_index("source").apply(_numbers_if_exact), on="source")
    return joined.merge(results, on="source", suffixes=("_input", ""))


def _numbers_if_exact(texts: pd.Series) -> pd.Series:
    """A column of sizes becomes numbers, but none with a value such as 007 or 1.10, which would read otherwise."""
    numbers = pd.to_numeric(texts, errors="coerce")
    is_exact = np.isfinite(numbers) & (numbers.map("{:g}".format) == texts)
    return numbers if (is_exact | texts.isna()).all() else texts
