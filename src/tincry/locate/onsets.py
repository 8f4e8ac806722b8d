"""The user's corrections of onsets, laid on the hits, and the events that they move."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.core.data import Source
from tincry.core.location_summary import LocationEntry
from tincry.hits.table import Hits
from tincry.locate.arrivals import Cells
from tincry.locate.locator import Locator
from tincry.readers.side.onsets import KEY, read_onsets
from tincry.readers.side.source_names import match_sources
from tincry.readers.tables.raw_tables import name_rows

# A spreadsheet rounds times when it saves them. Another test that was saved under the same name is further off.
_SAME_TIME_S = 1e-3


def matched_onsets(path: str, encoding: str, hits: pd.DataFrame, sources: Sequence[Source]) -> pd.DataFrame:
    """The table of `read_onsets`, with the `row` of each one's hit among `hits`, or -1."""
    table = read_onsets(path, encoding)
    named = table.assign(source=match_sources(table["source"], sources, path), line=table.index)
    own = hits.reindex(columns=KEY).assign(row=np.arange(len(hits)), own_time_s=floats(hits, "time_s"))
    pairs = named.dropna(subset="source").merge(own[own["record"].isin(table["record"])], on=KEY)
    pairs = pairs[~((pairs["own_time_s"] - pairs["time_s"]).abs() > _SAME_TIME_S)].drop_duplicates("line")
    return table.assign(row=pairs.set_index("line")["row"].reindex(table.index, fill_value=-1))


def _onsets_of(hits: Hits) -> pd.DataFrame:
    return matched_onsets(hits.recipe.locate.onsets, hits.recipe.read.encoding, hits.all, hits.dataset.sources)


def with_onsets_checked(hits: Hits) -> Hits:
    """With a warning of the rows that will do nothing."""
    if not (path := hits.recipe.locate.onsets) or hits.all.empty:
        return hits
    if hits.recipe.locate.zones_only:
        return hits.warned(f"The onsets in {path} are not used, as the events get zones only.")
    table = _onsets_of(hits)
    if len(lines := table.index[table["row"] < 0]):
        return hits.warned(f"{path}, {name_rows(lines)}: no hit has this source, channel, record and time.")
    return hits


def corrected_events(
    hits: Hits, cells: Cells, times: pd.Series, locator: Locator
) -> tuple[Hits, pd.DataFrame, LocationEntry]:
    """The places of the events that have corrections, indexed by their rows in `cells`."""
    if not (path := hits.recipe.locate.onsets):
        return hits, pd.DataFrame(), {}
    table = _onsets_of(hits)
    table = table[(table["row"] >= 0) & (table["onset_s"].notna() | table["left_out"])]
    if len(idle := table.index[~table["row"].isin(cells.rows.ravel())]):
        hits = hits.warned(f"{path}, {name_rows(idle)}: the hit takes no part in location, so this changes nothing.")
    if (table := table.drop(index=idle)).empty:
        return hits, pd.DataFrame(), {}
    events = np.flatnonzero(np.isin(cells.rows, table["row"]).any(axis=1))
    found = locator.placing(hits.all, Cells(cells.rows[events], cells.event_ids[events]), times, table)
    entry = LocationEntry(
        corrected_events=len(events),
        set_onsets=int((~table["left_out"]).sum()),
        left_out_hits=int(table["left_out"].sum()),
    )
    return hits, found.table.set_axis(events), entry
