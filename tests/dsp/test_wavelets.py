import numpy as np
import pytest
import pywt
import scipy.fft
from signals import burst

from tincry import InputError, dsp
from tincry.dsp.bank import design_bank, moved_down

RATE = 2e6


def sine(hz, length=2048):
    return np.sin(2 * np.pi * hz * np.arange(length) / RATE)


def test_the_morlet_transform_is_a_convolution_with_the_wavelet():
    signal, time = np.random.default_rng(0).normal(size=600), np.arange(-299, 300) / RATE
    transform, frequencies = dsp.cwt(signal, RATE, [40e3, 300e3], wavelet="morlet")
    for row, hz in zip(transform, frequencies, strict=True):
        envelope = np.exp(-((2 * np.pi * hz * time / 6) ** 2) / 2)
        wavelet = 2 * envelope / envelope.sum() * np.exp(2j * np.pi * hz * time)
        np.testing.assert_allclose(row, np.convolve(signal - signal.mean(), wavelet, "same"), atol=1e-3)


@pytest.mark.parametrize("points", [1, 2, 97, 360, 1540, 7 * 7 * 11, 2 * 997, 9000])
@pytest.mark.parametrize("share", [0.01, 0.3, 1])
def test_a_bank_equals_the_librarys_transform(points, share):
    random, width = np.random.default_rng(0), max(int(share * points), 1)
    spectra = random.normal(size=(3, width + 2)) + 1j * random.normal(size=(3, width + 2))
    starts, weights = np.array([0, 1, 3]), random.normal(size=(3, width))
    lines = np.zeros((3, 3, points), complex)
    lines[..., :width] = np.pad(spectra, ((0, 0), (0, 1)))[:, starts[:, None] + range(width)] * weights
    bands = moved_down(spectra, design_bank(starts, weights, points)).swapaxes(1, 2).reshape(-1, points)
    np.testing.assert_allclose(bands[:9], scipy.fft.ifft(lines, norm="forward").reshape(9, -1), atol=1e-10)


@pytest.mark.parametrize("wavelet", [dsp.Morse(), dsp.Morse(1, 2), dsp.Morlet(3)])
@pytest.mark.parametrize("length", [2, 41, 300, 321, 570, 1027])
def test_the_transform_leaves_out_no_line_that_counts(wavelet, length):
    batch, hz = np.random.default_rng(0).normal(size=(3, length)), np.array([1e6, 3e4, 5e5, 2e5, 3.1e4])
    size = scipy.fft.next_fast_len(length + int(np.ceil(3.7 * wavelet.radians * RATE / (2 * np.pi * 3e4))))
    spectra = scipy.fft.rfft(batch - batch.mean(axis=1, keepdims=True), size)[:, None]
    plain = scipy.fft.ifft(spectra * 2 * wavelet.response(scipy.fft.rfftfreq(size, 1 / RATE) / hz[:, None]), size)
    np.testing.assert_allclose(dsp.cwt(batch, RATE, hz, wavelet=wavelet)[0], plain[..., :length], atol=1e-13)


def test_single_precision_stays_single():
    signal = burst(150e3).astype(np.float32) + 1
    single, double = dsp.cwt(signal, RATE)[0], dsp.cwt(signal.astype(float), RATE)[0]
    assert (single.dtype, double.dtype) == (np.complex64, np.complex128)
    assert np.abs(single - double).max() < 1e-6 * np.abs(double).max()


def test_the_morse_wavelet_has_its_published_form():
    omega, peak = np.linspace(0.01, 4, 50), (20 / 3) ** (1 / 3)
    published = (np.e * 3 / 20) ** (20 / 3) * omega**20 * np.exp(-(omega**3))
    np.testing.assert_allclose(dsp.Morse().response(omega / peak), published, atol=1e-12)


@pytest.mark.parametrize("wavelet", ["morse", "morlet"])
@pytest.mark.parametrize("row", [20, 64, 120])
def test_a_sine_peaks_at_its_own_frequency_with_its_own_amplitude(wavelet, row):
    signal = 3e-6 * sine(dsp.frequency_axis(2048, RATE)[row])
    for magnitudes in (
        np.abs(dsp.cwt(signal, RATE, wavelet=wavelet)[0][:, 1024]),
        dsp.scalogram(signal, RATE, wavelet=wavelet)[0][:, 64],
    ):
        assert (magnitudes.argmax(), magnitudes.max()) == (row, pytest.approx(3e-6, rel=0.005))


@pytest.mark.parametrize("wavelet", ["morse", "morlet"])
@pytest.mark.parametrize(("length", "size"), [(2048, (128, 128)), (2048, (16, 16)), (1000, (64, 50)), (777, (9, 7))])
def test_the_scalogram_is_within_half_a_percent_of_the_direct_transform(wavelet, length, size):
    noise = np.random.default_rng(0).normal(0, 1e-3, length)
    for signal in (noise, burst(150e3, length=length) + noise / 50):
        image, hz = dsp.scalogram(signal, RATE, size, wavelet=wavelet)
        direct = np.abs(dsp.cwt(signal, RATE, hz, wavelet=wavelet)[0]).reshape(*size, -1).mean(axis=2)
        assert np.abs(image - direct).max() < 0.005 * direct.max()


def test_columns_need_not_divide_the_length():
    signal = burst(150e3, length=1001)
    image, hz = dsp.scalogram(signal, RATE, (32, 64))
    direct = np.repeat(np.abs(dsp.cwt(signal, RATE, hz)[0]), 64, axis=1).reshape(32, 64, -1).mean(axis=2)
    assert np.linalg.norm(image - direct) < 0.005 * np.linalg.norm(direct)


def test_one_end_does_not_wrap_onto_the_other():
    image, _ = dsp.scalogram(sine(15e3) * (np.arange(2048) >= 1648), RATE)
    assert image[:, :8].max() < 0.005 * image.max()


def test_a_batch_equals_its_members():
    batch = np.random.default_rng(0).normal(size=(20, 2048))
    np.testing.assert_allclose(dsp.scalogram(batch, RATE)[0][13], dsp.scalogram(batch[13], RATE)[0], rtol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"high_hz": 2e6}, "half the rate"), ({"low_hz": 1e-3}, "too low"), ({"wavelet": "mors"}, "mean 'morse'")],
)
def test_unfit_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        dsp.scalogram(sine(1e5), RATE, **arguments)


@pytest.mark.parametrize("wavelet", ["haar", "sym5", "bior3.5", "dmey"])
def test_bands_equal_pywavelets_at_odd_lengths_and_below_that_of_the_filter(wavelet):
    for length in (1, 2, 7, 100, 333):
        rest = signals = np.random.default_rng(length).normal(size=(2, length))
        lowest, *details = dsp.dwt_bands(signals, RATE, wavelet, 3)[0]
        for ours in details[::-1]:
            rest, theirs = pywt.dwt(rest, wavelet)
            np.testing.assert_allclose(ours, theirs, atol=1e-14)
        np.testing.assert_allclose(lowest, rest, atol=1e-14)


def test_bands_equal_pywavelets_in_frequency_order():
    signal = np.random.default_rng(0).normal(size=2048)
    for ours, theirs in zip(dsp.dwt_bands(signal, RATE)[0], pywt.wavedec(signal, "db4", level=8), strict=True):
        np.testing.assert_allclose(ours, theirs)
    nodes = pywt.WaveletPacket(signal, "db4", "periodization").get_level(4, "freq")
    np.testing.assert_allclose(dsp.packet_bands(signal, RATE)[0], [node.data for node in nodes])


@pytest.mark.parametrize("split", [dsp.dwt_bands, dsp.packet_bands])
@pytest.mark.parametrize("hz", [45e3, 220e3, 400e3, 840e3])
def test_a_sine_lands_in_the_band_that_names_its_frequency(split, hz):
    bands, edges = split(sine(hz), RATE, "db10", 4)
    strongest = np.argmax([np.sum(band**2) for band in bands])
    assert edges[strongest] < hz < edges[strongest + 1]
