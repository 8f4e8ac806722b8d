"""The tab "Threshold and band"."""

import numpy as np
import pytest
from served import Refused
from streams import disturbed

import tincry

RATE_HZ = 2e6


@pytest.fixture
def stream(tmp_path):
    """Bursts that grow from 46 to 66 dB, on the second of two channels. The first is silent."""
    signal = disturbed("plain")[0][:605_000]
    signal *= np.geomspace(0.1, 1, len(signal), dtype=np.float32)
    np.savez_compressed(path := tmp_path / "stream.npz", signal=np.c_[0 * signal, signal], rate_hz=RATE_HZ)
    return path


def drag(page, name, right, down):
    box = page.get_by_role("slider", name=name).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + right, y + down, steps=2)
    with page.expect_response("**/study/about"):
        page.mouse.up()


def test_a_threshold_is_dragged_and_a_hit_seen_sample_by_sample(app, page, stream):
    from playwright.sync_api import expect

    study = app.study([stream])
    page.goto(app.link("setup", study=study.name, tab="stream"))
    tally, chart = page.locator(".tally"), page.get_by_role("img", name="The signal")
    expect(tally).to_contain_text("The channel is silent.")
    page.get_by_label("Channel").first.select_option("2")
    expect(tally).to_contain_text("60 hitsA run finds just these")
    # The plot gets its answer after the count, and its line may move with that.
    expect(spinner := page.locator(".signal .spinner")).to_have_count(0)

    drag(page, "Threshold line", 0, -120)
    drag(page, "Lower edge", 400, 0)
    detect = study.recipe.detect
    assert 46 < detect.threshold_db < 66
    assert 1e4 < detect.bandpass_hz[0] < 1e5
    settings = {"detect.bandpass_hz": detect.bandpass_hz}
    hits = tincry.find_hits(stream, threshold_db=detect.threshold_db, settings=settings, jobs=1)
    expect(tally).to_contain_text(f"{len(hits)} hitsA run finds just these")
    expect(spinner).to_have_count(0)

    page.get_by_label("Volts").check()
    (area := page.get_by_role("group", name="Zoom and pan")).press("n")
    expect(page.get_by_text("1 hit in view", exact=True)).to_be_visible()
    area.hover()
    page.mouse.wheel(0, -2000)
    page.wait_for_function("chart => chart.data[1].x.length < 30", arg=chart.element_handle())
    start_s, volts = chart.evaluate("chart => [Number(chart.dataset.start), chart.data[1].y.slice(0, -1)]")
    hit = hits.table.loc[(hits.table["time_s"] - start_s).abs().idxmin()]
    first = int(start_s * RATE_HZ) - hit["record"] + int(hits.waveforms.index["pretrigger"][hit["hit_id"]])
    per_volt = 1e3 if "(mV)" in chart.inner_text() else 1e6
    expected = hits.waveforms[hit["hit_id"]][first : first + len(volts)]
    np.testing.assert_allclose(np.array(volts) / per_volt, expected, atol=1e-7)


def test_a_band_beyond_the_recording_is_refused_in_words(app, stream):
    study = app.study([stream], settings={"detect.bandpass_hz": [3e6, 4e6]})
    with pytest.raises(Refused, match="up to 1,000 kHz, and the band is 3,000 to 4,000 kHz"):
        app.ask("stream/survey", study=study.name, source="stream", channel=2)


def test_a_table_gets_a_least_amplitude_beside_its_filter(app, tmp_path):
    rows = [f"{at},{1 + at % 2},{40 + at},10,5,3" for at in range(20)]
    heading = "time_s,channel,amplitude_db,duration_us,rise_time_us,counts"
    (path := tmp_path / "hits.csv").write_text("\n".join([heading, *rows]))
    study = app.study([path], settings={"select.filter": "channel == 1"})
    [entry] = app.ask("stream/recordings", study=study.name)
    assert (entry["hits"], entry["waveforms"], entry["channels"]) == (20, 0, [1, 2])
    app.ask("stream/set_floor", study=study.name, floor_db=50)
    found = app.ask("stream/amplitudes", study=study.name, source="hits")
    assert np.compress(found["points"]["is_kept"], found["points"]["amplitude_db"]).tolist() == [50, 52, 54, 56, 58]
    assert study.recipe.select.filter == "amplitude_db >= 50 and (channel == 1)"


def test_a_gain_in_the_table_of_specimens_is_seen_at_once(app, tmp_path):
    np.savez(path := tmp_path / "bursts.npz", waveforms=1e-2 * np.sin(np.arange(200))[None], rate_hz=RATE_HZ)
    study, peaks, datasets = app.study([path]), [], []
    for heading in ("batch", "width_mm", "gain_db"):
        app.ask("specimens/save", study=study.name, cells=[[heading, {"bursts": "20"}]])
        peaks += app.ask("stream/amplitudes", study=study.name, source="bursts")["points"]["amplitude_db"]
        datasets.append(app.desk.dataset(study))
    assert peaks == pytest.approx([80, 80, 60], abs=0.1)
    assert datasets[0] is datasets[1]


def test_a_stored_waveform_shows_before_and_after_the_band(app, tmp_path):
    seconds = np.arange(2000) / RATE_HZ
    low, high = (1e-3 * np.hanning(2000) * np.sin(2 * np.pi * each * seconds) for each in (2e4, 4e5))
    np.savez(path := tmp_path / "bursts.npz", waveforms=np.tile(5 * low + high, (3, 1)), rate_hz=RATE_HZ)
    study = app.study([path], settings={"detect.bandpass_hz": [2e5, 7e5]})
    shown = app.ask("stream/waveform", study=study.name, hit_id=1)
    np.testing.assert_allclose(shown["before"]["high"], 5 * low + high, atol=1e-6)
    assert np.std(shown["after"]["high"]) == pytest.approx(high.std(), rel=0.02)
    spectra = app.ask("stream/stored_spectra", study=study.name, source="bursts")
    assert spectra["frequency_hz"][np.nanargmax(np.array(spectra["hits_db"], float))] == pytest.approx(2e4, rel=0.1)
