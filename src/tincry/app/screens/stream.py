"""Threshold and band: what there is to look at, and its answers for streams and for stored hits."""

from tincry.app.desk import Desk
from tincry.app.questions import AboutStudy
from tincry.app.threshold import stored, streams


def recordings(desk: Desk, question: AboutStudy) -> list[dict[str, object]]:
    """A stream has an entry for each of its sections, as each has a clock of its own."""
    dataset = desk.dataset(desk.study(question.study))
    calibrated = {source.name: source.calibrated for source in dataset.sources}
    entries = [*streams.entries(dataset), *stored.entries(dataset)]
    return [each | {"is_calibrated": calibrated.get(str(each["source"]), True)} for each in entries]


ANSWERS = (
    recordings,
    streams.survey,
    streams.view,
    streams.spectra,
    stored.amplitudes,
    stored.stored_spectra,
    stored.waveform,
    stored.set_floor,
)
