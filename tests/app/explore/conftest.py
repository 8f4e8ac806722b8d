import numpy as np
import pytest
from signals import two_tones

import tincry


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A clustered run of a file in `data`, without its report."""
    monkeypatch.setattr("tincry.report.write_report", lambda *_: None)
    (tmp_path / "data").mkdir()
    arrays = two_tones()
    count = len(arrays["waveforms"])
    arrays |= {"channel": np.arange(count) % 2 + 1, "time_s": np.arange(count) // 2 * 1.0, "<i>note": np.arange(count)}
    np.savez(tmp_path / "data" / "é test.npz", **arrays)
    return tincry.analyze(tmp_path / "data", clusters=2, out=tmp_path / "run")
