"""Each feature set, as the whole step on one thread, against a script that takes the hits one by one."""

import numpy as np
import pywt
from harness import race, simulated_hits
from PyEMD import EMD
from scipy import signal, stats

import tincry

RATE_HZ, SAMPLED = 2e6, 20


def spectrum(hit):
    return np.add.reduceat(signal.welch(hit, RATE_HZ, nperseg=200)[1], np.arange(0, 100, 4))


def wavelet_packet(hit):
    return [np.sum(node.data**2) for node in pywt.WaveletPacket(hit, "db4").get_level(5, "freq")]


def hilbert_huang(hit):
    analytic = signal.hilbert(EMD(FIXE=10)(hit, max_imf=5))
    return np.histogram(np.diff(np.unwrap(np.angle(analytic))), 16, weights=np.abs(analytic[:, 1:]))


def scalogram(hit):
    return np.abs(pywt.cwt(hit, np.geomspace(3, 100, 16), "cmor1.5-1", method="fft")[0]).reshape(16, 16, -1).mean(2)


def modal(hit):
    first = hit[: len(hit) // 10] * signal.windows.tukey(len(hit) // 10)
    return first.var() / hit.var(), np.add.reduceat(signal.periodogram(first)[1], [1, 5, 16])


def dwt_shape(hit):
    return [
        (stats.entropy(np.histogram(band, 64)[0]), np.ptp(band), band.std(), np.abs(band).mean())
        for band in pywt.wavedec(hit, "db4", level=8)
    ]


def statistics(hit):
    return [(stats.describe(band), np.percentile(band, [25, 50, 75])) for band in pywt.wavedec(hit, "db4", level=8)]


def main(scratch, count=2000):
    signals = simulated_hits(count)
    hits = tincry.find_hits({"waveforms": signals, "rate_hz": RATE_HZ}, jobs=1)
    for plain in (spectrum, wavelet_packet, hilbert_huang, scalogram, modal, dwt_shape, statistics):
        name = plain.__name__.replace("_", "-")
        race(
            f"The set {name}, {count:,} x 2,048",
            lambda name=name: tincry.extract_features(hits, sets=[name], settings={"features.span": "record"}, jobs=1),
            lambda plain=plain: [plain(each) for each in signals[:SAMPLED].astype(float)],
            "a plain script",
            target=2,
            rounds=1,
            scale=count / SAMPLED,
        )
