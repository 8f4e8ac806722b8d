"""From the start page to results, for a table that raises questions."""

import numpy as np
import pandas as pd
import pytest

import tincry
from tincry.store import load_run

ANSWERS = {"read.columns.TIME": "time (s)", "read.columns.LOAD_PAC": "load (N)"}


def open_from_the_start_page(app, page, path):
    page.goto(app.address)
    page.get_by_role("button", name="Open recordings").click()
    page.get_by_label("Path").fill(f'"{path}"')
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Choose").click()
    page.get_by_role("heading", name="What are “TIME” and “LOAD_PAC”?").wait_for()


def answer(page, hits):
    page.get_by_label("Unit of TIME").select_option("s")
    page.get_by_label("Unit of LOAD_PAC").select_option("N")
    page.get_by_role("button", name="Save and read again").click()
    page.get_by_text(f"1 recording with {hits:,} hits").wait_for()


def run_as_the_command_line_does(app, page, name, path):
    page.get_by_role("link", name="Skip to Run").click()
    page.get_by_role("button", name="Run analysis").click()
    page.get_by_role("heading", name="run-1").wait_for()
    entry = app.finished(app.desk.study(name))
    assert entry["state"] == "done", entry
    expected = tincry.analyze(path, settings=ANSWERS, jobs=1)
    run = load_run(entry["run"])
    pd.testing.assert_frame_equal(run.hits, expected.hits, check_dtype=False)
    assert run.summary["clustering"]["verdict"] == expected.summary["clustering"]["verdict"]
    return run


@pytest.fixture
def beam(tmp_path):
    random, times = np.random.default_rng(0), np.linspace(1, 300, 150)
    columns = {"TIME": times, "LOAD_PAC": 10 * times, "CH": 4, "AMP": random.integers(40, 90, 150)}
    columns |= {name: random.integers(1, 500, 150) for name in ("RISE", "COUN", "DURATION")}
    pd.DataFrame(columns).to_csv(path := tmp_path / "beam.csv", index=False, sep=";", decimal=",")
    return path


def test_a_table_is_opened_by_answering_and_the_answers_are_offered_again(app, page, beam):
    open_from_the_start_page(app, page, beam)
    answer(page, 150)
    assert run_as_the_command_line_does(app, page, "beam", beam).hits["load_n"].max() == 3000
    open_from_the_start_page(app, page, beam)
    assert [page.get_by_label(f"Unit of {each}").input_value() for each in ("TIME", "LOAD_PAC")] == ["s", "N"]


def test_the_concrete_beam(app, page, real_data):
    open_from_the_start_page(app, page, real_data / "concrete-beam")
    answer(page, 18_848)
    run = run_as_the_command_line_does(app, page, "concrete-beam", real_data / "concrete-beam")
    assert run.hits["load_n"].max() == pytest.approx(4930, rel=0.02)
