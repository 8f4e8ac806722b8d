"""Lamb curves against Vallen's, and the range from one sensor on simulated and real bursts."""

import numpy as np
import pandas as pd
from harness import REAL_DATA
from plates import (
    ALUMINIUM,
    RATE_HZ,
    SIMULATED,
    bursts_at,
    by_speeds,
    scanned_speeds,
    simulators_curves,
    vallen_curve,
    vallen_table,
)

import tincry
from tincry.waves import distance_from_lag, flexural_lag, lamb

FREQUENCY_HZ = 300e3


def main(scratch):
    simulated_ranges()
    if REAL_DATA.is_dir():
        against_vallen()
        real_lags()


def against_vallen():
    """Where the two differ, the plain scan decides."""
    table = vallen_table(REAL_DATA)
    for mode in ("A0", "S0", "A1", "S1"):
        for column, kind in enumerate(("Phase", "Group")):
            hz, theirs = vallen_curve(table, kind, mode)
            # Vallen's S1 takes in the backward branch.
            curves = lamb(hz, **ALUMINIUM, modes=[mode, f"{mode}b"])
            both = (
                curves.pivot(index="frequency_hz", columns="mode", values=f"{kind.lower()}_m_per_s").loc[hz].to_numpy()
            )
            ours = both[np.arange(len(hz)), np.nanargmin(np.abs(both - theirs[:, None]), axis=1)]
            miss = np.abs(theirs / ours - 1)
            print(
                f"{mode} {kind}: {(miss < 1e-3).sum()} of {len(hz)} within 0.1%;",
                f"median {np.median(miss):.5%}, worst {miss.max():.5%}",
            )
            if (off := miss >= 1e-3).any():
                scanned = [scanned_speeds(each, mode[0], ALUMINIUM, 20_000)[int(mode[1]), column] for each in hz[off]]
                print(
                    f"    the others, at {hz[off].min() / 1e6:.4f} to {hz[off].max() / 1e6:.4f} MHz:",
                    f"the scan is within {np.abs(scanned / ours[off] - 1).max():.1e} of ours",
                )


def simulated_ranges():
    exact, own = lamb(FREQUENCY_HZ, **by_speeds(**SIMULATED)), simulators_curves(FREQUENCY_HZ)

    def report(name, signals, rate_hz, true_m, curves=own):
        lags = [flexural_lag(each, rate_hz, FREQUENCY_HZ) for each in signals]
        miss = np.abs(distance_from_lag(lags, curves, FREQUENCY_HZ) / true_m - 1)
        print(
            f"{name}: {np.isfinite(miss).sum()} of {len(miss)} get a range, {(miss < 0.1).sum()} within 10%;",
            f"median miss {np.nanmedian(miss):.1%}, worst {np.nanmax(miss):.1%}",
        )

    distances = np.linspace(0.1, 0.8, 15)
    signals = np.concatenate([bursts_at(distances, share) for share in (0.3, 0.6, 0.9)])
    report("No edges", signals, RATE_HZ, np.tile(distances, 3))
    report("No edges, by the exact speeds", signals, RATE_HZ, np.tile(distances, 3), exact)
    simulation = tincry.simulate.simulate("plate")
    hits, waveforms = simulation.dataset.hits, simulation.dataset.waveforms
    paired = pd.merge_asof(
        hits[["hit_id", "time_s", "channel"]].astype({"channel": int}).sort_values("time_s"),
        simulation.truth[["time_s", "channel", "distance_m"]].astype({"channel": int}).sort_values("time_s"),
        on="time_s",
        by="channel",
        direction="nearest",
    )
    rate_hz = waveforms.index["rate_hz"].iloc[0]
    report("The scenario plate", waveforms.select(paired["hit_id"]), rate_hz, paired["distance_m"].to_numpy())


def real_lags():
    rows = []
    for path in sorted((REAL_DATA / "source-depth").glob("position-*.npz")):
        with np.load(path) as file:
            lags = [flexural_lag(each, float(file["rate_hz"]), FREQUENCY_HZ) * 1e6 for each in file["waveforms"]]
            keys = {"position": path.stem[-2:], "depth": file["depth"], "channel": file["channel"]}
        rows.append(pd.DataFrame(keys | {"lag_us": lags}))
    summary = pd.concat(rows).pivot_table("lag_us", ["channel", "depth"], "position", ["median", "count"])
    print(f"Lags in µs, of 28 breaks a cell:\n{summary.round(1).to_string()}")
