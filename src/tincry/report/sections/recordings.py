"""What each recording holds, and how it was read."""

from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from tincry.report.blocks import Block, Table
from tincry.report.view import Clock, View
from tincry.report.words import MISSING, listed, number


def blocks(view: View) -> Iterator[Block]:
    if view.sources:
        loads = {each["source"]: each for each in view.summary.get("loads", [])}
        header = ["Recording", "Format", "How it was read", "Hits", "Waveforms"]
        caption = "The input. summary.json has each file's path and checksum."
        yield Table(caption, header, [_source(source, loads) for source in view.sources], text_columns=3)
    if len(view.rows):
        yield _activity(view)


def _source(source: dict[str, Any], loads: dict[str, Any]) -> list[str]:
    # A Windows path splits at either kind of slash, wherever the run was made.
    facts = [listed(PureWindowsPath(file["path"]).name for file in source.get("files", []))]
    facts += [f"{key}: {value}" for key, value in source.get("details", {}).items()]
    if load := loads.get(source["name"]):
        facts.append(
            f"Load: {PureWindowsPath(load['file']).name}, shifted by {load['offset_s']:+.2f} s ({load['columns']})"
        )
    if source.get("stream_s"):
        facts.append(f"{number(source['stream_s'])} s of continuous signal")
    if not source.get("calibrated", True):
        facts.append("gain unknown, so amplitudes are relative")
    counts = [f"{source.get(key, 0):,}" for key in ("hits", "waveforms")]
    return [source["name"], source["format"], "; ".join(filter(None, facts)), *counts]


def _activity(view: View) -> Table:
    header = ["Recording", "Channels", "Hits", "First hit (s)", "Last hit (s)"]
    header += [f"Loudest ({view.amplitude_unit})", f"Energy ({view.energy_unit})"]
    rows = [_clock(view, clock) for clock in view.clocks]
    if view.summary.get("breaks"):
        header.append("Break (s)")
        for row, clock in zip(rows, view.clocks, strict=True):
            row.append(number(clock.break_s, 5))
    if view.clusters and not view.is_one_population:
        header.append(
            f"Hits in {view.nouns if len(view.clusters) > 1 else view.noun} {_span(view.classes or view.clusters)}"
            + view.before_the_break
        )
        for row, clock in zip(rows, view.clocks, strict=True):
            counted = view.counted_of(clock.rows)
            sizes = np.bincount(view.cluster[counted], minlength=max(view.clusters) + 1)[view.clusters]
            row.append(" / ".join(f"{size:,}" for size in sizes))
    return Table("The specimen's hits in each recording.", header, rows, text_columns=2)


def _span(clusters: list[int] | list[str]) -> str:
    return " / ".join(map(str, clusters)) if len(clusters) <= 4 else f"{clusters[0]} to {clusters[-1]}"


def _clock(view: View, clock: Clock) -> list[str]:
    channels, amplitudes, energies = (
        view.column(column)[view.known(clock.rows, column)] for column in ("channel", "amplitude_db", "energy_aj")
    )
    times = clock.when[[0, -1]] if clock.timed and len(clock.rows) else [None, None]
    return [
        clock.name,
        listed(np.unique(channels).astype(int), most=8) or MISSING,
        f"{len(clock.rows):,}",
        *(number(time, 4) for time in times),
        number(amplitudes.max() if len(amplitudes) else None),
        number(energies.sum() if len(energies) else None),
    ]
