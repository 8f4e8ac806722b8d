"""The study's table of corrected onsets, read and written for one event at a time."""

from threading import Lock

import numpy as np
import pandas as pd

from tincry.locate.onsets import matched_onsets
from tincry.readers.side.onsets import KEY
from tincry.recipes.recipe import Recipe
from tincry.store import Run
from tincry.store.signals import sources_of
from tincry.store.study import Study

_SETTING = "locate.onsets"
_COLUMNS = [*KEY, "time_s", "onset_s", "left_out", "row"]
_saving = Lock()


def corrections_in(recipe: Recipe, run: Run) -> pd.DataFrame:
    """With the `row` of each one's hit in the run, or -1."""
    if not recipe.locate.onsets:
        return pd.DataFrame(columns=_COLUMNS).astype({"time_s": float, "onset_s": float, "left_out": bool, "row": int})
    return matched_onsets(recipe.locate.onsets, recipe.read.encoding, run.hits, sources_of(run))


def keep_corrections(study: Study, run: Run, rows: np.ndarray, corrections: pd.DataFrame) -> None:
    """In place of those that these `rows` had. All others stay, whether this run has their hits or not."""
    corrections = corrections[
        corrections["row"].isin(rows) & (corrections["onset_s"].notna() | corrections["left_out"])
    ]
    keys = run.hits.iloc[corrections["row"]].reindex(columns=[*KEY, "time_s"]).set_axis(corrections.index)
    with _saving:
        earlier = corrections_in(study.recipe, run)
        table = pd.concat([earlier[~earlier["row"].isin(rows)], keys.join(corrections)])
        if table.empty:
            study.drop_table(_SETTING)
            return
        onsets_us, words = (1e6 * table["onset_s"]).round(6), np.where(table["left_out"], "yes", "no")
        study.save_table(_SETTING, table[[*KEY, "time_s"]].assign(onset_us=onsets_us, left_out=words))
