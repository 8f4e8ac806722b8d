import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PyEMD import EMD
from signals import burst

import tincry
from tincry import InputError
from tincry.dsp import eemd, emd
from tincry.dsp.modes import first_imfs
from tincry.dsp.sift import FIRST, PADDING, find_extrema, new_workspace

TIME = np.arange(1000) / 100
SINES = np.sin(2 * np.pi * np.outer([7, 3.5, 1.4], TIME))


def by_pyemd(signal, max_imfs, sifts):
    """PyEMD without its thresholds in absolute units, which make its result depend on the gain."""
    peer = EMD(FIXE=sifts or 0, svar_thr=0, std_thr=0, range_thr=1e-12, total_power_thr=0)
    peer.emd(signal, max_imf=max_imfs or -1)
    return np.vstack(peer.get_imfs_and_residue())


@settings(max_examples=120)
@given(
    seed=st.integers(0, 10**6),
    length=st.integers(5, 40) | st.integers(60, 400),
    walks=st.booleans(),
    limits=st.sampled_from([(None, 10), (2, 1), (4, 3), (None, None)]),
)
def test_it_equals_pyemd_on_signals_without_ties(seed, length, walks, limits):
    signal = np.random.default_rng(seed).normal(size=length)
    signal = signal.cumsum() if walks else signal
    np.testing.assert_allclose(
        emd(signal, *limits), by_pyemd(signal, *limits), atol=1e-9 * np.abs(signal).max(), rtol=0
    )


@pytest.mark.parametrize("extrema", [4095, 4096, 4097, 4163, 8300])
def test_a_signal_of_several_blocks_equals_pyemd(extrema):
    """Extrema are 1 to 30 samples apart, and a burst is a thousand times the rest."""
    random = np.random.default_rng(extrema)
    times = np.cumsum(random.choice([1, 2, 5, 30], extrema + 2, p=[0.5, 0.3, 0.19, 0.01]))
    heights = random.uniform(1, 2, times.size) * (-1) ** np.arange(times.size)
    heights[3950:4025] *= 1000
    signal = np.interp(np.arange(times[0], times[-1] + 1), times, heights)
    np.testing.assert_allclose(emd(signal, 1, 2), by_pyemd(signal, 1, 2), atol=1e-10, rtol=0)


def test_the_first_imfs_of_a_batch_add_up_as_pyemds_do():
    signals = np.random.default_rng(0).normal(size=(3, 300))
    expected = [by_pyemd(signal, 2, 10)[:2].sum(axis=0) for signal in signals]
    np.testing.assert_allclose(first_imfs(signals, 2, 10), expected, atol=1e-9)


def test_it_equals_pyemd_on_a_clipped_and_quantised_burst():
    signal = np.rint(burst(60e3, peak=90) + np.random.default_rng(0).normal(0, 0.7, 1024)).clip(-40, 40)
    signal[:3] = 0, 1, -1  # PyEMD mistakes plateaus in the first samples
    np.testing.assert_allclose(emd(signal, 4), by_pyemd(signal, 4, 10), atol=1e-7)


@given(arrays(np.int8, st.integers(2, 200), elements=st.integers(0, 2), fill=st.nothing()))
def test_a_plateau_is_one_extremum_at_its_middle(samples):
    starts = np.flatnonzero(np.diff(samples, prepend=9))
    levels, stops = samples[starts], np.r_[starts[1:], len(samples)] - 1
    turns = np.flatnonzero(np.diff(levels)[1:] * np.diff(levels)[:-1] < 0) + 1
    places, _ = new_workspace(len(samples))
    count = find_extrema(np.pad(samples.astype(float), (0, PADDING)), len(samples), places)
    assert places[FIRST : FIRST + count].tolist() == np.rint((starts + stops)[turns] / 2).tolist()


@settings(max_examples=300)
@given(
    signal=arrays(np.int16, st.integers(1, 300), fill=st.nothing())
    | arrays(np.int16, st.integers(1, 300), elements=st.integers(-1, 1))
    | arrays(np.float64, st.integers(1, 100), elements=st.floats(-1e200, 1e200)),
    sifts=st.sampled_from([1, 10, None]),
)
def test_the_rows_add_up_to_any_signal(signal, sifts):
    peak = np.abs(signal.astype(float)).max()
    np.testing.assert_allclose(emd(signal, sifts=sifts).sum(axis=0), signal, atol=1e-10 * peak + 1e-300, rtol=0)


def test_blank_ends_stay_blank():
    live = np.random.default_rng(0).normal(size=500)
    modes = emd(np.pad(live, (1000, 300)))
    assert not modes[:, :999].any()
    assert np.array_equal(modes[:, 999:1501], emd(np.pad(live, 1)))


@pytest.mark.parametrize("signal", [np.ones(500), np.arange(50), [3], [0, 1, 0]])
def test_a_trend_is_all_residue(signal):
    assert np.array_equal(emd(signal), [signal])


@pytest.mark.parametrize("sifts", [10, None])
def test_the_cnn_papers_three_sines_come_apart(sifts):
    modes = emd(SINES.sum(axis=0), sifts=sifts)
    assert min(np.corrcoef(mode, sine)[0, 1] for mode, sine in zip(modes, SINES, strict=False)) >= 0.95


def test_the_gain_changes_nothing():
    signal = np.random.default_rng(0).normal(size=500)
    assert np.array_equal(emd(signal * 2.0**-40, sifts=None), emd(signal, sifts=None) * 2.0**-40)


@pytest.mark.parametrize("decompose", [emd, lambda signal, **more: eemd(signal, trials=5, **more)])
def test_a_batch_equals_its_members_on_any_number_of_cores(decompose):
    batch = np.random.default_rng(0).normal(size=(40, 2000))
    together = decompose(batch, max_imfs=3, jobs=2)
    assert np.array_equal(together[37], decompose(batch[37], max_imfs=3, jobs=1))


def test_a_batch_pads_with_zeros_and_keeps_the_residue_last():
    modes = emd([SINES.sum(axis=0), TIME])
    assert not modes[1, :-1].any()
    assert np.array_equal(modes[1, -1], TIME)


def test_eemd_is_the_mean_over_noisy_copies():
    signal, noise = SINES.sum(axis=0), np.random.default_rng(4).standard_normal((2, 1000))
    copies = [signal + 0.2 * signal.std() * each for each in (noise[0], -noise[0], noise[1], -noise[1])]
    modes = eemd(signal, 4, trials=4, seed=4)
    np.testing.assert_allclose(modes, np.mean([by_pyemd(copy, 4, 10) for copy in copies], axis=0), atol=1e-9)
    assert not np.allclose(modes, eemd(signal, 4, trials=4, seed=5))


def test_eemd_mends_the_mode_mixing_of_a_passing_ripple():
    slow = np.sin(2 * np.pi * TIME)
    signal = slow + 0.2 * np.sin(2 * np.pi * 20 * TIME) * (np.abs(TIME % 3 - 1.25) < 0.2)
    plain, ensemble = (max(np.corrcoef(mode, slow)[0, 1] for mode in each[:-1]) for each in (emd(signal), eemd(signal)))
    assert plain < 0.9 < 0.98 < ensemble


@pytest.mark.parametrize("arguments", [{"max_imfs": 0}, {"sifts": 2.5}, {"jobs": 0}])
def test_unfit_arguments_are_named(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        emd(TIME, **arguments)


def test_the_first_run_says_that_it_compiles_and_needs_no_vector_extension(tmp_path):
    code = (
        "import numpy as np; from tincry.dsp import emd;"
        "print(np.count_nonzero(np.diff(emd(5 + np.sin(np.arange(100) + 0.5), 1)[0] > 0)))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_CPU_NAME": "generic"}
    first, second = (
        subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True) for _ in "12"
    )
    assert (first.stdout, second.stdout) == ("31\n", "31\n")
    assert ("Compiling" in first.stderr, second.stderr) == (True, "")


def test_a_changed_step_is_compiled_anew_and_no_cache_folder_is_needed(tmp_path):
    shutil.copytree(Path(tincry.__file__).parent, tmp_path / "tincry", ignore=shutil.ignore_patterns("__pycache__"))
    code = "import numpy as np; from tincry.dsp.noise import least_threshold as f;"
    code += "print(f(np.arange(4, dtype='f4'), np.float32(0)))"

    def printed(**variables):
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""} | variables
        return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()

    assert printed() == "1.5"
    step = tmp_path / "tincry" / "dsp" / "compiled.py"
    step.write_bytes(step.read_bytes().replace(b"return bits_float(np.int32(least + 1))", b"return np.float32(2)"))
    assert printed() == "3.0"
    # With this locator and no folder for it, Numba has nowhere to write.
    assert printed(NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator") == "3.0"
