"""Which source a name in a user's table means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from tincry.core.data import Source
from tincry.core.errors import InputError

_Parts = tuple[str, ...]
# Whether every part that was written agrees, and how many parts do, counted from the file's name.
_Likeness = tuple[bool, int]


def match_sources(names: pd.Series, sources: Sequence[Source], origin: str) -> pd.Series:
    """The source's own name for each of `names`, and missing where there is none.

    Letter case, folders and extensions may differ. A name that fits several sources equally is refused. One with
    another folder or extension counts only if no other name in the table fits that source as well.

    >>> match_sources(pd.Series(["old/BEAM1.dta", "beam2"]), [Source("beam1", "Mistras")], "x.csv").tolist()
    ['beam1', nan]
    """
    paths = _paths_by_file_name(sources)
    own = {source.name for source in sources}
    matched = {}
    claims: dict[str, dict[_Parts, _Likeness]] = defaultdict(dict)
    guesses = []
    for name in names.dropna().unique():
        parts = _parts(name)
        likeness = {name: (True, len(parts))} if name in own else _likenesses(parts, paths)
        best = [source for source in likeness if likeness[source] == max(likeness.values())]
        if len(best) == 1:
            claims[best[0]][parts] = likeness[best[0]]
            guesses.append((name, parts, best[0]))
        elif best:
            raise InputError(
                f"{origin}: the source {name!r} may be {best[0]!r} or {best[1]!r}. Write the one that you mean."
            )
    for name, parts, source in guesses:
        claim = claims[source][parts]
        if claim[0] or all(claim > rival for other, rival in claims[source].items() if other != parts):
            matched[name] = source
    return names.map(matched).astype("str")


def _parts(path: str) -> _Parts:
    """A spreadsheet saves the name 007 as 7."""
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", path).casefold())
    return tuple(re.sub(r"^0+(?=\d+$)", "", part.strip(" :")) for part in parts if part not in ("", ".")) or ("",)


def _paths_by_file_name(sources: Sequence[Source]) -> dict[str, list[tuple[str, _Parts]]]:
    paths = defaultdict(list)
    for source in sources:
        files = [file.absolute() for file in source.files]
        for path in (source.name, *files, *(file.with_suffix("") for file in files)):
            parts = _parts(str(path))
            paths[parts[-1]].append((source.name, parts))
    return paths


def _likenesses(parts: _Parts, paths: dict[str, list[tuple[str, _Parts]]]) -> dict[str, _Likeness]:
    bare = parts if parts[-1] in paths else _parts(re.sub(r"\.[a-z][a-z0-9]{1,5}$", "", "/".join(parts)))
    found: dict[str, _Likeness] = {}
    for source, path in paths.get(bare[-1], ()):
        agree = [ours == theirs for ours, theirs in zip(reversed(bare), reversed(path), strict=False)]
        shared = [*agree, False].index(False)
        # A folder in a source's name tells it from a namesake, so there another folder means another source.
        if shared >= min(len(bare), len(_parts(source))):
            found[source] = max(found.get(source, (False, 0)), (bare == parts and shared == len(parts), shared))
    return found
