"""Tests whose attenuation is known, for the tests and the benchmarks."""

import numpy as np
import pandas as pd

import tincry
from tincry.simulate import SCENARIOS, Scenario, simulate

SENSORS_M = np.array([[0, 0], [0.4, 0], [0.4, 0.3], [0, 0.3], [0.2, 0], [0.2, 0.3]])
GAINS_DB = np.array([3, -2, 0, 1, -3, 1])


def drawn_hits(seed, events=600, loss=40, scatter_db=2, least_db=55, threshold_db=40, ceiling_db=100, places=None):
    """A plate by the textbook, with a b-value of 1 at 10 mm. Energy has three quarters of the loss."""
    random = np.random.default_rng(seed)
    xy = random.uniform([0.02, 0.02], [0.38, 0.28], (events, 2)) if places is None else np.resize(places, (events, 2))
    paths, source = np.linalg.norm(xy[:, None] - SENSORS_M, axis=2), least_db + random.exponential(8.686, (events, 1))
    unlost = source + GAINS_DB - 10 * np.log10(paths / 0.01) + random.normal(0, scatter_db, paths.shape)
    amplitude = unlost - loss * (paths - 0.01)
    energy_db = unlost - 0.75 * loss * (paths - 0.01) + random.normal(0, scatter_db / 2, paths.shape)
    columns = {
        "time_s": np.arange(events)[:, None] + paths / 5000,
        "channel": np.arange(1, 7),
        "amplitude_db": np.minimum(amplitude, ceiling_db),
        "energy_aj": 10 ** (energy_db / 10),
        "saturated": amplitude >= ceiling_db,
        "true_db": source,
    }
    hits = pd.DataFrame({name: np.broadcast_to(each, paths.shape).ravel() for name, each in columns.items()})
    return hits[hits["amplitude_db"] >= threshold_db].assign(threshold_db=threshold_db).reset_index(drop=True)


def located_run(hits, folder, sensors_m=SENSORS_M, speed_m_per_s=5000, **options):
    sensors = pd.DataFrame(dict(zip(["x_m", "y_m", "z_m"], np.transpose(sensors_m), strict=False)))
    sensors["channel"] = sensors.index + 1
    sensors.to_csv(folder / "sensors.csv", index=False)
    location = tincry.locate_events(
        tincry.find_hits(hits), sensors=folder / "sensors.csv", speed_m_per_s=speed_m_per_s, **options
    )
    return tincry.make_run(location, tincry.find_indices(location.hits))


def simulated_run(name, seed, folder, **changes):
    """The simulation and its run. A change to a group of settings keeps the rest of the group."""
    settings = SCENARIOS[name].model_dump()
    for key, value in changes.items():
        settings[key] = settings[key] | value if isinstance(value, dict) else value
    simulation = simulate(Scenario.checked(settings), seed=seed)
    speed = simulation.scenario.plate.extensional_speed_m_s
    sensors = simulation.sensors[["x_m", "y_m"]].to_numpy()
    return simulation, located_run(simulation.dataset, folder, sensors, speed)


def plain_fit(hits):
    """Loss and gains by least squares, with a level for each event. On the simulator's truth, nothing is missing."""
    columns = pd.get_dummies(hits["channel"], dtype=float).assign(
        loss=-hits["distance_m"], level=hits["amplitude_db"] + 10 * np.log10(hits["distance_m"])
    )
    centred = (columns - columns.groupby(hits["event_id"]).transform("mean")).to_numpy(float)
    *gains, loss = np.linalg.lstsq(centred[:, :-1], centred[:, -1], rcond=1e-9)[0]
    return loss, np.array(gains) - np.mean(gains)


def _on_the_plate(inputs, folder):
    files = {"sensors": folder / "sensors-8.csv", "positions": folder / "positions.csv"}
    return tincry.make_run(tincry.locate_events(tincry.find_hits(inputs), **files))


def real_breaks(folder):
    """The run of plate-location's eight sensors, and the hits of its breaks with their true places and distances."""
    run = _on_the_plate(sorted(folder.glob("PLBS8*.pridb")), folder)
    hits = run.hits[["event_id", "source", "time_s", "channel", "amplitude_db", "threshold_db", "saturated"]]
    hits = hits.merge(run.details["known_positions"][["event_id", "x_m", "y_m"]])
    sensors = run.details["sensors"].set_index("channel").loc[hits["channel"], ["x_m", "y_m"]].to_numpy()
    return run, hits.assign(distance_m=np.linalg.norm(hits[["x_m", "y_m"]] - sensors, axis=1))


def held_out_scatter(folder, breaks, folds):
    """The deviation in dB between a break's unclipped hits, corrected step by step with a fit to the other folds.

    A fold is left out if the others tell no loss.
    """
    parts = []
    for fold in folds.unique():
        run = _on_the_plate(breaks[folds != fold].drop(columns=["event_id", "x_m", "y_m", "distance_m"]), folder)
        if "no_loss" in run.summary["attenuation"]:
            continue
        gains = run.details["attenuation_gains"].set_index("channel")["gain_db"]
        new = breaks[(folds == fold) & ~breaks["saturated"]]
        steps = {
            "raw": new["amplitude_db"],
            "spreading": 10 * np.log10(new["distance_m"]),
            "loss": run.summary["attenuation"]["loss_db_per_m"] * new["distance_m"],
            "gains": -new["channel"].map(gains),
        }
        parts.append(pd.DataFrame(steps).cumsum(axis=1).groupby(new["event_id"]).var())
    return (pd.concat(parts).mean() ** 0.5).round(2).to_dict() | {"folds": len(parts)}
