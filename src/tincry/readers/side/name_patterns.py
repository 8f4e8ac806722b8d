"""Labels from the parts of the sources' names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from tincry.core.data import Source
from tincry.core.errors import InputError
from tincry.core.words import listed

_EXAMPLE = 'Put each label in braces, with the text between them as it stands: "P{orientation}_{number}".'
# A mark parts the names if this share of them has it.
_MOST_NAMES = 0.75


def labels_by_pattern(pattern: str, sources: Sequence[Source]) -> pd.DataFrame:
    """A column of text for each name in braces, by source. `*` stands for any text, and `/` follows a folder.

    An earlier part takes all that it can, so that P0_90_2 does not join the group of P0_1.

    >>> labels_by_pattern("P{angle}_{number}", [Source("P0_90_2", ""), Source("Q1", "")])["angle"].tolist()
    ['0_90', nan]
    """
    pieces = re.split(r"\{([^{}]*)\}", unicodedata.normalize("NFC", pattern).strip().replace("\\", "/"))
    texts, names = pieces[::2], [name.strip() for name in pieces[1::2]]
    if not names or not all(names) or "source" in names or len(set(names)) < len(names) or {*"{}"} & {*"".join(texts)}:
        raise InputError(f"The pattern {pattern} must name each label once, and none as source. {_EXAMPLE}")
    if not all(text.strip("*") for text in texts[1:-1]):
        raise InputError(f"The pattern {pattern} does not show where one label ends and the next begins. {_EXAMPLE}")
    literal = (re.sub(r"(\\\*)+", "[^/]*", re.escape(text)) for text in texts)
    whole = re.compile(f"(?:.*/)?{'([^/]+)'.join(literal)}", re.IGNORECASE)
    matches = {source.name: next(filter(None, map(whole.fullmatch, _spellings(source))), None) for source in sources}
    if not any(matches.values()):
        raise InputError(f"The pattern {pattern} fits none of the names ({listed(matches)}). {_EXAMPLE}")
    rows = {name: found.groups() for name, found in matches.items() if found}
    return pd.DataFrame.from_dict(rows, "index", columns=names).astype("str").reindex(list(matches))


def _spellings(source: Source) -> list[str]:
    """Its name, then with its folders, then with its extension too."""
    paths = [(file.parent / source.name.rpartition("/")[2], file) for file in source.files[:1]]
    spellings = [source.name, *(each.as_posix() for pair in paths for each in pair)]
    return [unicodedata.normalize("NFC", each) for each in spellings]


def name_parts(sources: Sequence[Source]) -> list[str | pd.Series]:
    """The pieces of a pattern that fits most names: text that they share, and each source's value where they differ.

    >>> parts = name_parts([Source(name, "") for name in ("P0_1", "P45_1", "P0_90_2")])
    >>> [each if isinstance(each, str) else each.tolist() for each in parts]
    ['P', ['0', '45', '0_90'], '_', ['1', '1', '2']]
    """
    names = [source.name for source in sources]
    marks = "".join(mark for mark in "_- ./" if sum(mark in name for name in names) >= _MOST_NAMES * len(names))
    between = rf"(?<=[^{re.escape(marks)}])[{re.escape(marks)}](?=.)" if marks else "(?!)"
    shapes = Counter(tuple(re.findall(between, name)) for name in names)
    shape = max(shapes, key=lambda each: (shapes[each], -len(each)))
    values = labels_by_pattern("".join(f"{{{at}}}{mark}" for at, mark in enumerate([*shape, ""])), sources)
    pieces: list[str | pd.Series] = []
    for (_, part), mark in zip(values.items(), [*shape, ""], strict=True):
        pieces += [part.dropna().iloc[0]] if part.nunique() == 1 else _without_shared_letters(part)
        pieces += [mark] if mark else []
    return pieces


def _without_shared_letters(part: pd.Series) -> list[str | pd.Series]:
    """The P of P45 and P90, but not the d of dry and damp."""
    for letters in part.str.extract(r"^([^\W\d_]+)[-+±]?\d")[0].mode()[:1]:
        if part.dropna().str.match(f"{re.escape(letters)}.").all():
            return [letters, part.str.removeprefix(letters)]
    return [part]
