"""Which recordings share their sensors, and which file says where those are."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import count
from pathlib import Path

import pandas as pd

from tincry.app.series.sheet import edit_sheet
from tincry.core.data import Dataset
from tincry.hits.load.specimens import specimens_of
from tincry.store.study import SENSOR_FILES, Study


def channels_by_source(dataset: Dataset) -> dict[str, list[int]]:
    found = {source.name: set[int]() for source in dataset.sources}
    for source, channel in dataset.hits[["source", "channel"]].dropna().drop_duplicates().to_numpy():
        found[source].add(int(channel))
    for each in dataset.recordings:
        found[each.source].update(map(int, each.channels))
    return {source: sorted(channels) for source, channels in found.items()}


class Layouts:
    """`files` has the sensor file of each recording that is analysed, which is empty where it has none."""

    def __init__(self, study: Study, dataset: Dataset) -> None:
        self.study, self.dataset, self.recipe = study, dataset, study.recipe
        specimens = specimens_of(dataset.sources, self.recipe.load, self.recipe.read.encoding)
        self._in_column, excluded = specimens.given("sensors"), specimens.given("exclude")
        names = [source.name for source in dataset.sources if source.name not in excluded]
        self.files: dict[str, str] = {name: self._in_column.get(name, self.recipe.locate.sensors) for name in names}

    def groups(self, channels: Mapping[str, list[int]]) -> list[list[str]]:
        """Recordings without a file are taken to differ where their channels do: channel 1 may stand anywhere."""
        found = defaultdict(list)
        for name, file in self.files.items():
            found[file or tuple(channels[name])].append(name)
        return list(found.values())

    def save(self, sources: Collection[str], table: pd.DataFrame) -> None:
        """Into a file of the study's own that no other recording has."""
        taken = {Path(file) for name, file in self.files.items() if name not in sources}
        own = [Path(self.files[name]) for name in sources if self.study.has_drawn(self.files[name])]
        name = next((each.name for each in own if each not in taken), None) or self._free_name()
        self.assign(dict.fromkeys(sources, str(self.study.write_table(name, table))))

    def _free_name(self) -> str:
        names = (SENSOR_FILES.replace("*", f"-{each}" if each > 1 else "") for each in count(1))
        return next(each for each in names if not (self.study.folder / each).exists())

    def assign(self, changes: Mapping[str, str]) -> None:
        """One file for all is a setting. Else each stands in the table of specimens, and none serves unasked."""
        if (wanted := self.files | dict(changes)) == self.files:
            return
        for_all = next(iter(wanted.values())) if len(set(wanted.values())) == 1 else ""
        cells = {name: "" if for_all else file for name, file in wanted.items()}
        if any(cell != self._in_column.get(name, "") for name, cell in cells.items()):
            edit_sheet(self.study, self.dataset.sources, {"sensors": cells}, self._with_column_free)
        self.study.change({"locate.sensors": for_all or None})

    def _with_column_free(self, sheet: pd.DataFrame) -> pd.DataFrame:
        """A column `sensors` that names no files is the user's own, such as the sensors' make."""
        is_users = not self._in_column and sheet.reindex(list(self.files), columns=["sensors"]).notna().any(axis=None)
        return sheet.rename(columns={"sensors": "sensors used"} if is_users else {})
