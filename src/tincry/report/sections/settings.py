"""Everything that it takes to repeat the run."""

from collections.abc import Iterator
from typing import Any

from tincry.report.blocks import Block, Listing, Table
from tincry.report.view import View
from tincry.report.words import Unit, listed, number, time_unit, unit_for


def blocks(view: View) -> Iterator[Block]:
    rows = [[key, _value(key, value)] for key, value in view.summary.get("auto", {}).items() if value != []]
    if rows:
        yield Table("What the automatic settings came to.", ["Setting", "Value"], rows, text_columns=2)
    if view.run.recipe.strip():
        yield Listing("To repeat the run, pass recipe.toml to --recipe:", view.run.recipe.strip())
    provenance = view.summary.get("provenance", {})
    if versions := provenance.get("versions"):
        software = ", ".join(f"{name} {version}" for name, version in versions.items())
        yield f"Made with {software}. The random seed was {provenance.get('seed')}."


def _value(key: str, value: Any) -> str:
    if isinstance(value, dict) and "threshold_db" in value:
        return f"{number(value['threshold_db'])} dB ({value['source']}, channel {value['channel']})"
    if isinstance(value, list | tuple):
        parts = [_value(key, each) for each in value]
        return " to ".join(parts) if key.endswith("band_hz") else listed(parts, most=16)
    if not isinstance(value, float):
        return str(value)
    if key.endswith("_hz"):
        return unit_for(value, Unit("kHz", 1e-3), Unit("Hz", 1)).show(value)
    return time_unit(value).show(value) if key.endswith("_s") else number(value, 4)
