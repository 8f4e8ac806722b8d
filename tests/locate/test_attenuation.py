import numpy as np
import pandas as pd
import pytest
from drawn import drawn
from lossy import GAINS_DB, SENSORS_M, drawn_hits, held_out_scatter, located_run, plain_fit, real_breaks, simulated_run

import tincry
from tincry.core.errors import InputError
from tincry.report.sections.attenuation import attenuation
from tincry.series.view import View


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return located_run(drawn_hits(1, events=3000), tmp_path_factory.mktemp("run"))


def test_a_line_worked_by_hand(tmp_path):
    # 80 dB at 10 mm, 50 dB/m and gains of ±2 dB. At 100 mm the first sensor reads 80 + 2 − 10 − 4.5 = 67.5 dB.
    x = np.arange(4, 17)[:, None] * 0.025
    paths = np.hstack([x, 0.5 - x])
    levels = 80 + np.array([2, -2]) - 10 * np.log10(paths / 0.01) - 50 * (paths - 0.01)
    assert levels[0, 0] == pytest.approx(67.5)
    times = np.arange(13)[:, None] + paths / 5000
    hits = pd.DataFrame({"time_s": times.ravel(), "channel": [1, 2] * 13, "amplitude_db": levels.ravel()})
    run = located_run(hits.assign(threshold_db=20), tmp_path, [[0, 0], [0.5, 0]])
    assert run.summary["attenuation"]["loss_db_per_m"] == pytest.approx(50, abs=0.05)
    np.testing.assert_allclose(run.details["attenuation_gains"]["gain_db"], [2, -2], atol=0.01)
    np.testing.assert_allclose([*run.hits["source_amplitude_db"], *run.events["source_amplitude_db"]], 80, atol=0.02)


def test_a_volume_spreads_twice_as_fast(tmp_path):
    sensors = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [1, 1, 0]]) * 0.3
    paths = np.linalg.norm(np.random.default_rng(0).uniform(0.05, 0.25, (40, 1, 3)) - sensors, axis=2)
    levels, times = 90 - 20 * np.log10(paths / 0.01) - 30 * (paths - 0.01), np.arange(40)[:, None] + paths / 5000
    hits = pd.DataFrame({"time_s": times.ravel(), "channel": [*range(1, 7)] * 40, "amplitude_db": levels.ravel()})
    run = located_run(hits.assign(threshold_db=20), tmp_path, sensors)
    np.testing.assert_allclose(run.events["source_amplitude_db"], 90, atol=0.05)


def test_the_threshold_biases_neither_losses_nor_gains(run):
    np.testing.assert_allclose(run.details["attenuation"]["loss_db_per_m"], [40, 30], atol=1.3)
    assert run.details["attenuation"]["loss_error_db_per_m"].between(0.3, 0.7).all()
    np.testing.assert_allclose(run.details["attenuation_gains"]["gain_db"], [*GAINS_DB] * 2, atol=0.4)
    assert plain_fit(run.hits.dropna(subset="distance_m"))[0] < 38


def test_clipping_does_not_bias_them_and_bars_the_b_value(tmp_path):
    run = located_run(drawn_hits(1, events=3000, scatter_db=4, least_db=62, ceiling_db=65), tmp_path)
    np.testing.assert_allclose(run.details["attenuation"]["loss_db_per_m"], [40, 30], atol=4)
    assert plain_fit(run.hits.dropna(subset="distance_m"))[0] < 27
    assert run.details["index_totals"]["source_no_b_value"][0] == "clipped"


def test_events_and_indices_at_the_source(run):
    events = run.events.set_index("event_id").join(run.hits.groupby("event_id")["true_db"].first())
    loud, totals = events[events["true_db"] > 70].dropna(subset="x_m"), run.details["index_totals"].iloc[0]
    assert (loud["source_amplitude_db"] - loud["true_db"]).abs().mean() < 1
    assert (10 * np.log10(loud["source_energy_aj"]) - loud["true_db"]).abs().mean() < 1.2
    assert totals["source_b_value"] == pytest.approx(1, abs=0.1)
    assert totals["source_energy_aj"] == pytest.approx(events["source_energy_aj"].sum())


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"events": 8}, "too few events"),
        ({"places": [[0.1, 0.1]]}, "too few places"),
        ({"places": [[0.1, 0.1]] * 193 + [[0.05 * n, 0.2] for n in range(1, 8)]}, "too little spread in distance"),
        ({"events": 12, "scatter_db": 15, "least_db": 100, "ceiling_db": 200}, "too uncertain"),
        ({"loss": 0}, "within its error of zero"),
        ({"loss": -10}, "less than spreading alone"),
    ],
)
def test_nothing_is_corrected_where_the_data_cannot_tell(tmp_path, changes, reason):
    run = located_run(drawn_hits(1, **{"events": 200, "least_db": 75} | changes), tmp_path)
    assert run.summary["attenuation"]["no_loss"] == reason
    assert np.isnan(run.details["attenuation"]["loss_db_per_m"][0])
    assert "source_amplitude_db" not in run.hits
    assert next(attenuation(View(run))).startswith("Amplitudes are not corrected")
    with pytest.raises(InputError, match=reason):
        tincry.plot.attenuation(run)


def test_a_sensor_that_is_always_clipped_gets_no_gain(tmp_path):
    hits = drawn_hits(1, least_db=70)
    run = located_run(hits.assign(saturated=hits["channel"] == 1), tmp_path)
    gains = run.details["attenuation_gains"].query("measure == 'amplitude'")
    np.testing.assert_allclose(gains["gain_db"], GAINS_DB[1:] - GAINS_DB[1:].mean(), atol=0.4)
    assert run.hits.query("channel == 1")["source_amplitude_db"].isna().all()


def test_known_positions_stand_before_a_wrong_speed(tmp_path):
    places = [[x, y] for x in (0.05, 0.15, 0.25, 0.35) for y in (0.05, 0.15, 0.25)] * 3
    pd.DataFrame(places, columns=["x_m", "y_m"]).assign(time_s=range(36)).to_csv(tmp_path / "known.csv", index=False)
    hits = drawn_hits(1, events=36, places=places, least_db=75, scatter_db=0.2)
    run = located_run(hits, tmp_path, speed_m_per_s=3000, positions=tmp_path / "known.csv")
    assert run.summary["attenuation"]["loss_db_per_m"] == pytest.approx(40, abs=0.6)


def test_locating_again_leaves_nothing_of_the_earlier_fit(tmp_path):
    sensors = tmp_path / "sensors.csv"
    pd.DataFrame(SENSORS_M, columns=["x_m", "y_m"]).assign(channel=range(1, 7)).to_csv(sensors, index=False)
    first = tincry.locate_events(tincry.find_hits(drawn_hits(1)), sensors=sensors, speed_m_per_s=5000)
    run = tincry.make_run(tincry.locate_events(first.hits, settings={"locate.zones_only": True}))
    assert "source_amplitude_db" in first.events
    assert not {"attenuation", "source_amplitude_db"} & {*run.summary, *run.details, *run.hits}


def test_the_figure_draws_the_fitted_law(run):
    [axes] = drawn("location", run)["attenuation"]["Amplitude − source (dB)"]
    assert np.interp(100, *axes.lines[-1].get_data()) == pytest.approx(-10 - 40 * 0.09, abs=0.15)


def test_the_simulators_loss_rises_with_frequency(tmp_path):
    plate = {"max_reflections": 0, "extensional_loss_db_m": 20, "flexural_loss_db_m": 20}
    simulation, run = simulated_run("plate", 7, tmp_path, plate=plate, sensors={"gain_scatter_db": 3}, duration_s=20)
    (loss, gains), bands = plain_fit(simulation.truth), run.details["attenuation"].dropna(subset="low_hz")[:3]
    assert run.summary["attenuation"]["loss_db_per_m"] == pytest.approx(loss, rel=0.07)
    np.testing.assert_allclose(run.details["attenuation_gains"]["gain_db"][:8], gains, atol=0.6)
    assert bands["loss_db_per_m"].between(bands["low_hz"] * 20e-5, bands["high_hz"] * 20e-5).tolist() == [True] * 3


def test_real_breaks_at_new_places_agree_better_between_sensors(real_data):
    breaks = real_breaks(folder := real_data / "plate-location")[1]
    scatter = held_out_scatter(folder, breaks, breaks.groupby(["x_m", "y_m"]).ngroup() % 6)
    assert scatter["gains"] < scatter["spreading"] < scatter["raw"]
