"""The filter's own refusal asks for hertz, and the page's field takes kilohertz."""

from collections.abc import Iterable

from tincry.core.errors import InputError
from tincry.core.words import number
from tincry.dsp.bandpass import design_bandpass


def require_fitting(band_hz: tuple[float, ...], rates_hz: Iterable[float]) -> None:
    for rate_hz in set(rates_hz) if band_hz else ():
        try:
            design_bandpass(band_hz[0], band_hz[1], rate_hz)
        except InputError:
            low, high, highest = (number(each / 1e3, 4) for each in (*band_hz, rate_hz / 2))
            raise InputError(
                f"This recording holds frequencies up to {highest} kHz, and the band is {low} to {high} kHz. "
                "Give the band an edge within the recording's range, or reset it."
            ) from None
