"""Give the hits their load: from the file's own parametric inputs, or from the testing machine's curve."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.data import Source
from tincry.errors import InputError, suggest
from tincry.load.clipping import input_limits
from tincry.load.offset import offset_by_break, offset_by_channel
from tincry.readers.load_curves import read_load_curve
from tincry.workflows.breaks import energies_of
from tincry.workflows.study import CLOCK, Study

INPUT = re.compile(r"(pa(?:ra)?\d+)(_v)?")


def add_loads(study: Study, specimens: pd.DataFrame) -> None:
    settings, sources, parametrics = study.recipe.load, study.dataset.sources, study.dataset.parametrics
    if settings.file and len(sources) > 1:
        raise InputError(
            f"--load gives one test's curve, and there are {len(sources)} recordings. "
            "Name each load file like its recording, or list them with --specimens."
        )
    parametrics = pd.DataFrame(columns=[*CLOCK, "time_s"]) if parametrics is None else parametrics.copy()
    _mark_clipped(study, parametrics)
    _name_inputs(study, parametrics)
    rows_of, inputs_of = _rows_by_source(study.hits), _rows_by_source(parametrics)
    is_series = sum(bool(each.load_file) or pd.notna(specimens.at[each.name, "load_file"]) for each in sources) > 1
    curves = []
    for source in sources:
        own = specimens.loc[source.name].dropna()
        named = settings.file or own.get("load_file")
        for_all = np.nan if settings.offset_s == "auto" else settings.offset_s
        # Each specimen has its own offset, so in a series one for all serves only where the data show none.
        offsets = own.get("load_offset_s", np.nan if is_series else for_all), for_all
        if not (path := named or source.load_file):
            continue
        hits, inputs = study.hits.iloc[rows_of.get(source.name, [])], parametrics.iloc[inputs_of.get(source.name, [])]
        try:
            curves += _placed_curve(study, source, Path(path), *offsets, hits, inputs)
        except InputError as error:
            # A file that merely lay there must not stop the analysis, nor one specimen the series.
            if settings.file or (named and not isinstance(error, _Unsure)):
                raise
            study.warnings.append(f"{source.name} is shown without its load. {error}")
    if settings.offset_s != "auto" and not curves:
        raise InputError("--load-offset is of use only with a load curve. Add --load.")
    if curves:
        machines = pd.concat(curves, ignore_index=True)
        for table in (study.hits, parametrics):
            for name in (name for name in machines.columns.difference([*CLOCK, "time_s"]) if name in table):
                table[name] = table[name].mask(table["source"].isin(machines["source"]))
        parametrics = pd.concat([parametrics, machines], ignore_index=True) if len(parametrics) else machines
    if len(parametrics):
        study.details["parametrics"] = parametrics
        interpolate(study.hits, parametrics)
    if "clipped_inputs" in study.findings:
        _forget_clipped(study)


def _rows_by_source(table: pd.DataFrame) -> dict[str, np.ndarray]:
    return table.groupby("source").indices if len(table) else {}


class _Unsure(InputError):
    """The offset is not known."""


def _mark_clipped(study: Study, parametrics: pd.DataFrame) -> None:
    """A clipped value becomes infinite, which scaling keeps and interpolation does not bridge."""
    tables = (parametrics, study.hits)
    if not (names := [name for name in dict.fromkeys([*parametrics, *study.hits]) if INPUT.fullmatch(str(name))]):
        return
    rows_of = [_rows_by_source(table) for table in tables]
    for name in names:
        columns = [table.reindex(columns=[name])[name].to_numpy(float, copy=True, na_value=np.nan) for table in tables]
        for source in study.dataset.sources:
            rows = [each.get(source.name, np.empty(0, int)) for each in rows_of]
            sampled, at_hits = (column[own][~np.isnan(column[own])] for column, own in zip(columns, rows, strict=True))
            low, high = input_limits(sampled if len(sampled) else at_hits, len(sampled) > 0)
            if np.isinf([low, high]).all():
                continue
            limits = [each for each in (low, high) if np.isfinite(each)]
            entry = {"source": source.name, "input": name, "limits": limits}
            study.findings.setdefault("clipped_inputs", []).append(entry)
            for table, column, own in zip(tables, columns, rows, strict=True):
                column[own] = np.select([column[own] <= low, column[own] >= high], [-np.inf, np.inf], column[own])
                if name in table:
                    table[name] = column


def _forget_clipped(study: Study) -> None:
    """The hits have no value where an input was clipped. The curve keeps its infinities, to show where that was."""
    hits = study.hits
    for name in {each["input"] for each in study.findings["clipped_inputs"]} & set(hits):
        unknown = (~np.isfinite(hits[name])).groupby(hits["source"], observed=True).sum()
        for each in (each for each in study.findings["clipped_inputs"] if each["input"] == name):
            each["hits"] = unknown.get(each["source"], 0)
    named = [each.name for each in study.recipe.load.parametrics.values()]
    for name in (name for name in hits if name in named or INPUT.fullmatch(str(name))):
        hits[name] = hits[name].replace([-np.inf, np.inf], np.nan)


def _name_inputs(study: Study, parametrics: pd.DataFrame) -> None:
    inputs = {found[1]: found[0] for name in (*study.hits, *parametrics) if (found := INPUT.fullmatch(str(name)))}
    for key, meaning in study.recipe.load.parametrics.items():
        if not (column := inputs.get(key.lower().removesuffix("_v"))):
            hint = suggest(key, inputs) if inputs else "They have none."
            raise InputError(f"load.parametrics: these recordings have no input {key!r}. {hint}")
        if meaning.name in study.hits and meaning.name != "load_n":
            raise InputError(
                f"load.parametrics.{key}: there is a column {meaning.name!r} already. Choose another name."
            )
        for table in (table for table in (study.hits, parametrics) if column in table):
            scaled = table[column].astype(float) * meaning.scale + meaning.offset
            table[meaning.name] = scaled.fillna(table[meaning.name]) if meaning.name in table else scaled


def _placed_curve(
    study: Study, source: Source, path: Path, offset: float, otherwise: float, hits: pd.DataFrame, inputs: pd.DataFrame
) -> list[pd.DataFrame]:
    """The curve on the clock of each section that it overlaps. Without `offset` it is the data's, or `otherwise`."""
    curve = read_load_curve(path, study.recipe.read)
    if hits.empty:
        return []
    if "time_s" not in hits or hits["time_s"].isna().all():
        raise InputError(
            f"{path} cannot be laid against {source.name}, whose hits have no times. Export them with their times, "
            "or name a recorded input as the load, such as --set load.parametrics.para1.name=load_n."
        )
    how = "given"
    if np.isnan(offset):
        found = list(_offsets(curve.table, hits[~hits["pulser"] & hits["time_s"].notna()], inputs))
        if found and np.ptp([each for each, _ in found]) <= 1:
            offset, how = found[0]
        elif np.isnan(offset := otherwise):
            raise _Unsure(
                f"The offset between the clocks of {source.name} and {path.name} is not certain from the data. Give "
                "the AE time at which the load file's time is 0: --load-offset S, or load_offset_s in --specimens."
            )
    table = curve.table.assign(time_s=curve.table["time_s"] + offset, source=source.name)
    inside = hits["time_s"].between(*table["time_s"].iloc[[0, -1]])
    if not inside.any():
        raise InputError(f"With an offset of {offset:g} s, no hit of {source.name} falls within {path.name}. Check it.")
    entry = {
        "source": source.name,
        "file": str(path),
        "columns": curve.understood,
        "offset_s": offset,
        "offset_by": how,
    }
    study.findings.setdefault("loads", []).append(entry | {"hits_outside": (~inside).sum()})
    return [table.assign(section=section) for section in hits["section"][inside].unique()]


def _offsets(curve: pd.DataFrame, hits: pd.DataFrame, inputs: pd.DataFrame) -> Iterator[tuple[float, str]]:
    """Every offset that the data make certain, the best evidence first."""
    machine = curve["time_s"].to_numpy(), curve["load_n"].to_numpy()
    recorded = inputs.dropna(axis=1, how="all") if len(inputs) else hits
    for name in (name for name in recorded if name == "load_n" or INPUT.fullmatch(name)):
        known = (
            recorded[["time_s", name]]
            .replace([-np.inf, np.inf], np.nan)
            .dropna()
            .sort_values("time_s")
            .to_numpy(float)
            .T
        )
        if (offset := offset_by_channel(known[0], known[1], *machine)) is not None:
            yield offset, f"matching the input {name}"
    # Where recording was started again, the last section is the test that the file is named after.
    if len(hits):
        last = hits[hits["section"] == hits["section"].max()].sort_values("time_s")
        if (offset := offset_by_break(last["time_s"].to_numpy(), energies_of(last), *machine)) is not None:
            yield offset, "matching the load drop to the final burst"


def interpolate(hits: pd.DataFrame, parametrics: pd.DataFrame) -> None:
    """Give each hit the curves' values at its time, and none outside them."""
    if "time_s" not in hits:
        return
    rows_of, times = hits.groupby(CLOCK, observed=True).indices, hits["time_s"].to_numpy(float)
    for name in parametrics.columns.difference([*CLOCK, "time_s"]):
        values = np.full(len(hits), np.nan)
        for clock, curve in parametrics.dropna(subset=name).groupby(CLOCK, observed=True):
            if (rows := rows_of.get(clock)) is not None:
                curve = curve.sort_values("time_s", kind="stable")
                values[rows] = np.interp(times[rows], curve["time_s"], curve[name], left=np.nan, right=np.nan)
        hits[name] = hits[name].fillna(pd.Series(values, hits.index)) if name in hits else values
