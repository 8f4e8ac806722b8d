"""Give the hits their load: from the file's own parametric inputs, or from the testing machine's curve."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tincry.core.columns import CLOCK, rows_by_clock
from tincry.core.errors import InputError
from tincry.hits.load.by_load import lay_by_load
from tincry.hits.load.inputs import forget_clipped, mark_clipped, name_inputs
from tincry.hits.load.laying import laid_curves
from tincry.hits.load.stress import add_stress
from tincry.hits.table import Hits


def with_loads(hits: Hits, specimens: pd.DataFrame, is_running: bool = False) -> Hits:
    settings, sources, recorded = hits.recipe.load, hits.dataset.sources, hits.dataset.parametrics
    if settings.file and len(sources) > 1:
        raise InputError(
            f"--load gives one test's curve, and there are {len(sources)} recordings. "
            "Name each load file like its recording, or list them with --specimens."
        )
    table = hits.all.copy(deep=False)
    curves = pd.DataFrame(columns=[*CLOCK, "time_s"]) if recorded is None else recorded.copy(deep=False)
    specimens = specimens[specimens["exclude"].isna()]
    if len(specimens) < len(sources):
        curves = curves[curves["source"].isin(specimens.index)].reset_index(drop=True)
    clipped = mark_clipped(table, curves, list(specimens.index))
    named = name_inputs(table, curves, settings, specimens)
    laid = laid_curves(replace(hits, all=table), curves, specimens)
    entries, notes = laid.entries, laid.notes
    if settings.offset_s != "auto" and not (entries or notes or settings.file):
        raise InputError("--load-offset is of use only with a load curve. Add --load.")
    if laid.curves:
        machines = pd.concat(laid.curves, ignore_index=True)
        timed = [each["source"] for each in entries if each["offset_s"] is not None]
        _give_way(machines[machines["source"].isin(timed)], table, curves)
        curves = pd.concat([curves, machines], ignore_index=True) if len(curves) else machines
    if len(curves):
        interpolate(table, curves)
    for curve, entry in laid.by_load:
        notes += lay_by_load(table, curve, entry)
    stresses, lacking = add_stress(table, curves, specimens, has_peak=not is_running)
    forget_clipped(table, clipped, {*named, "stress_pa", "strain"})
    hits = replace(hits, all=table, curves=curves).warned(*notes, *lacking)
    tables = {"parametrics": curves} if len(curves) else {}
    if laid.unsure:
        # Their strength does not depend on the clock.
        tables["unsure_curves"] = pd.concat(laid.unsure, ignore_index=True)
        add_stress(pd.DataFrame(columns=CLOCK), tables["unsure_curves"], specimens, has_peak=False)
    return hits.finding(
        {"loads": entries, "offset_candidates": laid.candidates, "clipped_inputs": clipped, "stresses": stresses},
        **tables,
    )


def _give_way(machines: pd.DataFrame, *tables: pd.DataFrame) -> None:
    """What a source's machine measured takes the place of what was recorded with its hits."""
    for name in machines.columns.difference([*CLOCK, "time_s"]):
        sources = machines["source"][machines[name].notna()].unique()
        for table in (table for table in tables if name in table):
            table[name] = table[name].mask(table["source"].isin(sources))


def interpolate(hits: pd.DataFrame, curves: pd.DataFrame) -> None:
    """Give each hit the curves' values at its time, and none outside them."""
    if "time_s" not in hits:
        return
    rows_of, times = rows_by_clock(hits), hits["time_s"].to_numpy(float)
    for name in curves.columns.difference([*CLOCK, "time_s"]):
        values, known = np.full(len(hits), np.nan), curves.dropna(subset=name)
        for clock, own in rows_by_clock(known).items():
            if (rows := rows_of.get(clock)) is not None:
                curve = known.iloc[own].sort_values("time_s", kind="stable")
                values[rows] = np.interp(times[rows], curve["time_s"], curve[name], left=np.nan, right=np.nan)
        hits[name] = hits[name].fillna(pd.Series(values, hits.index)) if name in hits else values
