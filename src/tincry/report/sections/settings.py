"""Everything that it takes to repeat the run."""

from collections.abc import Iterator
from typing import Any

from tincry.report.blocks import Block, Listing, Table
from tincry.report.view import View
from tincry.report.words import listed, number


def blocks(view: View) -> Iterator[Block]:
    rows = [[key, _value(value)] for key, value in view.summary.get("auto", {}).items() if value != []]
    if rows:
        yield Table("What the automatic settings came to.", ["Setting", "Value"], rows, text_columns=2)
    if view.run.recipe.strip():
        yield Listing("To repeat the run, pass recipe.toml to --recipe:", view.run.recipe.strip())
    provenance = view.summary.get("provenance", {})
    if versions := provenance.get("versions"):
        software = ", ".join(f"{name} {version}" for name, version in versions.items())
        yield f"Made with {software}. The random seed was {provenance.get('seed')}."


def _value(value: Any) -> str:
    if isinstance(value, dict):
        if "threshold_db" in value:
            return f"{number(value['threshold_db'])} dB ({value['source']}, channel {value['channel']})"
        return ", ".join(f"{key} {_value(each)}" for key, each in value.items())
    if isinstance(value, list | tuple):
        return listed(map(_value, value), most=16)
    return number(value, 4) if isinstance(value, float) else str(value)
