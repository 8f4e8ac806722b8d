"""The tab Sensors, on simulated arrival times, and on plate-location."""

import re

import numpy as np
import pandas as pd
import pytest
from grids import cell, paste
from served import Refused

import tincry
from tincry.app.screens import sensors as screen

SENSORS = np.array([[0, 0], [400, 0], [400, 300], [0, 300], [150, 100]])
SMALL = np.array([[0, 0], [350, 20], [380, 280], [10, 290]])
SOURCES = np.array([(x, y) for x in (60, 150, 240, 330) for y in (50, 120, 190)])
XY = ["x_mm", "y_mm"]


def record(path, paths_mm):
    """An event each second, at 5,000 m/s."""
    events, channels = paths_mm.shape
    times = np.arange(1, events + 1)[:, None] + paths_mm / 5e6
    table = pd.DataFrame({"time_s": times.ravel(), "channel": np.tile(np.arange(channels) + 1, events)})
    table.assign(amplitude_db=80.0).to_csv(path, index=False)
    return path


def plate(path, sensors):
    return record(path, np.linalg.norm(SOURCES[:, None] - sensors, axis=2))


def rows_of(sensors):
    return [{"channel": at + 1, "x_mm": x, "y_mm": y} for at, (x, y) in enumerate(sensors.tolist())]


def previewed(app, study, source="a"):
    return app.ask("sensors/preview", study=study.name, sources=[source])


def assert_at_sources(events):
    np.testing.assert_allclose(pd.DataFrame(events)[XY], SOURCES, atol=0.1)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "recordings").mkdir()
    return folder


@pytest.fixture
def study(app, folder):
    return app.study([plate(folder / "a.csv", SENSORS)])


def test_a_file_beside_the_recordings_is_offered_and_never_written(app, study, folder, monkeypatch):
    text = "Ch;X (cm);Y (cm)\n" + "".join(f"{at + 1};{x / 10};{y / 10}\n" for at, (x, y) in enumerate(SENSORS))
    (file := folder / "layout.csv").write_text(text := text.replace(".", ","))
    (folder / "breaks.csv").write_text("time_s,x_mm,y_mm\n1,60,50\n")
    beside = app.ask("sensors/overview", study=study.name)["beside"]
    assert beside["sensors"] == [{"file": str(file), "channels": [1, 2, 3, 4, 5]}]
    assert [each["file"] for each in beside["positions"]] == [str(folder / "breaks.csv")]
    app.ask("sensors/take_file", study=study.name, sources=["a"], file=file)
    assert_at_sources(previewed(app, study)["events"])

    # Moving a sensor finds no hits anew.
    monkeypatch.setattr(screen, "found_hits", None)
    app.ask("sensors/place", study=study.name, sources=["a"], rows=rows_of(SENSORS + 10))
    assert_at_sources(pd.DataFrame(previewed(app, study)["events"])[XY] - 10)
    assert file.read_text() == text


def test_each_layout_reaches_its_own_recordings_and_a_run_keeps_them(app, folder):
    layouts = {"a": SENSORS, "b": SMALL, "c": SMALL[::-1]}
    (table := folder / "specimens.csv").write_text(text := "source,batch,sensors\na,x,Pico\nb,y,Pico\nc,y,WD\n")
    inputs = [plate(folder / f"{name}.csv", each) for name, each in layouts.items()]
    study = app.study(inputs, settings={"locate.speed_m_per_s": 5000, "load.specimens": str(table)})

    def groups():
        return [
            (each["sources"], len(each["rows"])) for each in app.ask("sensors/overview", study=study.name)["layouts"]
        ]

    app.ask("sensors/place", study=study.name, sources=["a"], rows=rows_of(SENSORS))
    assert groups() == [(["a"], 5), (["b", "c"], 0)]
    app.ask("sensors/place", study=study.name, sources=["b", "c"], rows=rows_of(SMALL))
    app.ask("sensors/share", study=study.name, sources=["b", "c"], among=["b"])
    assert groups() == [(["a"], 5), (["b"], 4), (["c"], 0)]
    app.ask("sensors/place", study=study.name, sources=["c"], rows=rows_of(layouts["c"]))
    assert_at_sources(previewed(app, study, "c")["events"])

    setup = study.new_setup("run")
    app.ask("sensors/place", study=study.name, sources=["b"], rows=rows_of(SMALL * 2))
    location = tincry.locate_events(tincry.find_hits(inputs, recipe=setup.recipe))
    np.testing.assert_allclose(location.events[["x_m", "y_m"]] * 1e3, np.tile(SOURCES, (3, 1)), atol=0.1)
    assert location.hits.all.groupby("source")[["batch", "sensors used"]].first().sum().tolist() == [
        "xyy",
        "PicoPicoWD",
    ]
    assert table.read_text() == text

    app.ask("sensors/share", study=study.name, sources=["a"], among=["a", "b", "c"])
    assert (groups(), bool(study.recipe.locate.sensors)) == ([(["a", "b", "c"], 5)], True)


@pytest.mark.parametrize(
    ("sensors", "message"), [(SENSORS[:4], "no place yet for channel 5"), (SENSORS / 1e3, "Are those metres")]
)
def test_the_preview_says_what_is_wrong(app, study, sensors, message):
    app.ask("sensors/place", study=study.name, sources=["a"], rows=rows_of(sensors))
    with pytest.raises(Refused, match=message):
        previewed(app, study)


def test_a_speed_that_does_not_fit_is_named(app, study):
    study.change({"locate.speed_m_per_s": 6500})
    app.ask("sensors/place", study=study.name, sources=["a"], rows=rows_of(SENSORS))
    assert re.search(r"about (5,0|4,9)\d0 m/s", " ".join(previewed(app, study)["doubts"]))


def test_the_plan_on_a_line_is_the_timing_error_times_the_speed(app, study):
    study.change({"locate.speed_m_per_s": 4000, "locate.timing_error_s": 2e-6})
    app.ask("sensors/place", study=study.name, sources=["a"], rows=rows_of(SENSORS[:2]))
    errors = pd.Series(app.ask("sensors/plan", study=study.name, sources=["a"])["errors"]["error_mm"])
    assert errors.median() == pytest.approx(1.645 * 4000 * 2e-3 / np.sqrt(2), abs=0.02)


def test_a_vallen_set_up_keeps_its_speed_when_a_sensor_is_moved(app, study, folder):
    places = "".join(f'<ChannelPos Chan="{at + 1}" X="{x}" Y="{y}"/>' for at, (x, y) in enumerate(SENSORS / 1e3))
    (file := folder / "a.vaex").write_text(f'<Location Velocity="5.2"><ChannelGroup>{places}</ChannelGroup></Location>')
    app.ask("sensors/take_file", study=study.name, sources=["a"], file=file)
    app.ask("sensors/place", study=study.name, sources=["a"], rows=rows_of(SENSORS + 1))
    assert study.recipe.locate.speed_m_per_s == 5200


def drawn_at(page, across, up):
    """Where the numbers along the drawing's edges put a place, in pixels."""
    ticks = page.locator(".ruling path").evaluate_all(
        "all => all.map((each) => ({ ...each.getBoundingClientRect().toJSON(), text: each.nextSibling.textContent }))"
    )
    ticks = pd.DataFrame(ticks).assign(value=lambda table: table["text"].str.replace(",", "").astype(float))
    upright, level = ticks[ticks["height"] > ticks["width"]], ticks[ticks["height"] < ticks["width"]]
    x = np.polyval(np.polyfit(upright["value"], upright["x"] + upright["width"] / 2, 1), across)
    return x, np.polyval(np.polyfit(level["value"], level["y"] + level["height"] / 2, 1), up)


def saved(study, key, columns):
    return pd.read_csv(getattr(study.recipe.locate, key))[columns].to_numpy()


def test_sensors_and_breaks_are_placed_by_mouse_keyboard_and_paste(app, page, study):
    from playwright.sync_api import expect

    study.change({"locate.speed_m_per_s": 5000})
    page.goto(app.link("setup", study=study.name, tab="sensors"))
    preview, channel = page.get_by_role("region", name="Preview"), page.locator(".mark.sensor")
    for label, size in (("Length (mm)", "400"), ("Width (mm)", "300")):
        page.get_by_label(label).fill(size)
        page.keyboard.press("Tab")
    expect(page.locator(".drawing .edge")).to_have_attribute("d", re.compile("z"))
    for at, place in enumerate([(0, 0), (300, 51)]):
        page.mouse.click(*drawn_at(page, *place))
        expect(channel).to_have_count(at + 1)
    page.mouse.down()
    page.mouse.move(*drawn_at(page, 401, 1), steps=3)
    page.mouse.up()
    expect(cell(page, 1, 1)).to_have_text("400")
    expect(preview).to_contain_text("no place yet for channel 3, 4 and 5")

    # Enter puts the next in the middle, at 200 and 150.
    page.keyboard.press("Enter")
    expect(channel.nth(2)).to_be_focused()
    for key in ["Shift+ArrowRight"] * 4 + ["Shift+ArrowUp"] * 3 + ["ArrowDown", "ArrowUp"]:
        page.keyboard.press(key)
    cell(page, 3, 1).click()
    paste(page, "0,0\t300\r\n150\t100\r\n")
    expect(channel.nth(4)).to_have_accessible_name("Channel 5 at x 150 mm, y 100 mm")
    expect(preview).to_contain_text("12 of 12 events were placed")
    np.testing.assert_array_equal(saved(study, "sensors", XY), SENSORS)

    page.get_by_role("button", name="Wave speed").click()
    page.get_by_label("Calibrate on breaks").check()
    page.get_by_role("button", name="Find their times").click()
    page.get_by_role("button", name="Add 12 breaks").click()
    page.get_by_text("Click where break 1 was").wait_for()
    page.mouse.click(*drawn_at(page, *SOURCES[0]))
    expect(cell(page, 0, 1)).to_have_text("60")
    cell(page, 1, 1).click()
    paste(page, "\n".join(f"{x}\t{y}" for x, y in SOURCES[1:]))
    expect(preview).to_contain_text("Of 12 breaks at known positions, 12 were placed")
    expect(preview).to_contain_text("5,000 m/s, calibrated")
    np.testing.assert_allclose(saved(study, "positions", ["time_s", *XY]), np.c_[1:13, SOURCES], atol=1e-3)


def test_a_pipe_is_unrolled_and_keeps_its_angles_with_another_diameter(app, page, folder):
    from playwright.sync_api import expect

    along, angles = np.repeat([0, 400], 3), np.array([0, 120, 240, 60, 180, 300])
    turns = (SOURCES[:, 1:] * 1.5 - angles + 180) % 360 - 180
    study = app.study([record(folder / "a.csv", np.hypot(SOURCES[:, :1] - along, np.radians(turns) * 100))])
    study.change({"locate.speed_m_per_s": 5000})
    page.goto(app.link("setup", study=study.name, tab="sensors"))
    page.get_by_role("combobox", name="Part").select_option("cylinder")
    page.get_by_label("Diameter (mm)").fill("300")
    page.keyboard.press("Enter")
    page.get_by_text("Click where channel 1 was").wait_for()
    cell(page, 0, 0).click()
    rows = "".join(f"\n{at + 1}\t{angles[at]}\t{along[at] / 10}" for at in range(6))
    paste(page, f"Channel\tAngle (°)\tAlong (cm){rows}")
    expect(cell(page, 3, 2)).to_have_text("60")
    page.get_by_label("Diameter (mm)").fill("200")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Preview")).to_contain_text("12 of 12 events were placed on a cylinder")
    events = pd.DataFrame(previewed(app, study)["events"])
    found = np.c_[events["z_mm"], np.degrees(np.arctan2(events["y_mm"], events["x_mm"])) % 360 / 1.5]
    np.testing.assert_allclose(found, SOURCES, atol=0.1)


def test_a_calibration_of_another_study_brings_its_sensors(app, page, study, folder):
    from playwright.sync_api import expect

    app.ask("sensors/place", study=study.name, sources=["a"], rows=rows_of(SENSORS))
    breaks = [{"source": "a", "time_s": at + 1, "x_mm": x, "y_mm": y} for at, (x, y) in enumerate(SOURCES.tolist())]
    app.ask("sensors/save_breaks", study=study.name, rows=breaks[::4])
    setup = study.new_setup("run")
    tincry.make_run(tincry.locate_events(tincry.find_hits(study.inputs, recipe=setup.recipe))).save(setup.run)
    later = app.study([plate(folder / "b.csv", SENSORS)], "later")
    page.goto(app.link("setup", study=later.name, tab="sensors", find="locate.calibration"))
    page.get_by_label("Use an earlier calibration").check()
    page.get_by_label("test, run-1").click()
    expect(page.get_by_role("region", name="Preview")).to_contain_text("5,000 m/s, from a saved calibration")
    assert_at_sources(previewed(app, later, "b")["events"])


def test_journey_plate_location_is_calibrated_and_mapped(app, page, real_data, tmp_path):
    from playwright.sync_api import expect

    folder = real_data / "plate-location"
    study = app.study([folder], settings={"cluster.k": 1})
    page.goto(app.link("setup", study=study.name, tab="sensors"))
    preview = page.get_by_role("region", name="Preview")
    page.get_by_role("button", name="Use sensors-4.csv").click()
    # Four sensors cannot tell the speed, and the message leads to where it is set.
    preview.get_by_role("link", name="Breaks at known positions").click()
    page.get_by_label("Calibrate on breaks").check()
    page.get_by_role("button", name="Use positions.csv").click()
    expect(preview).to_contain_text("Of 26 breaks")
    page.get_by_role("button", name="4 recordings, channels 1–8").click()
    page.get_by_role("button", name="Use sensors-8.csv").click()
    expect(preview).to_contain_text("Of 63 breaks")
    told = preview.inner_text()
    page.get_by_role("link", name="Next: Run").click()
    page.get_by_role("button", name="Run analysis").click()
    page.get_by_role("heading", name="run-1").wait_for()
    entry = app.finished(study)
    assert entry["state"] == "done", entry["message"]

    files = sorted(folder.glob("*.pridb"))
    layouts = pd.DataFrame({"source": files, "sensors": [folder / f"sensors-{each.name[4]}.csv" for each in files]})
    layouts.to_csv(tmp_path / "layouts.csv", index=False)
    hits = tincry.find_hits(files, specimens=tmp_path / "layouts.csv", jobs=1)
    wanted = tincry.locate_events(hits, positions=folder / "positions.csv")
    run, columns = tincry.load_run(entry["run"]), ["source", "time_s", "location", "x_m", "y_m", "error_m"]
    pd.testing.assert_frame_equal(run.events[columns], wanted.events[columns], check_dtype=False)
    eight = wanted.summary["layouts"][1]["location"]
    assert eight["median_miss_m"] < 2.3e-3
    assert f"{eight['events']['located']} of {sum(eight['events'].values())} events" in told
    assert f"{eight['median_miss_m'] * 1e3:.1f} mm\nmedian miss" in told

    page.get_by_role("navigation", name="Steps").get_by_role("link", name="Publish").click()
    page.get_by_role("radio", name="Map of the events").check()
    expect(page.get_by_role("region", name="Preview").get_by_role("img")).to_be_visible()
