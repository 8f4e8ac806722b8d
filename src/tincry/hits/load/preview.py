"""One specimen's load as an analysis would lay it, to be looked at before there is a run."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from tincry.core.errors import InputError
from tincry.core.summary import LoadEntry, OffsetCandidate
from tincry.hits.load.by_load import lay_by_load
from tincry.hits.load.inputs import mark_clipped, name_inputs
from tincry.hits.load.laying import laid_curves
from tincry.hits.settings import LoadSettings
from tincry.hits.table import Hits
from tincry.readers.side.load_curves import LoadCurve


@dataclass(frozen=True)
class Laying:
    """Without an `entry` or a `problem`, the offset is not certain, or there is no hit."""

    entry: LoadEntry | None = None
    candidates: list[OffsetCandidate] = field(default_factory=list)
    problem: str = ""
    doubts: list[str] = field(default_factory=list)


def with_named_inputs(heard: Hits, source: str, specimens: pd.DataFrame, settings: LoadSettings) -> Hits:
    """`heard` is as `heard_by` gives it."""
    table, curves = heard.all.copy(deep=False), heard.curves.copy(deep=False)
    mark_clipped(table, curves, [source])
    name_inputs(table, curves, settings, specimens.loc[[source]])
    return replace(heard, all=table, curves=curves, recipe=heard.recipe.model_copy(update={"load": settings}))


def laying_of(hits: Hits, source: str, curve: LoadCurve, specimens: pd.DataFrame, by_itself: bool = False) -> Laying:
    """`by_itself` is what the data show, whatever offset is given."""
    changes = {"stop_if_unsure": False} | ({"offset_s": "auto"} if by_itself else {})
    recipe = hits.recipe.model_copy(update={"load": hits.recipe.load.model_copy(update=changes)})
    kept = specimens[specimens["exclude"].isna() | (specimens.index == source)]
    kept = kept.assign(load_offset_s=np.nan) if by_itself else kept
    try:
        laid = laid_curves(replace(hits, recipe=recipe), hits.curves, kept, only={source: curve})
    except InputError as error:
        return Laying(problem=str(error))
    doubts = [note for each in laid.by_load for note in lay_by_load(hits.all.copy(deep=False), *each)]
    return Laying(next(iter(laid.entries), None), laid.candidates, "" if laid.unsure else " ".join(laid.notes), doubts)
