"""What a reader made of a table's headings, and what it needs to be told. The app asks for it with a form."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Meaning:
    """One heading as the file has it, with a few of its values, and the `column` that it became, if any.

    `unit` is the one that its values were taken to be in. It `is_unsure` if that is unknown, or if another heading
    could be the same column. One that became no column may still be carried along under its own name.
    """

    heading: str
    values: tuple[str, ...]
    column: str = ""
    unit: str = ""
    is_unsure: bool = False
    is_carried: bool = False


@dataclass(frozen=True)
class Need:
    """The `setting` that would let a `file` be read, with the file's own `choices` or `meanings` where it has some."""

    setting: str
    file: Path
    # A few words on each.
    choices: dict[str, str] = field(default_factory=dict)
    meanings: tuple[Meaning, ...] = ()
