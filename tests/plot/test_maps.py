import json
import re
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from drawn import tables
from mapped import hits_of, located, sensor_file
from matplotlib.figure import Figure
from structures import Ball, Pipe, Plate, model_of, on_cylinder
from text_boxes import faults

from tincry import plot
from tincry.core.columns import XYZ
from tincry.locate.surface import Surface
from tincry.plot.mapping.sheets import Globe, Unrolled
from tincry.plot.style import house_style
from tincry.report import findings
from tincry.store.vtk import write_vtk

NAME = '<a href="x">B</a></script>'
# No wave has to go round this slot.
OUTLINE = "part,x_mm,y_mm\nedge,0,0\nedge,600,0\nedge,600,600\nedge,0,600\nslot,100,2\nslot,200,2\nslot,150,10\n"


@pytest.fixture(scope="module")
def pipe(tmp_path_factory):
    """The last 40 of 100 events lie at 300 mm and 270°."""
    random, sensors = np.random.default_rng(0), sensor_file(Pipe(), tmp_path_factory.mktemp("pipe") / "sensors.csv")
    spot = on_cylinder(random.normal(-np.pi / 2, 0.01, 40), random.normal(0.3, 0.002, 40))
    hits = hits_of(Pipe(), np.vstack([Pipe().sources(60, random), spot]), random, NAME)
    return located(hits, sensors=sensors, settings={"locate.shape": "cylinder"})


@pytest.fixture(scope="module")
def plates(tmp_path_factory):
    """A's sensor 8 is silent. B has four sensors of its own."""
    random, folder, corners = np.random.default_rng(0), tmp_path_factory.mktemp("plates"), Plate()
    corners.sensors = Plate.sensors[[0, 2, 5, 7]]
    structures = {"A": Plate(), "B": corners}
    hits = pd.concat(hits_of(each, each.sources(12, random), random, name) for name, each in structures.items())
    for name, each in structures.items():
        sensor_file(each, folder / f"{name}.csv")
    (folder / "specimens.csv").write_text("source,sensors\nA,A.csv\nB,B.csv\n")
    (folder / "outline.csv").write_text(OUTLINE)
    settings = {"locate.outline": str(folder / "outline.csv")}
    return located(hits[hits["channel"] != 8], specimens=folder / "specimens.csv", settings=settings)


def panels(figure, run, **options):
    return figure(run, Figure().subplots(), **options).figure.axes


def test_a_pipe_is_unrolled_on_its_map_and_against_load(pipe):
    np.testing.assert_allclose(panels(plot.specimen_map, pipe)[0].lines[0].get_xydata()[60:], [[300, 270]] * 40, atol=8)
    along, around = panels(plot.position_course, pipe, against="load")
    assert (along.get_ylabel(), around.get_ylabel()) == ("Along the axis (mm)", "Angle (°)")
    assert around.lines[0].get_xydata()[-1] == pytest.approx([990, 270], abs=2)


def test_a_cap_hangs_on_its_wall_and_a_globe_keeps_areas():
    vessel = model_of(Pipe.sensors, shape="cylinder", ends_mm=[0, 800], caps="flat")
    places = np.array([[0, 0, 0.8], [-0.199, 0, 0.8], [0.1, 0, 0], [0, 0.2, 0.4]])
    drawn = Unrolled(Surface.of("cylinder", vessel.wall), (0, 0.8)).project(places)
    np.testing.assert_allclose(drawn, [[1000, 180], [801, 180], [-300, 180], [400, 90]], atol=0.1)
    globe = Globe(Surface.of("sphere", model_of(Ball.sensors, shape="sphere").wall))
    x, y = globe.project(Ball().sources(20_000, np.random.default_rng(0))).T
    cells = [np.mean((abs(x - 180) < 30) & (abs(y - latitude) < 15)) for latitude in (0, 60)]
    assert cells == pytest.approx([60 * 30 / 41_253] * 2, rel=0.1)


def test_each_specimen_has_its_outline_and_the_sensors_that_it_used(plates):
    first, second = (panels(plot.specimen_map, plates, page=page)[0] for page in (0, 1))
    assert [sorted(text.get_text() for text in each.texts) for each in (first, second)] == [[*"1234567"], [*"1234"]]
    outline, hole = ({*map(tuple, each.get_xy().round())} for each in second.patches)
    assert (outline, hole) == ({(0, 0), (600, 0), (600, 600), (0, 600)}, {(100, 2), (200, 2), (150, 10)})
    assert [each.get_title() for each in panels(plot.specimen_maps, plates)] == ["A", "B"]


def test_a_specimen_can_be_chosen_among_layouts(plates, exported):
    axes = exported(plates, "specimen-map", specimens="B").axes[0]
    assert (axes.get_title("left"), len(axes.texts), len(axes.lines[0].get_xdata())) == ("B", 4, 12)


def test_circles_are_the_errors_and_only_located_events_are_drawn(plates):
    hits = plates.hits.assign(location=plates.hits["location"].mask(plates.hits["time_s"] > 0.5, "ambiguous"))
    axes, event = panels(plot.specimen_map, replace(plates, hits=hits))[0], plates.events.iloc[0]
    [centre] = axes.lines[0].get_xydata()
    radii = np.linalg.norm(axes.collections[0].get_paths()[0].vertices - centre, axis=1)
    np.testing.assert_allclose(radii, 1e3 * event["error_m"])


def test_stages_share_out_the_events(pipe):
    assert [len(each.lines[1].get_xdata()) for each in panels(plot.stage_maps, pipe, by="share")] == [50, 25, 15, 10]


def test_a_spot_is_told_listed_and_grows_with_the_load(pipe):
    assert re.search(
        "It lies at (299|30[01]) mm along the axis and angle = 270°, and holds 40%", " ".join(findings(pipe))
    )
    [table] = (each for each in tables("location", pipe) if each.name == "dense-spots")
    row = dict(zip(table.header, table.rows[0], strict=True))
    assert (row["Median load (N)"], row["Of their energy"].value) == ("795", pytest.approx(100 * 3220 / 5050))
    np.testing.assert_allclose(panels(plot.spot_growth, pipe)[0].lines[0].get_xydata()[[0, -1]], [[600, 0], [990, 40]])


@pytest.mark.parametrize("figure", ["energy-map", "error-map", "dense-spots", "expected-error"])
def test_a_map_fits_one_column(pipe, exported, figure):
    page = exported(pipe, figure, width_mm=85)
    with house_style():
        assert faults(page) == []


def test_the_turnable_view_has_the_events_and_keeps_names_as_text(pipe, tmp_path):
    page = plot.save(pipe, "specimen-map", tmp_path / "map.html").paths[0].read_text(encoding="utf-8")
    assert not re.search("<script[^>]* src=", page[:5000] + page[-50_000:])
    rest = page[page.rindex('"map",') + 6 :].lstrip()
    traces, end = json.JSONDecoder().raw_decode(rest)
    np.testing.assert_allclose(traces[0]["z"], 1e3 * pipe.events["z_m"], atol=0.01)
    title = json.JSONDecoder().raw_decode(rest[end + 1 :].lstrip())[0]["title"]["text"]
    assert title == '&lt;a href="x"&gt;B&lt;/a&gt;&lt;/script&gt;'


def test_the_vtk_file_has_each_located_event(pipe, tmp_path):
    events = pipe.events.assign(location=["ambiguous", *pipe.events["location"][1:]])
    write_vtk(replace(pipe, events=events), tmp_path)
    stored = {
        each.get("Name"): b64decode(each.text) for each in ElementTree.parse(tmp_path / "events.vtu").iter("DataArray")
    }
    assert all(int.from_bytes(each[:8], "little") == len(each) - 8 for each in stored.values())
    np.testing.assert_array_equal(np.frombuffer(stored["Points"][8:]).reshape(-1, 3), events[XYZ][1:])
    assert np.frombuffer(stored["load_n"][8:]).tolist() == list(range(10, 1000, 10))
    assert np.frombuffer(stored["spot"][8:]).tolist() == [0] * 59 + [1] * 40
