"""How loud the noise is, beside bursts that may fill most of the time."""

import numpy as np

from tincry.dsp.compiled import bits_float, float_bits, kernel, peak_of, plain_step, smallest_step, summing_step

FRAME_CELLS = 16
# The noise of a frame is that of so many before it. At the start, and after digital silence, the first few tell it.
PAST_FRAMES, FIRST_FRAMES = 32, 4
# A cell with this many times the power of the quiet ones holds a burst.
_BURST_POWER = 4.0
# Three frames whose powers agree this well are steady noise, unless they have this many times the earlier power.
_STEADY, _GREATEST_RISE = 1.35, 150.0
_FIXED_BLOCK = 1024


def noise_threshold(signal: np.ndarray, deviations: float) -> tuple[float, float]:
    """Choose a threshold for `detect` from the noise of a signal. Medians over short blocks ignore the bursts.

    Args:
        signal: The samples of one signal, in any unit.
        deviations: The height of the threshold, in standard deviations of the noise.

    Returns:
        baseline: The level at rest, in the signal's unit.
        threshold: Its distance from the baseline, in that unit. It is at least 1.5 of the smallest step between
            samples, and a 100,000th of the peak.

    Examples:
        Noise of ±1 about a level of 2:

        >>> import numpy as np
        >>> from tincry.dsp import noise_threshold
        >>> noise_threshold(np.tile([3.0, 1.0], 512), deviations=5)
        (2.0, 5.0)
    """
    samples = np.require(signal, np.float32, ["C", "W"])
    size = max(min(_FIXED_BLOCK, samples.size // 16), min(samples.size, 16))
    blocks = samples[: samples.size // size * size].reshape(-1, size)
    baseline = float(np.median(blocks.mean(axis=1, dtype=np.float64)))
    # About the common baseline: hum that is slower than a block crosses the threshold too.
    deviation = np.median(np.sqrt(np.mean((blocks - baseline) ** 2, axis=1, dtype=np.float64)))
    return baseline, float(max(deviations * deviation, least_threshold(samples, np.float32(baseline))))


@kernel
def least_threshold(samples: np.ndarray, baseline: np.float32) -> float:
    """Noise below one count shows as rare single counts, and a computed signal may have none."""
    return max(1.5 * float(smallest_step(samples)), 1e-5 * float(peak_of(samples - baseline)))


@plain_step
def noise_by_frame(powers: np.ndarray) -> np.ndarray:
    """The deviation of the noise in each frame and in a last partial one, from the mean square of each cell."""
    levels, lowest = np.empty(max(powers.size // FRAME_CELLS, 1)), np.inf
    for frame in range(levels.size):
        levels[frame] = quiet_power(powers[frame * FRAME_CELLS : (frame + 1) * FRAME_CELLS])
        if levels[frame] > 0:
            lowest = min(lowest, levels[frame])
    noise, sounding = np.empty(levels.size + 1), 0
    for frame in range(noise.size):
        start = max(frame - PAST_FRAMES, 0)
        sounding = max(sounding, start)
        while sounding <= min(frame + 1, levels.size - 1) and levels[sounding] == 0:
            sounding += 1
        stop = max(frame, sounding + FIRST_FRAMES) if sounding <= frame + 1 else frame
        noise[frame] = np.sqrt(_lasting_power(levels[start:stop], lowest))
    return noise


@summing_step
def quiet_power(powers: np.ndarray) -> float:
    """The mean of the quiet cells, gathered from the second quietest up. Noise joins up, and a coda falls away."""
    least, most, whole = np.int32(0x7FFFFFFF), np.int32(0), np.float32(0)
    for i in range(powers.size):
        least, most, whole = min(least, float_bits(powers[i])), max(most, float_bits(powers[i])), whole + powers[i]
    if bits_float(most) <= _BURST_POWER * bits_float(least):
        return float(whole) / powers.size
    level, count = float(np.sort(powers)[1]), 0
    while True:
        total, members = 0.0, 0
        for power in powers:
            total += power * (power <= _BURST_POWER * level)
            members += power <= _BURST_POWER * level
        if members <= count:
            return level
        level, count = total / members, members


@plain_step
def _lasting_power(levels: np.ndarray, lowest: float) -> float:
    """The least level since the noise was last steady. No level but 0 lies under `lowest`, which saves a search."""
    since = np.inf
    for last in range(levels.size - 1, 1, -1):
        first, second, third = levels[last - 2], levels[last - 1], levels[last]
        low, high = min(first, second, third), max(first, second, third)
        if low == 0:
            continue
        since = min(since, low)
        if high <= _STEADY * low and (
            low <= _GREATEST_RISE * lowest or low <= _GREATEST_RISE * levels[levels > 0].min()
        ):
            return since
    # A narrow band's level is low now and then by chance.
    return np.sort(levels)[levels.size // 8] if levels.size else 0.0
