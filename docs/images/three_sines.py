"""Draws three-sines.png beside it."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tincry import dsp

RATE_HZ = 100
time = np.arange(1000) / RATE_HZ
sines = np.sin(2 * np.pi * np.outer([7, 3.5, 1.4], time))

figure = Figure((9, 5), layout="constrained")
grid = figure.subplots(3, 3, sharex=True)
for number, (row, imf, sine) in enumerate(zip(grid, dsp.emd(sines.sum(axis=0)), sines, strict=False), start=1):
    row[0].plot(time, imf, lw=0.7)
    row[0].set(title=f"IMF {number}, correlation {np.corrcoef(imf, sine)[0, 1]:.3f}", ylabel="Amplitude")
    for axes, wavelet in zip(row[1:], ("Morse", "Morlet"), strict=True):
        image, hz = dsp.scalogram(imf, RATE_HZ, (96, 200), low_hz=0.7, high_hz=14, wavelet=wavelet)
        axes.pcolormesh(np.linspace(0, 10, 200), hz, image, cmap="cividis")
        axes.set(title=wavelet, yscale="log", ylabel="Frequency (Hz)")
        axes.set_yticks([1.4, 3.5, 7], ["1.4", "3.5", "7"])
        axes.minorticks_off()
for axes in grid[-1]:
    axes.set_xlabel("Time (s)")
figure.savefig(Path(__file__).with_name("three-sines.png"), dpi=90)
