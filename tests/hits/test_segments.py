import numpy as np
import pytest

import tincry
from tincry.hits.settings import DetectSettings, SegmentSettings
from tincry.hits.streams.segments import cut_segments
from tincry.simulate import SCENARIOS, Scenario, simulate


def test_segments_tile_the_stream_and_count_the_windows_with_a_crossing():
    signal = np.zeros(35_000, np.float32)
    signal[[10, 900, 1000, 25_000, 34_000]] = 1e-3, -1e-3, -1e-3, 1e-3, 1e-3
    recordings = tincry.read(signal, rate_hz=5e5).recordings
    dataset = cut_segments(recordings, SegmentSettings(length_s=0.02), DetectSettings(threshold_db=40)).dataset
    assert dataset.hits["event_count"].tolist() == [2, 0, 1]
    assert dataset.hits["time_s"].tolist() == [0, 0.02, 0.04]
    assert np.array_equal(np.concatenate(dataset.waveforms.read()), signal[:30_000])


def test_an_unfit_length_is_refused():
    with pytest.raises(tincry.InputError, match="has 2 samples"):
        tincry.analyze(np.ones(100), rate_hz=1000, settings={"segment.length_s": 0.002})


def test_a_run_on_segments_shows_imfs_and_bands(tmp_path):
    dataset = simulate(Scenario.checked(SCENARIOS["wood"].model_dump() | {"duration_s": 1})).dataset
    changes = {"segment.length_s": 0.02, "features": {"sets": ["dwt-shape"], "denoise": "emd", "keep_imfs": 4}}
    run = tincry.analyze(dataset, settings=changes, clusters=2, out=tmp_path / "run")
    assert (len(run.hits), run.hits["truncated"].any()) == (50, False)
    assert run.details["imf_measures"]["kept"].sum() == 4
    assert {"imfs", "dwt-bands", "scalograms"} <= {path.stem for path in (tmp_path / "run" / "figures").iterdir()}
