"""The panel of a hit, the view of its event, and the modes over its scalogram."""

import shutil

import numpy as np
import pandas as pd
import pytest
from command import tincry as command
from damaged import hit_table, with_slow_hits, with_strays
from mapped import sensor_file
from plates import RATE_HZ, SIMULATED, bursts_at, by_speeds
from served import Refused
from structures import Ball, HoledPlate, Pipe, Plate, times_of

import tincry
from tincry.app.desk import Desk
from tincry.app.screens import event
from tincry.core.columns import XYZ
from tincry.simulate import SCENARIOS, simulate, write_simulation
from tincry.store.recipes import load_recipe


@pytest.fixture(autouse=True)
def _no_report(monkeypatch):
    monkeypatch.setattr("tincry.report.write_report", lambda *_: None)


@pytest.fixture(scope="module")
def plate(tmp_path_factory):
    """A few events with waveforms on eight sensors, and the table of those."""
    scenario = SCENARIOS["plate"].model_copy(update={"duration_s": 6})
    path = write_simulation(simulate(scenario), tmp_path_factory.mktemp("plate"))
    return path, path.with_name("sensors.csv")


def saved(inputs, folder, **options):
    return tincry.make_run(tincry.locate_events(tincry.find_hits(inputs, **options))).save(folder)


def first_row(run, nth=0):
    """Of an event that was located."""
    return int(run.hits[run.hits["location"] == "located"].drop_duplicates("event_id").index[nth])


def assert_places_are_the_runs(run, count=12):
    desk, firsts = Desk(run.folder.parent), run.hits.dropna(subset="event_id").drop_duplicates("event_id")
    firsts = firsts[firsts["location"] != "too few hits"][:count]
    for row, hit in firsts.iterrows():
        placed = event.place(desk, event.Corrected(run=run.folder, row=row, corrections=()))
        assert placed["place"]["location"] == hit["location"]
        if hit["location"] == "located":
            assert placed["moved_mm"] < 1e-6
            assert placed["place"]["error_mm"] == pytest.approx(1e3 * hit["error_m"])
    assert (firsts["location"] == "located").sum() >= 5


@pytest.mark.parametrize("structure", [Plate(), Pipe(), Ball(), HoledPlate()], ids=lambda each: type(each).__name__)
def test_with_nothing_dragged_an_event_is_where_its_run_has_it(structure, tmp_path):
    random, settings = np.random.default_rng(0), {f"locate.{key}": each for key, each in structure.settings.items()}
    sources, outline = structure.sources(60, random), tmp_path / "outline.csv"
    times = times_of(structure, sources, random)
    if type(structure) is Plate:
        times = with_strays(with_slow_hits(structure, sources, random), random)
    if type(structure) is HoledPlate:
        outline.write_text(structure.outline)
        settings = {"locate.outline": str(outline), "locate.speed_m_per_s": 5000}
    sensors = sensor_file(structure, tmp_path / "sensors.csv")
    run = saved(hit_table(times), tmp_path / "run", sensors=sensors, settings=settings)
    sensors.unlink(), outline.unlink(missing_ok=True)
    assert_places_are_the_runs(run)


@pytest.mark.parametrize(
    "settings", [{}, {"locate.relative": True}, {"detect.stored_hits": True, "detect.threshold_db": 50}], ids=str
)
def test_likewise_by_the_onsets_of_waveforms(plate, tmp_path, settings):
    settings = settings | {"locate.arrival": "onset", "locate.speed_m_per_s": 5400}
    assert_places_are_the_runs(saved(plate[0], tmp_path / "run", sensors=plate[1], settings=settings))


@pytest.mark.parametrize("model", ["places", "map"])
def test_likewise_with_a_calibration_on_real_breaks(real_data, tmp_path, model):
    folder = real_data / "plate-location"
    files = {"sensors": folder / "sensors-8.csv", "positions": folder / "positions.csv"}
    run = saved(folder / "PLBS8_QI090_T1.pridb", tmp_path / "run", **files, settings={"locate.model": model})
    assert_places_are_the_runs(run)


def test_each_layout_of_sensors_takes_its_own_corrections(app, tmp_path):
    random, structures = np.random.default_rng(0), {"plate": Plate(), "block": Ball()}
    tables = []
    for name, each in structures.items():
        paths = np.linalg.norm(each.sources(12, random)[:, None] / 2 - each.sensors, axis=2)
        tables.append(hit_table(random.normal(paths / 5000, 2e-7)).assign(source=name))
    sensors = [sensor_file(each, tmp_path / f"{name}.csv") for name, each in structures.items()]
    pd.DataFrame({"source": list(structures), "sensors": sensors}).to_csv(tmp_path / "specimens.csv", index=False)
    options = {"specimens": tmp_path / "specimens.csv", "speed_m_per_s": 5000}
    run, study = saved(pd.concat(tables), tmp_path / "run", **options), app.study([])
    row = int((run.hits["source"] == "block").idxmax())
    question = {"study": study.name, "run": run.folder, "row": row, "corrections": [{"row": row, "onset_us": 2}]}
    app.ask("event/keep", **question)
    again = saved(
        pd.concat(tables), tmp_path / "again", **options, settings={"locate.onsets": study.recipe.locate.onsets}
    )
    placed = app.ask("event/place", **question)
    assert placed["moved_mm"] > 1
    assert placed["place"]["at"] == pytest.approx((1e3 * again.hits.loc[row, XYZ]).tolist())
    assert "You set 1 onset in the location of 1 event." in tincry.report.findings(again)


def test_predicted_arrivals_are_the_distances_over_the_speed_and_waves_share_a_clock(app, plate, tmp_path):
    run = saved(plate[0], tmp_path / "run", sensors=plate[1], speed_m_per_s=5400)
    question = {"run": run.folder, "row": first_row(run)}
    lanes = pd.DataFrame(app.ask("event/about", **question)["lanes"]).set_index("row")
    fits, hits = app.ask("event/place", **question, corrections=[])["hits"], run.hits.loc[lanes.index]
    predicted_us = np.array([fits[str(row)]["predicted_us"] for row in lanes.index])
    assert np.ptp(predicted_us - hits["distance_m"] / 5400e-6) < 1e-3
    assert np.median(np.abs(predicted_us - lanes["onset_us"])) < 1
    lines = app.ask("event/waves", **question, span_us=[-1000, 5000])["lines"]
    for row, hit in hits.iterrows():
        line, peak = lines[str(row)], np.abs(run.waveforms[row]).argmax()
        expected_us = 1e6 * (hit["time_s"] - hits["time_s"].min() + (peak - 400) / run.waveforms.index["rate_hz"][row])
        assert line["x"][np.abs(line["y"]).argmax()] == pytest.approx(expected_us, abs=0.01)


def test_corrections_are_kept_by_event_and_taken_back_and_the_users_own_table_stays(app, plate, tmp_path):
    (own := tmp_path / "mine.csv").write_text(text := "source,channel,record,onset_ms\nanother test,1,1,0.002\n")
    study = app.study([plate[0]], settings={"locate.onsets": str(own)})
    run = saved(plate[0], tmp_path / "run", sensors=plate[1], speed_m_per_s=5400)
    one, other = ({"study": study.name, "run": run.folder, "row": first_row(run, nth)} for nth in (0, 1))
    app.ask("event/keep", **one, corrections=(set_ := [{"row": one["row"], "left_out": False, "onset_us": 1.5}]))
    app.ask("event/keep", **other, corrections=[{"row": other["row"], "left_out": True}])
    about = app.ask("event/about", **one)
    assert (about["corrections"], about["elsewhere"], about["unmatched"]) == (set_, 1, 1)
    app.ask("event/keep", **one, corrections=[])
    table = pd.read_csv(study.recipe.locate.onsets).fillna(0)[["source", "onset_us", "left_out"]]
    assert table.to_numpy().tolist() == [["another test", 2, "no"], ["plate", 0, "yes"]]
    assert own.read_text() == text
    study.change({"locate.onsets": None})
    app.ask("event/keep", **one, corrections=set_)
    app.ask("event/keep", **one, corrections=[])
    assert not study.recipe.locate.onsets and not (study.folder / "onsets.csv").exists()


def test_an_event_that_cannot_be_moved_says_why_and_still_shows_what_it_has(app, plate, tmp_path):
    copy = shutil.copy(plate[0], tmp_path)
    bare = tincry.make_run(tincry.find_hits(copy)).save(tmp_path / "bare")
    about = app.ask("event/about", run=bare.folder, row=0)
    assert "no sensor positions" in about["obstacle"] and all(each["has_waveform"] for each in about["lanes"])
    run = saved(copy, tmp_path / "run", sensors=plate[1], speed_m_per_s=5400, settings={"locate.arrival": "onset"})
    (tmp_path / plate[0].name).unlink()
    with pytest.raises(Refused, match="waveforms, which are not found"):
        app.ask("event/place", run=run.folder, row=first_row(run), corrections=[])
    with pytest.raises(Refused, match="no hit -1"):
        app.ask("event/hit", run=run.folder, row=-1)


def test_the_curve_of_a0_runs_along_the_ridge_of_a_burst_from_a_known_distance(app, tmp_path):
    distances_m = [0.3, 0.6]
    np.savez(tmp_path / "bursts.npz", waveforms=1e-2 * bursts_at(distances_m), rate_hz=RATE_HZ)
    run = tincry.make_run(tincry.find_hits(tmp_path / "bursts.npz")).save(tmp_path / "run")
    speeds = by_speeds(SIMULATED["modulus_pa"], SIMULATED["density_kg_m3"], SIMULATED["poisson"], 0.003)
    plate = {"thickness_mm": 1e3 * speeds.pop("thickness_m"), "material": "other", **speeds}
    for row, distance_m in enumerate(distances_m):
        image = app.ask("event/scalogram", run=run.folder, row=row, is_fine=True)["image"]
        modes = app.ask("event/modes", run=run.folder, row=row, plate=plate)
        assert [each["name"] for each in modes["modes"]] == ["A0", "A1", "A2", "S0", "S1", "S2"]
        a0, khz, levels = modes["modes"][0], np.array(image["y"]), np.array(image["z"])
        middles, is_top = np.convolve(image["x"], [0.5, 0.5], "valid"), levels == levels.max(axis=1, keepdims=True)
        ridge = is_top @ middles / is_top.sum(axis=1)
        # At higher frequencies the simulator's plate theory is slower than the exact one.
        distances_mm = ((ridge - modes["start"]) / np.interp(khz, a0["khz"], a0["lag"]))[(khz > 40) & (khz < 100)]
        np.testing.assert_allclose(distances_mm, 1e3 * distance_m, rtol=0.04)
    with pytest.raises(Refused, match="Are they swapped"):
        app.ask("event/modes", run=run.folder, row=0, plate=plate | {"shear_m_per_s": 7000})


def test_an_onset_is_dragged_and_the_command_line_puts_the_event_at_the_same_place(
    app, page, plate, tmp_path, monkeypatch
):
    from playwright.sync_api import expect

    study = app.study([plate[0]], settings={"locate.sensors": str(plate[1])})
    before = tincry.analyze(
        plate[0], sensors=plate[1], clusters=2, method="kmeans", out=study.new_setup("run").run, jobs=1
    )
    hit = before.hits.loc[0]
    page.goto(app.link("explore", study=study.name))
    expect(page.locator('.hit-panel[data-row="0"]')).to_contain_text(f"Hit 0 · plate · channel {hit['channel']}")

    share = f" · {hit['cluster_confidence']:.0%} sure" * (before.summary["clustering"]["verdict"] != "none")
    expect(page.locator(".tag.answer")).to_have_text(f"Cluster {hit['cluster']}{share}")
    expect(page.locator(".hit-panel .imfs")).to_contain_text("IMF 1")

    page.get_by_label("Dispersion curves").check()
    page.get_by_label("Thickness").fill("3")
    page.get_by_label("Material").select_option("aluminium")
    page.get_by_role("button", name="Draw the curves").click()
    expect(page.locator(".scalogram")).to_contain_text("A0")
    expect(page.get_by_label("Shift", exact=True)).to_be_in_viewport()
    expect(page.get_by_label("Distance in mm")).to_have_value(f"{1e3 * hit['distance_m']:.0f}")
    assert app.ask("event/plate", study=study.name)["plate"]["material"] == "aluminium"

    page.get_by_role("button", name="Open the event").click()
    expect(page.locator(".places .old td")).to_have_text([f"{1e3 * hit[x]:.1f}" for x in ("x_m", "y_m", "error_m")])
    box = page.get_by_role("slider", name="Onset of channel 1").bounding_box()
    page.mouse.move(box["x"] + 8, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + 28, box["y"] + 8, steps=3)
    page.mouse.up()
    page.get_by_role("slider", name="Onset of channel 2").press("Shift+ArrowLeft")
    page.get_by_label("Use channel 3").uncheck()
    expect(page.locator(".event-view footer")).to_contain_text("3 corrections saved")
    expect(page.locator('.places[aria-busy="false"] .new')).to_be_visible()
    shown = page.locator(".places .new td").all_inner_texts()

    onsets = f"locate.onsets={(study.folder / 'onsets.csv').as_posix()}"
    assert command("analyze", plate[0], "--sensors", plate[1], "--set", onsets, "--out", tmp_path / "again").status == 0
    after = tincry.load_run(tmp_path / "again")
    assert shown == [f"{1e3 * after.hits.loc[0, name]:.1f}" for name in ("x_m", "y_m", "error_m")]
    assert np.linalg.norm(after.hits.loc[0, XYZ] - hit[XYZ]) > 1e-3

    started = []
    monkeypatch.setattr(app.desk.tasks, "start", lambda setup, _: started.append(setup))
    page.get_by_role("button", name="Run again", exact=True).click()
    expect(page.locator(".event-view")).to_have_count(0)
    frozen = {"locate.onsets": load_recipe(started[0].recipe).locate.onsets}
    predicted = tincry.predict(before, plate[0], sensors=plate[1], settings=frozen)
    pd.testing.assert_frame_equal(predicted.events[XYZ], after.events[XYZ])
