import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from served import app_in

import tincry
from tincry.app.explore.table import HitTable
from tincry.report.sentences.verdict import verdict_of
from tincry.series.view import View

expect = pytest.importorskip("playwright.sync_api").expect

SCRIPT = "<script>alert(1)</script>"
PIXEL = """([x, y]) => {
    const chart = document.querySelector("#plots .chart"), { left, top } = chart.getBoundingClientRect();
    const { xaxis, yaxis } = chart._fullLayout;
    return [left + xaxis._offset + xaxis.d2p(x), top + yaxis._offset + yaxis.d2p(y)];
}"""
PAINTED = """([left, top]) => {
    const canvas = document.querySelector("#plots canvas"), box = canvas.getBoundingClientRect();
    return canvas.getContext("2d").getImageData(left - box.left, top - box.top, 1, 1).data[3];
}"""


def opened(page, app, **place):
    page.on("dialog", lambda dialog: pytest.fail(dialog.message))
    page.on(
        "request", lambda each: each.url.startswith(("http://127.0.0.1", "data:", "blob:")) or pytest.fail(each.url)
    )
    page.goto(app.link("explore", **place))
    page.wait_for_selector(".hit-panel[data-row]")
    page.wait_for_selector("canvas[data-chosen]")
    return page


def drag(page, *corners):
    """On the first plot, by its values."""
    first, *others = (page.evaluate(PIXEL, each) for each in corners)
    page.mouse.move(*first)
    page.mouse.down()
    for each in others:
        page.mouse.move(*each, steps=2)
    page.mouse.up()


def drag_over_times(page, start, end):
    low, high = page.evaluate("document.querySelector('#plots .chart').layout.yaxis.range")
    drag(page, (start, high), (end, low))


def expect_selected(page, count):
    expect(page.locator("#counts")).to_have_text(f"{count} hits selected")
    expect(page.locator(f"canvas[data-chosen='{count}']")).to_have_count(4)


def expect_open(page, row):
    page.wait_for_selector(f".hit-panel[data-row='{row}']")


def labels_of(run):
    return HitTable(run, run.folder).labelled["label"].dropna().to_dict()


def svg_of(page):
    with page.expect_download() as plot:
        page.locator("#plots .svg").first.click()
    return ElementTree.parse(plot.value.path()).getroot()


def test_select_open_label_restart_and_find_the_label(run, app, page, tmp_path):
    late, label = run.hits[run.hits["time_s"] > 14.5], opened(page, app, run=run.folder).locator(".hit-panel .label")
    drag_over_times(page, 14.5, 29.5)
    expect_selected(page, len(late))
    page.select_option("#order", "amplitude")
    loudest = late["amplitude_db"].nlargest(5).index
    expect_open(page, loudest[0])
    page.keyboard.press("ArrowRight")
    expect_open(page, loudest[1])
    for name in ("waveform", "spectrum", "scalogram", "imfs"):
        expect(page.locator(f".hit-panel .{name} svg").first).to_be_visible()
    expect(page.locator(".hit-panel .sensors button[aria-pressed]")).to_have_count(2)
    page.fill("#label", "=1+1")
    page.click("#label-selection")
    expect(label).to_have_text("=1+1")
    page.fill("#label", SCRIPT)
    page.keyboard.press("Enter")
    expect(label).to_have_text(SCRIPT)

    app.ask("explore/label", run=run.folder, tab="another", label="noise", row=0)
    page.click("#noise")
    expect(label).to_have_text("noise")
    page.click("#undo")
    expect(label).to_have_text(SCRIPT)
    page.fill("#label", "quick")
    page.locator("#label").blur()
    for key in ["ArrowRight", "Enter"] * 3:
        page.keyboard.press(key)
    expect(page.locator("#place")).to_contain_text("5 of")
    expect_open(page, loudest[4])
    expect(label).to_have_text("quick")
    assert {row for row, name in labels_of(run).items() if name == "quick"} == set(loudest[2:])
    expect(page.locator("#labels option", has_text="quick")).to_have_count(1)
    for _ in range(3):
        page.keyboard.press("Control+z")
    expect(page.locator("#labels option", has_text="quick")).to_have_count(0)

    with app_in(tmp_path / "studies") as again:
        opened(page, again, run=run.folder, colour="your labels", order="amplitude")
        expect(page.locator("#legend button")).to_have_text(
            [f"●{SCRIPT}1", f"■=1+1{len(late) - 1}", "▲noise1", f"●None{len(run.hits) - len(late) - 1}"]
        )
        expect_open(page, run.hits["amplitude_db"].argmax())
        point = page.evaluate(PIXEL, run.hits.loc[loudest[1], ["time_s", "amplitude_db"]].tolist())
        assert page.evaluate(PAINTED, point) > 100
        page.mouse.click(*point)
        expect(label).to_have_text(SCRIPT)
        with page.expect_download() as table:
            page.click("#export")
        assert set(pd.read_csv(table.value.path())["label"].dropna()) == {"'=1+1", SCRIPT, "noise"}
        svg = svg_of(page)
        assert (svg.find(".//{*}script"), SCRIPT in svg.itertext()) == (None, True)
        # The page may still be asking, and would log that the server has gone.
        page.goto("about:blank")


def test_what_is_typed_is_what_is_saved_and_number_keys_step_on(run, app, page):
    opened(page, app, run=run.folder).fill("#label", "first")
    for text, key in (("", None), ("second", "ArrowRight"), ("third", "ArrowDown")):
        if key == "ArrowDown":
            page.click("#label")
        if key:
            page.keyboard.press(key)
        page.keyboard.type(text)
        page.keyboard.press("Enter")
        expect(page.locator(".hit-panel .label")).to_have_text(text or "first")
    page.get_by_role("button", name="Edit keys").click()
    page.get_by_label("Label of key 4").fill("ply 2")
    page.keyboard.press("Enter")
    expect(page.locator(".label-keys > button")).to_have_text(
        ["1 first", "2 second", "3 third", "4 ply 2", "Edit keys"]
    )
    for key in ("ArrowLeft", "0", "ArrowRight", "4", "1", "2", "3", "Control+z"):
        page.keyboard.press(key)
    expect(page.locator("#status")).to_have_text("Undone.")
    expect_open(page, 6)
    assert labels_of(run) == {0: "first", 2: "third", 3: "ply 2", 4: "first", 5: "second"}
    page.get_by_label("Name of cluster 1").click()
    page.keyboard.type("matrix 1")
    drag_over_times(page, 3, 9)
    expect(page.locator("#status")).to_contain_text("“matrix 1”")
    expect(page.locator("#report")).to_contain_text(re.compile("[Tt]he report"))


def test_the_view_outlives_a_reload_and_a_saved_plot_says_that_it_is_a_sample(tmp_path, monkeypatch, app, page):
    monkeypatch.setattr("tincry.report.write_report", lambda *_: None)
    random = np.random.default_rng(0)
    hits = pd.DataFrame({"time_s": np.arange(5000.0), "amplitude_db": random.uniform(40, 70, 5000)})
    tincry.analyze(hits, clusters=1, out=tmp_path / "run")
    assert "of 5,000 hits drawn" in "".join(svg_of(opened(page, app, run=tmp_path / "run")).itertext())
    page.get_by_label("Vertical axis", exact=True).nth(1).select_option("time_s")
    page.get_by_label("Amplitude (dB) from").fill("50")
    page.select_option("#colour", "source")
    page.select_option("#drag", "zoom")
    drag(page, (1000, 55), (2000, 65))
    page.wait_for_selector(".zoom-out")
    page.reload()
    expect(page.locator("#counts")).to_have_text(f"{(hits['amplitude_db'] >= 50).sum():,} of 5,000 hits")
    expect(page.get_by_label("Vertical axis", exact=True).nth(1)).to_have_value("time_s")
    expect(page.locator("#colour")).to_have_value("source")
    page.wait_for_selector(".surface")
    assert page.evaluate("document.querySelector('#plots .chart').layout.xaxis.range") == pytest.approx(
        [1000, 2000], 0.02
    )
    page.locator(".surface").first.dblclick()
    expect(page.locator(".zoom-out")).to_have_count(0)


def test_journey_to_another_k_and_a_filter(run, app, page, tmp_path):
    opened(page, app, run=run.folder)
    expect(page.locator(".verdict")).to_contain_text(verdict_of(View(run)).headline)
    expected = tincry.analyze(tmp_path / "data", clusters=3)
    sizes = expected.hits["cluster"].value_counts().sort_index()
    legend = [f"{glyph}Cluster {number}{size}" for glyph, (number, size) in zip("●■▲", sizes.items(), strict=True)]
    page.get_by_label("More clusters").click()
    expect(page.locator("#legend button")).to_have_text(legend)
    expect(page.locator("#legend input")).to_have_count(0)
    expect(page.locator(".verdict.preview")).to_contain_text(verdict_of(View(expected)).reasons[0])
    assert "A preview with 3 clusters" in "".join(svg_of(page).itertext())
    page.get_by_role("button", name="Keep as a run").click()
    expect(page.locator("#legend input")).to_have_count(3)
    study = app.desk.study("run")
    assert tincry.load_run(study.folder / "run-1").hits["cluster"].equals(expected.hits["cluster"])

    page.wait_for_selector(".surface")
    drag_over_times(page, -0.5, 2.5)
    expect_selected(page, 6)
    page.select_option("#drag", "lasso")
    page.keyboard.down("Shift")
    low, high = page.evaluate("document.querySelector('#plots .chart').layout.yaxis.range")
    drag(page, (25.5, low), (25.5, high), (29.5, high), (29.5, low))
    page.keyboard.up("Shift")
    expect_selected(page, 14)
    page.get_by_role("button", name="Run again with a filter").click()
    page.get_by_label("Leave them out").check()
    expect(page.locator("#filter-text")).to_contain_text("not ((time_s <= 2.5) or (inside(time_s, amplitude_db, (")
    page.get_by_role("button", name="Run again", exact=True).click()
    expect(page.locator("#counts")).to_have_text("46 of 60 hits")
    expected = tincry.analyze(tmp_path / "data", clusters=3, filter="3 <= time_s <= 25")
    assert tincry.load_run(study.folder / "run-2").hits["cluster"].equals(expected.hits["cluster"])
    page.get_by_role("button", name="Run again without it").click()
    expect(page.locator("#counts")).to_have_text("60 hits")
    assert (study.recipe.select.filter, len(study.setups)) == ("", 3)
