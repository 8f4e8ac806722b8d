"""Ten times the job may take 11 times as long. Each function prepares a job of some size, and gives its work."""

from functools import partial

import numpy as np
import pandas as pd
from bench_fatigue import fatigue_test
from cyclic import programme
from harness import race
from made_runs import clustered, made_hits, unclustered
from mapped import hits_of, sensor_file
from plates import carbon
from structures import HoledPlate, Plate
from threadpoolctl import threadpool_limits

import tincry
from tincry.core.columns import XYZ
from tincry.labels.labelling import with_labels
from tincry.locate.dense_spots import Ground, dense_spots
from tincry.waves import laminate


def locating(structure, events, scratch, breaks=0, **options):
    """With an estimated speed, unless the first events are `breaks` at known positions."""
    random = np.random.default_rng(0)
    sources = structure.sources(events, random)
    hits = tincry.find_hits(hits_of(structure, sources, random), jobs=1)
    if breaks:
        options["positions"] = scratch / f"positions-{breaks}.csv"
        pd.DataFrame(sources[:breaks], columns=XYZ).assign(time_s=range(breaks)).to_csv(options["positions"])
    sensors = sensor_file(structure, scratch / f"sensors-{len(structure.sensors)}.csv")
    return partial(tincry.locate_events, hits, sensors=sensors, jobs=1, **options)


def plate_with(sensors):
    plate = Plate()
    plate.sensors = plate.sources(sensors, np.random.default_rng(1))
    return plate


def events_located(count, scratch):
    return locating(Plate(), count, scratch)


def sensors_locating(count, scratch):
    return locating(plate_with(count), 500, scratch)


def sensors_planned(count, scratch):
    sensors = sensor_file(plate_with(count), scratch / f"planned-{count}.csv")
    return partial(tincry.plan_sensors, sensors, speed_m_per_s=5000, timing_error_s=1e-6)


def breaks_in_a_calibration_with_its_map(count, scratch):
    return locating(Plate(), count, scratch, breaks=count)


def corners_of_a_hole(count, scratch):
    ring = 320 + 280j + 100 * np.exp(2j * np.pi * np.arange(count) / count)
    rows = [*HoledPlate.outline.splitlines()[:-1], *(f"hole,{each.real:f},{each.imag:f}," for each in ring)]
    (path := scratch / f"outline-{count}.csv").write_text("\n".join(rows))
    return locating(HoledPlate(), 300, scratch, settings={"locate.outline": str(path)})


def events_searched_for_dense_spots(count, scratch):
    random = np.random.default_rng(0)
    xyz = np.r_[random.random((count // 2, 3)), random.normal(0.3, [0.1, 0.005, 0], (count // 2, 3))] * [1, 1, 0]
    return partial(dense_spots, xyz, random.uniform(0.001, 0.004, count), Ground(xyz, 2))


def specimens_analysed(count, scratch):
    table = pd.concat([made_hits(1000 + each, source=f"s{each}") for each in range(count)], ignore_index=True)
    return partial(clustered, table, clusters=3, jobs=1)


def tables_of_hits_read(count, scratch):
    (folder := scratch / f"tables-{count}").mkdir(exist_ok=True)
    for each in range(count):
        made_hits(100 + each).drop(columns="source").to_csv(folder / f"{each}.csv", index=False)
    return partial(tincry.find_hits, folder, jobs=1)


def stepped_cycles(count, scratch):
    return partial(tincry.find_indices, tincry.find_hits(programme(np.linspace(100, 300, count), rate=1)[0], jobs=1))


def fatigue_cycles(count, scratch):
    return partial(tincry.find_indices, fatigue_test(count))


def plies(count, scratch):
    return partial(laminate, np.linspace(5e3, 5e5, 100), carbon(0.002 / count), f"[0/45/-45]{count // 6}s")


def labels(count, scratch):
    table = pd.DataFrame({"hit_id": range(count), "label": np.resize(["a", "b"], count)})
    return partial(with_labels, tincry.find_hits(made_hits(count), jobs=1), None, table, None)


def stages(count, scratch):
    starts = 10 * np.arange(count)
    table = pd.DataFrame({"start_s": starts, "end_s": starts + 10, "label": np.resize(["a", "b"], count)})
    return partial(with_labels, tincry.find_hits(made_hits(10 * count), jobs=1), None, None, table)


def hits_of_a_run_loaded(count, scratch):
    unclustered(made_hits(count)).save(folder := scratch / f"loaded-{count}")
    return partial(tincry.load_run, folder)


def hits_predicted(count, scratch):
    return partial(tincry.predict, clustered(made_hits(), clusters=3, jobs=1), made_hits(count), jobs=1)


SIZES = {
    events_located: 5000,
    sensors_locating: 8,
    sensors_planned: 8,
    breaks_in_a_calibration_with_its_map: 100,
    corners_of_a_hole: 48,
    events_searched_for_dense_spots: 10_000,
    specimens_analysed: 10,
    tables_of_hits_read: 3,
    stepped_cycles: 300,
    fatigue_cycles: 100_000,
    plies: 6,
    labels: 10_000,
    stages: 1000,
    hits_of_a_run_loaded: 20_000,
    hits_predicted: 20_000,
}


def main(scratch, sizes=SIZES):
    with threadpool_limits(1):
        for job, size in sizes.items():
            name = f"{10 * size:,} {job.__name__.replace('_', ' ')}"
            large, small = job(10 * size, scratch), job(size, scratch)
            race(name, large, small, f"ten of {size:,}", round(10 / 11, 2), rounds=1, scale=10)
