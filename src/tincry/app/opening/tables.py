"""A table's headings as the page shows them, with what each may be changed to."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tincry.app.opening.memory import key_of_table
from tincry.core.needs import Meaning
from tincry.readers.tables.choices import choices_for, offered_unit
from tincry.readers.tables.clock_times import CLOCK_UNIT


def table_form(file: Path, meanings: Sequence[Meaning], is_curve: bool) -> dict[str, Any]:
    return {
        "file": file,
        "key": key_of_table(meanings),
        "is_curve": is_curve,
        "meanings": [asdict(each) for each in meanings],
        "units": [offered_unit(each) for each in meanings],
        # A heading that is blank cannot be named in a recipe, and a clock's parts are read together.
        "fixed": [not each.heading or each.unit == CLOCK_UNIT for each in meanings],
        "choices": [asdict(each) for each in choices_for(meanings, is_curve)],
    }
