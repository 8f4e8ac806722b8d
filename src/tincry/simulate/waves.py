"""From a source to the volts at a sensor, by plate theory in the frequency domain."""

import numpy as np
from scipy import fft

from tincry.simulate.settings import Plate, Scenario

SHEAR_CORRECTION = np.pi**2 / 12
LOSS_REFERENCE_HZ = 100e3
# A step through four equal lags takes this many time constants to rise from 10 to 90%.
RISE_IN_TIME_CONSTANTS = 4.936
ANTI_ALIAS_SHARE_OF_RATE = 0.38
# The periods of the ripple in a mounted sensor's response.
RIPPLE_OCTAVES = (1.1, 1.9, 3.7)


def flexural_wavenumber(plate: Plate, frequency_hz: np.ndarray) -> np.ndarray:
    """Radians a metre on the lower branch of Mindlin's relation.

    With the plate speed c and the corrected shear speed s: (k² - ω²/c²)(k² - ω²/s²) = ω² ρh/D.
    """
    omega2 = (2 * np.pi * frequency_hz) ** 2
    plate_term = omega2 / plate.extensional_speed_m_s**2
    shear_term = omega2 * 2 * (1 + plate.poisson) * plate.density_kg_m3 / (SHEAR_CORRECTION * plate.modulus_pa)
    bending_term = 12 * plate_term / plate.thickness_m**2
    return np.sqrt((plate_term + shear_term) / 2 + np.sqrt((shear_term - plate_term) ** 2 / 4 + bending_term))


class Propagation:
    """What all the bursts of a scenario share."""

    def __init__(self, scenario: Scenario, mounting: np.random.Generator) -> None:
        self.plate = plate = scenario.plate
        self.sensors_m = np.array(scenario.sensors.positions_m)
        self.rate_hz = scenario.acquisition.rate_hz
        self.n_samples = scenario.burst_samples
        # The second half of the transform takes what arrives too late, and is thrown away.
        self.n_fft = 2 * fft.next_fast_len(self.n_samples, real=True)
        frequency = fft.rfftfreq(self.n_fft, 1 / self.rate_hz)
        self.omega = 2 * np.pi * frequency
        self.instrument = np.array([_instrument_response(scenario, frequency, mounting) for _ in self.sensors_m])
        loss = _causal_loss(frequency / LOSS_REFERENCE_HZ)
        self.modes = (
            self._mode(self.omega / plate.extensional_speed_m_s, plate.extensional_loss_db_m * loss),
            self._mode(flexural_wavenumber(plate, frequency), plate.flexural_loss_db_m * loss),
        )
        orders = np.arange(-plate.max_reflections, plate.max_reflections + 1)
        cells = np.stack(np.meshgrid(orders, orders), axis=-1).reshape(-1, 2)
        self.cells = cells[np.abs(cells).sum(axis=1) <= plate.max_reflections]
        self.reflected = plate.edge_reflection ** np.abs(self.cells).sum(axis=1)
        self.fade = np.sin(np.pi / 2 * np.minimum(np.linspace(4, 0, self.n_samples), 1)) ** 2

    def distances_m(self, x_m: float, y_m: float) -> np.ndarray:
        return np.hypot(*(self.sensors_m - (x_m, y_m)).T)

    def bursts(
        self, x_m: float, y_m: float, rise_time_s: float, flexural_share: float, delay_s: float = 0.0
    ) -> np.ndarray:
        """Sensors by samples, in arbitrary units, from a source `delay_s` after the first sample."""
        size = np.array([self.plate.length_m, self.plate.width_m])
        images = self.cells * size + np.where(self.cells % 2, size - (x_m, y_m), (x_m, y_m))
        paths = np.linalg.norm(images - self.sensors_m[:, None], axis=-1)
        # Cylindrical spreading, which does not hold closer than a thickness.
        gains = self.reflected / np.sqrt(np.maximum(paths, self.plate.thickness_m))
        # One sensor's arrays fit in the processor's cache, which halves the time for eight.
        extensional, flexural = (
            np.array([_sum_paths(mode, *own) for own in zip(paths, gains, strict=True)]) for mode in self.modes
        )
        lag = 1j * self.omega * rise_time_s / RISE_IN_TIME_CONSTANTS
        source = lag / (1 + lag) ** 4 * np.exp(-1j * self.omega * delay_s)
        spectra = ((1 - abs(flexural_share)) * extensional + flexural_share * flexural) * source * self.instrument
        signals = fft.irfft(spectra, self.n_fft)[:, : self.n_samples] * self.fade
        # A band-limited, far-field wave has a faint precursor that the plate has not.
        first_s = delay_s + self.distances_m(x_m, y_m) / self.plate.extensional_speed_m_s
        signals[np.arange(self.n_samples) < first_s[:, None] * self.rate_hz] = 0
        return signals

    def _mode(self, wavenumber: np.ndarray, loss: np.ndarray) -> np.ndarray:
        """For a metre of path: phase, nepers lost, and group delay as a share of the transform."""
        phase = wavenumber + loss.imag
        delay = np.gradient(phase, self.omega) * self.rate_hz / self.n_fft
        return np.array([phase, loss.real, delay], np.float32)


def _sum_paths(mode: np.ndarray, paths_m: np.ndarray, gains: np.ndarray) -> np.ndarray:
    # Real functions in single precision are vectorised, and several times as fast as a complex exponential.
    phase, loss, delay = mode[:, None, :] * paths_m.astype(np.float32)[..., None]
    # What would arrive after the transform's end is faded out, or it would wrap round to the start.
    size = np.exp(-np.minimum(loss, 50)) * np.clip((0.9 - delay) / 0.3, 0, 1)
    size *= gains.astype(np.float32)[..., None]
    return (size * np.cos(phase)).sum(axis=0) - 1j * (size * np.sin(phase)).sum(axis=0)


def _causal_loss(loss_db: np.ndarray) -> np.ndarray:
    """Complex nepers for this loss at each frequency, with the least phase that keeps it causal."""
    cepstrum = fft.irfft(loss_db * np.log(10) / 20)
    half = len(cepstrum) // 2
    cepstrum[1:half] *= 2
    cepstrum[half + 1 :] = 0
    return fft.rfft(cepstrum)


def _instrument_response(scenario: Scenario, frequency_hz: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One sensor's resonance and coupling, the high-pass and the anti-alias filter."""
    sensors, acquisition = scenario.sensors, scenario.acquisition
    octaves = np.log2(np.maximum(frequency_hz, acquisition.high_pass_hz))
    ripples = np.cos(2 * np.pi * (octaves[:, None] / RIPPLE_OCTAVES + random.random(len(RIPPLE_OCTAVES))))
    loss_db = sensors.ripple_db * np.sqrt(2 / len(RIPPLE_OCTAVES)) * ripples.sum(axis=1)
    coupling = np.exp(-_causal_loss(loss_db + random.normal(0, sensors.gain_scatter_db)))
    s = 1j * frequency_hz / (sensors.resonance_hz * random.lognormal(0, sensors.resonance_scatter))
    resonance = s / (sensors.quality * (s**2 + 1) + s)
    s = 1j * frequency_hz / acquisition.high_pass_hz
    high_pass = s**2 * _butterworth(s, 2)
    anti_alias = _butterworth(1j * frequency_hz / (ANTI_ALIAS_SHARE_OF_RATE * acquisition.rate_hz), 8)
    return coupling * resonance * high_pass * anti_alias


def _butterworth(s: np.ndarray, order: int) -> np.ndarray:
    poles = np.exp(1j * np.pi * (2 * np.arange(order) + order + 1) / (2 * order))
    return 1 / np.prod(s[:, None] - poles, axis=1)
