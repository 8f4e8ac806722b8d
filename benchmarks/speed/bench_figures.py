"""Figures of very many made-up hits, and the report of a very long series."""

import numpy as np
import pandas as pd
from harness import race, result, seconds
from made_runs import made_hits, unclustered
from matplotlib.figure import Figure

import tincry
from tincry.report import write_report


def main(scratch, hits=1_000_000, specimens=500):
    table = made_hits(hits)
    run, ours, theirs = unclustered(table), scratch / "ours.pdf", scratch / "theirs.pdf"

    def plain_matplotlib():
        axes = Figure(figsize=(85 / 25.4, 2.5)).subplots()
        axes.scatter(table["duration_s"], table["amplitude_db"], s=1, lw=0, rasterized=True)
        axes.set_xscale("log")
        axes.figure.savefig(theirs, dpi=600)

    race(
        f"A PDF of {hits:,} hits at 85 mm and 600 dpi",
        lambda: tincry.plot.save(run, "amplitude-duration", ours, width_mm=85),
        plain_matplotlib,
        "Matplotlib's rasterised scatter",
        target=1,
        rounds=2,
    )
    print(f"It has {ours.stat().st_size / 1e3:.0f} kB")

    series = pd.concat([made_hits(120, source=f"s{each}") for each in range(specimens)], ignore_index=True)
    run = unclustered(series.assign(energy_aj=np.arange(len(series)) + 1.0, strain=series["time_s"] / 1e4))
    taken = seconds(lambda: write_report(run, scratch))
    result(f"The report of {specimens} specimens, on one core", taken, 10, "a wait of 10 s", 1)
    print(f"It has {(scratch / 'report.html').stat().st_size / 1e6:.1f} MB")
