import re
from urllib.parse import urlsplit
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from browser import browser_page
from served import served
from tincry.explorer.table import HitTable

import tincry

SCRIPT = "<script>alert(1)</script>"
ALL_PLOTS_MARK = """count => [...document.querySelectorAll("figure .chart")].every(
    chart => chart.data.filter(each => each.showlegend).flatMap(each => each.customdata).length == count
)"""


def opened(page, address, faults):
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on(
        "request", lambda request: request.url.startswith((address, "data:", "blob:")) or faults.append(request.url)
    )
    page.goto(address)
    page.wait_for_selector("#hit[data-row]")
    return page


def test_select_open_label_restart_and_find_the_label(run):
    expect = pytest.importorskip("playwright.sync_api").expect
    faults, late = [], run.hits[run.hits["time_s"] > 14.5]
    with browser_page(1366, 700) as page:
        with served(run.folder) as address:
            opened(page, address, faults)
            timeline = page.locator("figure .nsewdrag").first.bounding_box()
            low, high = page.evaluate("document.querySelector('figure .chart').layout.xaxis.range")
            page.mouse.move(timeline["x"] + timeline["width"] * (14.5 - low) / (high - low), timeline["y"] + 1)
            page.mouse.down()
            page.mouse.move(timeline["x"] + timeline["width"], timeline["y"] + timeline["height"], steps=4)
            page.mouse.up()
            expect(page.locator("#counts")).to_have_text(f"{len(late)} hits selected")
            page.wait_for_function(ALL_PLOTS_MARK, arg=len(late))
            page.select_option("#order", "amplitude")
            loudest = late["amplitude_db"].nlargest(2).index
            page.wait_for_selector(f"#hit[data-row='{loudest[0]}']")
            page.keyboard.press("ArrowRight")
            page.wait_for_selector(f"#hit[data-row='{loudest[1]}']")
            for name in ("waveform", "spectrum", "scalogram", "imfs"):
                expect(page.locator(f"#{name} svg").first).to_be_visible()
            expect(page.locator("#event button")).to_have_count(2)
            page.fill("#label", "=1+1")
            page.click("#label-selection")
            expect(page.locator("#hit-label")).to_have_text("=1+1")
            page.fill("#label", SCRIPT)
            page.keyboard.press("Enter")
            expect(page.locator("#hit-label")).to_have_text(SCRIPT)

            other = opened(page.context.browser.new_page(), address, faults)
            other.click("#noise")
            expect(other.locator("#hit-label")).to_have_text("noise")
            page.click("#noise")
            expect(page.locator("#hit-label")).to_have_text("noise")
            page.click("#undo")
            expect(page.locator("#hit-label")).to_have_text(SCRIPT)
            other.close()
            page.fill("#label", "quick")
            page.locator("#label").blur()
            for key in ["ArrowRight", "Enter"] * 3:
                page.keyboard.press(key)
            expect(page.locator("#place")).to_contain_text("5 of")
            expect(page.locator("#hit-label")).to_have_text("quick")
            quick = HitTable(run, run.folder).labelled["label"] == "quick"
            assert set(run.hits.index[quick]) == set(late["amplitude_db"].nlargest(5).index[2:])
            expect(page.locator("#labels option", has_text="quick")).to_have_count(1)
            for _ in range(3):
                page.keyboard.press("Control+z")
            expect(page.locator("#labels option", has_text="quick")).to_have_count(0)
            # Plots may still be asking, and would log that the server has gone.
            page.goto("about:blank")
        with served(run.folder, port=urlsplit(address).port):
            page.goto(address)
            page.wait_for_selector("#hit[data-row]")
            page.select_option("#colour", "your labels")
            expect(page.locator("#legend button")).to_have_text(
                [f"●{SCRIPT}1", f"■=1+1{len(late) - 1}", "▲noise1", f"●None{len(run.hits) - len(late) - 1}"]
            )
            page.keyboard.press("ArrowRight")
            page.wait_for_selector("#hit[data-row='1']")
            page.wait_for_function("() => document.querySelector('figure .chart').data.length == 4")
            point = page.locator("figure").first.locator(".trace .point").last.bounding_box()
            page.mouse.click(point["x"] + point["width"] / 2, point["y"] + point["height"] / 2, delay=100)
            page.wait_for_selector("#hit-label:visible")
            with page.expect_download() as table:
                page.click("#export")
            assert set(pd.read_csv(table.value.path())["label"].dropna()) == {"'=1+1", SCRIPT, "noise"}
            with page.expect_download() as plot:
                page.locator(".svg").first.click()
            svg = ElementTree.parse(plot.value.path()).getroot()
            assert (svg.find(".//{*}script"), SCRIPT in svg.itertext()) == (None, True)
            page.goto("about:blank")
    assert faults == []


def test_what_is_typed_is_what_is_saved(run):
    expect = pytest.importorskip("playwright.sync_api").expect
    with browser_page(1366, 700) as page, served(run.folder) as address:
        opened(page, address, faults := [])
        page.fill("#label", "first")
        for text, key in (("", None), ("second", "ArrowRight"), ("third", "ArrowDown")):
            if key == "ArrowDown":
                page.click("#label")
            if key:
                page.keyboard.press(key)
            page.keyboard.type(text)
            page.keyboard.press("Enter")
            expect(page.locator("#hit-label")).to_have_text(text or "first")
        assert HitTable(run, run.folder).labelled["label"].dropna().tolist() == ["first", "second", "third"]
        page.get_by_label("Name of cluster 1").click()
        page.keyboard.type("matrix")
        plot = page.locator("figure .nsewdrag").first.bounding_box()
        page.mouse.move(plot["x"] + 10, plot["y"] + 10)
        page.mouse.down()
        page.mouse.move(plot["x"] + 100, plot["y"] + 100, steps=4)
        page.mouse.up()
        expect(page.locator("#status")).to_contain_text("“matrix”")
        expect(page.locator("#report")).to_contain_text(re.compile("[Tt]he report"))
        page.goto("about:blank")
    assert faults == []


def test_a_saved_plot_says_that_it_is_a_sample(tmp_path, monkeypatch):
    monkeypatch.setattr("tincry.report.write_report", lambda *_: None)
    random = np.random.default_rng(0)
    hits = pd.DataFrame({"time_s": np.arange(5000.0), "amplitude_db": random.uniform(40, 70, 5000)})
    tincry.analyze(hits, clusters=1, out=tmp_path / "run")
    with browser_page() as page, served(tmp_path / "run") as address:
        opened(page, address, [])
        with page.expect_download() as plot:
            page.locator(".svg").first.click()
        assert "of 5,000 hits drawn" in "".join(ElementTree.parse(plot.value.path()).getroot().itertext())
        page.goto("about:blank")
