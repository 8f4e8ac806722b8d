"""Location's accuracy on pencil-lead breaks and simulated events."""

import numpy as np
import pandas as pd
from harness import REAL_DATA

import tincry
from tincry.simulate import simulate

PLATES = REAL_DATA / "plate-location"


def placed(inputs, **options):
    return tincry.analyze(inputs, clusters=1, **options).events


def plates(count, scratch):
    """Each file in turn is located with the speed calibrated on the others."""
    listed, files = pd.read_csv(PLATES / "positions.csv"), sorted(PLATES.glob(f"PLBS{count}*.pridb"))
    sensors, misses, covered, strays = PLATES / f"sensors-{count}.csv", [], [], 0
    for path in files:
        listed[listed["source"] != path.name].to_csv(scratch / "others.csv", index=False)
        events = placed(files, sensors=sensors, positions=scratch / "others.csv").query("source == @path.stem")
        own = listed[listed["source"] == path.name]
        found = pd.merge_asof(own, events.sort_values("time_s"), on="time_s", direction="nearest", tolerance=1e-3)
        miss = np.hypot(found["x_m"] * 1e3 - found["x_mm"], found["y_m"] * 1e3 - found["y_mm"])
        misses, covered = [*misses, *miss], [*covered, *(miss <= found["error_m"] * 1e3)[miss.notna()]]
        strays += events["x_m"].count() - miss.count()
    print(
        f"{count} sensors: {np.isfinite(misses).sum()} of {len(misses)} placed, and {strays} others; median "
        f"{np.nanmedian(misses):.2f} mm, 90% {np.nanquantile(misses, 0.9):.2f} mm; {np.mean(covered):.0%} in error_m"
    )
    found = tincry.train(files, sensors=sensors, positions=PLATES / "positions.csv").summary["location"]
    print(
        f"  learned, positions held out: {found['median_miss_m'] * 1e3:.1f} mm, 90% {found['miss_90_m'] * 1e3:.1f} mm,",
        end=" ",
    )
    print(f"zone {found['zone_accuracy']:.2f}; {learnt_error_holds(files, sensors):.0%} within error_m on new files")


def learnt_error_holds(files, sensors):
    """Training scales `error_m` to its own breaks, so each file is placed by a model of the others."""
    options, found = {"sensors": sensors, "positions": PLATES / "positions.csv"}, []
    for path in files:
        model = tincry.train([each for each in files if each != path], **options)
        found.append(tincry.predict(model, path, **options).summary["location"])
    return np.average([each["within_error"] for each in found], weights=[each["known_placed"] for each in found])


def simulated(seed, scratch):
    simulation = simulate("plate", seed=seed)
    simulation.sensors.to_csv(scratch / "sensors.csv", index=False)
    run = tincry.analyze(simulation.dataset, clusters=1, sensors=scratch / "sensors.csv")
    events = run.events.set_index("event_id").dropna(subset="x_m")
    truth = simulation.truth.groupby("event_id")[["x_m", "y_m"]].first().loc[events.index]
    miss = np.linalg.norm(events[["x_m", "y_m"]] - truth, axis=1)
    print(
        f"Simulated: {np.mean(miss <= events['error_m']):.1%} within error_m, median {np.median(miss) * 1e3:.2f} mm;",
        end=" ",
    )
    print(run.summary["location"])


def main(scratch):
    for seed in range(3):
        simulated(seed, scratch)
    for count in (8, 4) * PLATES.is_dir():
        plates(count, scratch)
