"""Attenuation against known losses, and on real breaks that it was not fitted to."""

import numpy as np
import pandas as pd
from harness import REAL_DATA
from lossy import GAINS_DB, drawn_hits, held_out_scatter, located_run, plain_fit, real_breaks, simulated_run

UNLIKE = {"sensors": {"gain_scatter_db": 3}, "duration_s": 50}
SIMULATED = {
    "plate": ("plate", {"duration_s": 50}),
    "plate, 20 dB/m at 100 kHz, no echoes, unlike gains": (
        "plate",
        UNLIKE | {"plate": {"max_reflections": 0, "extensional_loss_db_m": 20, "flexural_loss_db_m": 20}},
    ),
    "coupon": ("coupon", {}),
    "coupon, twice the loss": ("coupon", {"plate": {"extensional_loss_db_m": 60, "flexural_loss_db_m": 140}}),
}
DRAWN = {
    "threshold": {},
    "threshold and clipping, 4 dB of scatter": {"scatter_db": 4, "least_db": 62, "ceiling_db": 65},
}


def drawn(scratch):
    for name, changes in DRAWN.items():
        rows = []
        for seed in range(100, 130):
            run = located_run(drawn_hits(seed, events=1000, **changes), scratch)
            losses, totals = run.details["attenuation"], run.details["index_totals"].iloc[0]
            misses = (losses["loss_db_per_m"] - [40, 30]).abs() / losses["loss_error_db_per_m"]
            rows.append(
                {
                    "amplitude (40)": losses["loss_db_per_m"][0],
                    "energy (30)": losses["loss_db_per_m"][1],
                    "within 2 errors": (misses < 2).mean(),
                    "least squares": plain_fit(run.hits.dropna(subset="distance_m"))[0],
                    "gain's miss": np.std(run.details["attenuation_gains"]["gain_db"][:6] - GAINS_DB),
                    "b (1)": totals.get("b_value", np.nan),
                    "at the source": totals.get("source_b_value", np.nan),
                }
            )
        print(f"drawn, {name}\n{pd.DataFrame(rows).agg(['mean', 'std', 'count']).round(2).to_string()}")


def simulated(scratch):
    for title, (name, changes) in SIMULATED.items():
        for seed in (101, 102, 103):
            simulation, run = simulated_run(name, seed, scratch, **changes)
            (loss, gains), losses = plain_fit(simulation.truth), run.details["attenuation"]
            found = run.details["attenuation_gains"].query("measure == 'amplitude'")["gain_db"].to_numpy()
            print(
                f"{title}, seed {seed}: true {loss:.1f} dB/m, found {losses['loss_db_per_m'][0]:.1f} ± "
                f"{losses['loss_error_db_per_m'][0]:.1f}; gains miss by {np.std(found - gains):.2f} "
                f"dB; bands {losses['loss_db_per_m'][2:].round(1).tolist()}"
            )


def held_out():
    folder = REAL_DATA / "plate-location"
    run, breaks = real_breaks(folder)
    print(run.details["attenuation"].round(1).to_string())
    for name, folds in (("files", breaks["source"]), ("places", breaks.groupby(["x_m", "y_m"]).ngroup() % 6)):
        print(f"dB between the sensors of a break, {name} held out: {held_out_scatter(folder, breaks, folds)}")


def tensile(scratch):
    """The sensors' spacing is not published. It is taken as 200 mm, crossed in the longest usual delay."""
    for file in sorted(REAL_DATA.glob("pla-tensile/*.pridb")):
        print(file.stem, located_run(file, scratch, [[0, 0], [0.2, 0]], 0.2 / 190e-6).summary["attenuation"])


def main(scratch):
    if REAL_DATA.exists():
        held_out()
        tensile(scratch)
    drawn(scratch)
    simulated(scratch)
