"""`tincry info`: how each input was understood, as lines of text."""

from collections.abc import Iterator
from pathlib import Path

from tincry.core.data import Dataset
from tincry.core.errors import InputError
from tincry.hits.load.specimens import specimens_of
from tincry.hits.settings import LoadSettings
from tincry.readers.settings import ReadSettings
from tincry.readers.side.load_curves import read_load_curve
from tincry.workflows.info import contents_of, curve_file_of, extent_of, specimen_facts


def describe(dataset: Dataset, settings: ReadSettings, load: LoadSettings) -> Iterator[str]:
    specimens = specimens_of(dataset.sources, load, settings.encoding)
    for contents in contents_of(dataset):
        source, facts = contents.source, list(contents.facts())
        if path := curve_file_of(source, load, specimens):
            facts.append(("load", _load_facts(path, settings)))
        yield f"{source.name} ({source.format})"
        for heading, fact in (*facts, *specimen_facts(source, specimens)):
            yield f"  {heading.lower() + ':':<14} {fact}"
        yield ""
    for warning in (*dataset.warnings, *specimens.notes):
        yield f"Note: {warning}"


def _load_facts(path: Path, settings: ReadSettings) -> str:
    try:
        curve = read_load_curve(path, settings)
    except InputError as error:
        return str(error)
    return f"{path.name}, {extent_of(curve)}; {curve.understood}"
