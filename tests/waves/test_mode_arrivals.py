import numpy as np
import pytest
from matplotlib.figure import Figure
from plates import RATE_HZ, SIMULATED, bursts_at, by_speeds

import tincry
from tincry.waves import lamb

DISTANCES_M = [0.2, 0.3, 0.4]


@pytest.fixture(scope="module")
def run():
    """The first hit is the loudest, and is clipped. In all, S0 is faint."""
    signals = (bursts_at(DISTANCES_M, flexural_share=0.95) * [[5], [0.5], [0.1]]).clip(-1, 1)
    hits = tincry.find_hits({"waveforms": signals, "rate_hz": RATE_HZ, "full_scale_v": 1.0})
    return tincry.make_run(hits.with_columns(distance_m=[np.nan, *DISTANCES_M[1:]]))


@pytest.fixture(scope="module")
def curves():
    return lamb(np.linspace(20e3, 400e3, 39), **by_speeds(**SIMULATED))


def drawn(run, **keywords):
    return tincry.plot.mode_arrivals(run, Figure().subplots(), **keywords).figure.axes


def test_by_default_the_loudest_unsaturated_hit_is_drawn_alone(run):
    above, below = drawn(run)
    assert (above.get_title(), len(below.collections), len(below.lines)) == ("hit_id 1", 1, 0)


def test_the_lines_lie_on_the_waves(run, curves):
    below = drawn(run, hit_id=2, curves=curves)[1]
    lines, mesh = {line.get_label(): line.get_xydata() for line in below.lines}, below.collections[0]
    corners = mesh.get_coordinates()
    ridge_us = corners[0, mesh.get_array()[np.searchsorted(corners[:, 0, 1], 150)].argmax(), 0]
    assert lines["S0"][0, 0] == pytest.approx(40 + 0.4e6 / 5394, abs=2)
    assert np.interp(150, *lines["A0"].T[::-1]) == pytest.approx(ridge_us, abs=6)


def test_a_given_distance_and_onset_replace_the_hits_own(run, curves):
    own, given = (
        drawn(run, curves=curves, onset_s=0, **more)[1].lines[0].get_xdata() for more in ({}, {"distance_m": 0.6})
    )
    assert np.asarray(given) == pytest.approx(2 * np.asarray(own))


def test_what_is_missing_is_named(run, curves):
    for keywords, advice in [
        ({"hit_id": 7}, "no waveform with the hit_id 7"),
        ({"hit_id": 0, "curves": curves}, "Give distance_m"),
        ({"curves": curves, "distance_m": -1}, "above 0"),
        ({"curves": curves[:1]}, "many frequencies"),
    ]:
        with pytest.raises(tincry.InputError, match=advice):
            drawn(run, **keywords)
