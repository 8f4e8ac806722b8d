"""The Watch screen."""

import time

import numpy as np
import pandas as pd
import pytest
from following import assert_same_hits
from served import Refused

import tincry
from tincry.live.board import Bins, Board
from tincry.live.rehearsal import Rehearsal
from tincry.store.journal import Journal, open_journal


@pytest.mark.worker
def test_a_growing_simulated_file_is_followed_with_its_places_and_load(app, page, tmp_path):
    from playwright.sync_api import expect

    test = Rehearsal(tmp_path / "rig", duration_s=6)
    test.write_until(2.5)
    speed = test.options["speed_m_per_s"]
    page.goto(app.link("watch"))

    def choose(button, path):
        button.click()
        page.get_by_role("dialog").get_by_label("Path").fill(str(path))
        page.get_by_role("dialog").get_by_role("button", name="Choose", exact=True).click()

    def enter(name, text):
        page.locator(f'[data-setting="{name}"] input').fill(str(text))
        page.keyboard.press("Tab")

    choose(page.get_by_role("button", name="Choose a file or folder"), test.path)
    choose(page.locator('[data-setting="locate.sensors"] button[id]'), test.sensors)
    expect(page.locator('[data-setting="locate.speed_m_per_s"]')).to_be_visible()
    page.get_by_role("button", name="Start watching").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be estimated while a test runs")
    enter("locate.speed_m_per_s", speed)
    choose(page.locator('[data-setting="load.file"] button[id]'), test.load)
    enter("load.offset_s", 0)
    enter("watch.hit_rate_above", 20)
    page.get_by_role("button", name="Start watching").click()
    count = page.locator('[data-tile="hits"] b')
    expect(count).to_have_text(str(len(tincry.read(test.path).hits)))
    # Made again, as after a stop, it goes on.
    Rehearsal(tmp_path / "rig", duration_s=6).write_until(7)
    whole = tincry.find_hits(test.path, load=test.load, load_offset_s=0, jobs=1)
    whole = tincry.locate_events(whole, sensors=test.sensors, speed_m_per_s=speed)
    page.reload()
    expect(count).to_have_text(str(len(whole.hits)))
    expect(page.locator('[data-tile="load"] p')).to_have_text("22.0 kN")
    expect(page.locator(".map h2")).to_contain_text(f"{whole.events['x_m'].count()} of {len(whole.events)} events")
    expect(page.locator(".alerts li").first).to_contain_text("above your limit of 20")
    page.get_by_role("button", name="Stop watching").click()
    expect(page.get_by_role("link", name="Explore the hits")).to_be_visible(timeout=300_000)
    run = tincry.load_run(app.desk.folder / "simulated" / "watch-1")
    assert_same_hits(run.hits, whole.hits.all, ["time_s", "load_n", "location", "x_m", "y_m"])
    assert whole.events["x_m"].count() > 10
    assert app.ask("watch/earlier")[0]["study"] == "simulated"


def test_a_start_that_would_fail_leaves_no_run(app, tmp_path):
    study = app.study([], settings={"load.file": str(tmp_path / "load.csv")})
    with pytest.raises(Refused, match="offset between the two clocks"):
        app.ask("watch/start", study=study.name, path=tmp_path)
    assert not study.setups


def test_bins_stay_few_and_lose_nothing():
    times, bins = np.sort(np.random.default_rng(0).uniform(0, 5000, 20_000)), Bins(1.0)
    for part in np.array_split(times, 50):
        bins.add(part, np.sin(part))
    table, by_hand = bins.table(), pd.Series(np.sin(times)).groupby(times // 16).agg(["size", "min", "max"])
    np.testing.assert_allclose(table[["count", "low", "high"]], by_hand)


def test_the_board_reads_each_row_once_and_lays_recordings_one_after_another(tmp_path, monkeypatch):
    board, read, chunks = Board(tmp_path), [], Journal.chunks
    monkeypatch.setattr(Journal, "chunks", lambda own, *span: (read.append(1) or each for each in chunks(own, *span)))
    assert board.look() is None
    with open_journal(tmp_path) as journal:
        for source in ("a", "b"):
            rows = pd.DataFrame({"source": source, "section": 0, "time_s": np.arange(101) / 10, "selected": True})
            pulse = {"at": time.time(), "changed_at": time.time() - 20, "hits_at": time.time(), "backlog_s": 0}
            journal.commit({"recipe": "", "model": None, "faults": {}, "pulse": pulse}, rows)
            shown = board.look()
    assert (len(read), shown["hits"], shown["time_s"], shown["activity"]["cumulative"][-1]) == (2, 202, 20, 202)
    assert (shown["rate"], shown["pulse"]["quiet_s"] >= 20) == (pytest.approx(10, abs=0.4), True)
