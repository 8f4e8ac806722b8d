"""A run with only some of its specimens, so that no figure needs to know of the choice."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import pandas as pd

from tincry.core.errors import InputError, suggest
from tincry.core.words import listed
from tincry.series.view import Clock, View

# Tables without specimens that hold for each of them.
_COMMON = {"sensors", "outline", "expected_errors", "known_positions"}
_MOST_LISTED = 20


class Pooled(InputError):
    """The figure sums up all specimens."""


class Chosen(View):
    """It refuses a table that pools the specimens, of which a figure would show more than was chosen."""

    def __init__(self, whole: View, sources: Sequence[str]) -> None:
        hits = whole.run.hits[whole.run.hits["source"].isin(sources)].reset_index(drop=True)
        details, self._pooled = dict(whole.details), set[str]()
        for name, table in whole.details.items():
            if "source" in table:
                details[name] = table[table["source"].isin(sources)].reset_index(drop=True)
            elif "hit_id" in table:
                details[name] = table[table["hit_id"].isin(hits["hit_id"])].reset_index(drop=True)
            elif name not in _COMMON:
                self._pooled.add(name)
        super().__init__(replace(whole.run, hits=hits, details=details))
        self.sources = [each for each in self.sources if each["name"] in sources]

    def detail(self, name: str, clock: Clock | None = None) -> pd.DataFrame:
        if name in self._pooled:
            raise Pooled(
                "This figure sums up all specimens of the run, so none can be chosen. To leave some out, analyse "
                "the series again with the column exclude in the specimen table."
            )
        return super().detail(name, clock)


def specimen_names(view: View) -> list[str]:
    return list(dict.fromkeys(clock.source for clock in view.clocks))


def only(view: View, asked: Sequence[str]) -> View:
    """`asked` are names, patterns such as `P45_*`, or lists of those with commas."""
    names = specimen_names(view)
    for name, reason in view.summary.get("excluded", {}).items():
        if name in asked:
            raise InputError(f"The table of specimens excludes {name}{f' ({reason})' if reason else ''} from this run.")
    sources = {name for each in asked for name in _matching(each, names)}
    return view if len(sources) in (0, len(names)) else Chosen(view, sorted(sources))


def _matching(asked: str, names: Sequence[str]) -> list[str]:
    if asked in names:
        return [asked]
    pattern = asked.strip().lower().replace("[", "[[]")
    if found := [name for name in names if fnmatchcase(name.lower(), pattern)]:
        return found
    if "," in asked:
        return [name for part in asked.split(",") if part.strip() for name in _matching(part.strip(), names)]
    advice = suggest(asked, names)
    if advice.count(",") > _MOST_LISTED:
        advice = f"It has {listed(names, _MOST_LISTED)}."
    raise InputError(f"This run has no specimen {asked!r}. {advice}")
