"""Zooms into the simulated stream of 1.85e8 samples in headless Chromium. It needs the extra `test` too."""

import tempfile
import time
from pathlib import Path

import numpy as np
from browser import browser_page
from harness import result, seconds, wood_stream
from scipy.signal import sosfilt
from served import app_in

import tincry
from tincry.dsp import design_bandpass

BAND_HZ = (20e3, 200e3)
PLACES = (0.13, 0.52, 0.91)
# Each turn of the wheel zooms fourfold, so these go from the whole test to 20 samples.
TURNS = 12
# From the wheel's event to the frame after the one with the new plot.
TURN = """([area, chart, place, pixels]) => new Promise(done => {
    const [box, start] = [area.getBoundingClientRect(), performance.now()];
    const drawn = () => done([(performance.now() - start) / 1e3, Number(chart.dataset.start), Number(chart.dataset.stop)]);
    const observer = new MutationObserver(() => (observer.disconnect(), requestAnimationFrame(() => requestAnimationFrame(drawn))));
    observer.observe(chart, {attributeFilter: ["data-start"]});
    area.dispatchEvent(new WheelEvent("wheel", {deltaY: pixels, clientX: box.left + place * box.width, cancelable: true}));
})"""  # noqa: E501


def with_numpy(recording, start_s, stop_s, band_hz):
    """Read the span, filter it if there is a band, and take the extremes of 1,000 columns."""
    start, stop = (round(each * recording.rate_hz) for each in (start_s, stop_s))
    samples = recording.read(1, start, stop)
    if band_hz:
        samples = sosfilt(design_bandpass(*band_hz, recording.rate_hz), samples)
    firsts = np.arange(0, len(samples), -(-len(samples) // 1000))
    return np.minimum.reduceat(samples, firsts), np.maximum.reduceat(samples, firsts)


def zooms(page):
    """The seconds that each took, and its span: in and out again at each place."""
    area = page.get_by_role("group", name="Zoom and pan").element_handle()
    chart = page.get_by_role("img", name="The signal").element_handle()
    found = []
    for place in PLACES:
        for pixels in [-300] * TURNS + [300] * TURNS:
            found.append(page.evaluate(TURN, [area, chart, place, pixels]))
    return np.array(found)


def report(name, found, recording, band_hz):
    took, spans_s = found[:, 0], found[:, 2] - found[:, 1]
    result(f"Threshold: the slowest of {len(took)} zooms. {name}", took.max(), 0.3, "a wait of 0.3 s", 1)
    print(f"  median {np.median(took):.3f} s")
    for samples in (recording.n_samples, 1e7, 2e5, 20):
        mine, start_s, stop_s = found[np.abs(np.log(spans_s * recording.rate_hz / samples)).argmin()]
        theirs = seconds(lambda span=(start_s, stop_s): with_numpy(recording, *span, band_hz))
        count = round((stop_s - start_s) * recording.rate_hz)
        times = f"{mine * 1e3:.0f} ms against {theirs * 1e3:.3g} ms"
        print(f"  {count:,} samples: {theirs / mine:.3g}x NumPy, which draws nothing; {times}")


def main(scratch):
    path = wood_stream(scratch)
    [recording] = tincry.read(path).recordings
    with tempfile.TemporaryDirectory() as folder, app_in(Path(folder)) as app, browser_page(1366, 768) as page:
        page.set_default_timeout(600_000)
        for name, band_hz in (("No band", ()), ("With a band", BAND_HZ)):
            study, start = app.study([path], name, {"detect.bandpass_hz": band_hz}), time.perf_counter()
            page.goto("about:blank")
            page.goto(app.link("setup", study=study.name, tab="stream"))
            page.wait_for_selector(".chart[data-start]")
            first = time.perf_counter() - start
            page.get_by_text("A run finds just these").wait_for()
            print(f"{name}: first drawn after {first:.1f} s, and all read after {time.perf_counter() - start:.1f} s")
            page.wait_for_timeout(1000)
            report(name, zooms(page), recording, band_hz)
