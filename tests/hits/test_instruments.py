"""Features recomputed from real waveforms, against the instruments' own values."""

import numpy as np
import pytest

import tincry


def test_vallen(real_data):
    hits = tincry.analyze(real_data / "vallen" / "sample.pridb").hits
    assert np.allclose(hits["energy_aj_recomputed"], hits["energy_aj"], rtol=1e-5, atol=0)
    assert np.abs(hits["amplitude_db_recomputed"] - hits["amplitude_db"]).max() <= 20 * np.log10(1.004)
    assert np.abs(hits["rise_time_s_recomputed"] - hits["rise_time_s"]).max() <= 1 / 5e6
    assert np.allclose(hits["counts_recomputed"], hits["counts"], rtol=0.02, atol=0)


@pytest.mark.parametrize("name", ["210527-CH1-15.DTA", "260114-4ch-1para__2.DTA"])
def test_mistras(real_data, name):
    hits = tincry.analyze(real_data / "mistras" / name).hits
    whole = hits[~hits["truncated"] & hits["rms_v"].notna()]
    assert len(whole) >= 7
    assert np.abs(whole["amplitude_db_recomputed"] - whole["amplitude_db"]).max() <= 1.5
    long = whole[whole["duration_s"] > 40e-6]
    assert np.allclose(long["energy_aj_recomputed"], long["energy_aj"], rtol=0.03, atol=0)
