"""The app's answers, without a browser, against a wait that users bear: 1 s at a click, and more with a spinner.

Each is timed when it is first asked, after the same in another study has loaded the libraries.
"""

import shutil
from functools import partial

import numpy as np
from harness import REAL_DATA, result, seconds
from mapped import hits_of, sensor_file
from served import app_in
from structures import HoledPlate

import tincry

PLOTS = [{"x": {"column": x}, "y": {"column": y}} for x, y in (("time_s", "amplitude_db"), ("x_m", "y_m"))]


def about_tests(app, inputs):
    study = app.study(inputs, f"tests-{len(inputs)}").name
    first = {"study": study, "source": inputs[0].stem}
    return [
        ("Open", 1, "inputs/survey", {"study": study}),
        ("Specimens", 1, "specimens/understood", {"study": study}),
        ("Load, the list", 1, "load/states", {"study": study}),
        ("Load, one test", 1, "load/about", first),
        ("Threshold, the spectra", 1, "stream/stored_spectra", first),
    ]


def about_a_plate(app, events, folder):
    random, plate, table = np.random.default_rng(0), HoledPlate(), folder / f"plate-{events}.csv"
    hits_of(plate, plate.sources(events, random), random).drop(columns="source").to_csv(table, index=False)
    (outline := folder / "outline.csv").write_text(plate.outline)
    settings = {"locate.sensors": str(sensor_file(plate, folder / "sensors.csv")), "locate.outline": str(outline)}
    layout = {"study": app.study([table], table.stem, settings).name, "sources": [table.stem]}
    run = {"run": tincry.analyze(table, clusters=2, settings=settings, out=folder / f"run-{events}").folder}
    selection = {"colour": "cluster", "selection": [{"colour": "cluster", "name": "1"}]}
    return [
        ("Sensors, a preview with an estimated speed", 3, "sensors/preview", layout),
        ("Results", 1, "results/findings", run),
        ("Explore", 1, "explore/view", run | {"plots": PLOTS}),
        ("Explore, an event", 1, "event/about", run | {"row": 100}),
        ("Explore, a cluster labelled", 1, "explore/label", run | {"tab": "t", "label": "a", "choice": selection}),
        ("Teach", 1, "teach/labels", run),
        ("Publish, the list", 1, "publish/figures", run),
        ("Publish, a figure's options", 1, "publish/options", run | {"figure": "position_course"}),
        ("Publish, a preview", 1, "publish/preview", run | {"figure": "specimen_map"}),
    ]


def timed(app, subject, small, large):
    for *_, answer, question in small:
        app.ask(answer, **question)
    for screen, limit_s, answer, question in large:
        taken = seconds(partial(app.ask, answer, **question))
        result(f"The app, {subject}: {screen}", taken, limit_s, f"a wait of {limit_s} s", 1)


def main(scratch, events=12_500):
    shutil.rmtree(folder := scratch / "answers", ignore_errors=True)
    folder.mkdir()
    tests = sorted(REAL_DATA.glob("pla-*/*.pridb"))
    with app_in(folder) as app:
        timed(app, f"{len(tests)} Vallen tests", about_tests(app, tests[:1]), about_tests(app, tests))
        timed(app, f"{8 * events:,} hits round a hole", *(about_a_plate(app, each, folder) for each in (100, events)))
