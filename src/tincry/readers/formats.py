"""The formats that tincry reads."""

from pathlib import Path

from tincry.core.errors import AnswerNeeded, InputError
from tincry.core.needs import Need
from tincry.readers import audio, digital_wave, elsys, insite
from tincry.readers.arrays import hdf5, matlab, numpy_files, raw_samples
from tincry.readers.format import HEAD_BYTES, Format, faults_of
from tincry.readers.labview import lvm, tdms
from tincry.readers.mistras import dta
from tincry.readers.settings import ReadSettings
from tincry.readers.side.load_curves import is_load_curve
from tincry.readers.tables import files as table_files
from tincry.readers.text import signals as text_signals
from tincry.readers.text.decoding import is_text, lacks_encoding
from tincry.readers.vallen import pair

# The first that knows a file takes it, so plain columns of numbers come last.
FORMATS = (
    pair.FORMAT,
    dta.FORMAT,
    numpy_files.NPZ,
    numpy_files.NPY,
    audio.WAV,
    audio.FLAC,
    tdms.FORMAT,
    matlab.MATLAB,
    elsys.FORMAT,
    hdf5.HDF5,
    digital_wave.FORMAT,
    lvm.FORMAT,
    insite.FORMAT,
    table_files.WAVEFORMS,
    table_files.TABLE,
    text_signals.FORMAT,
)

READABLE = (
    f"tincry reads {', '.join(suffix for each in FORMATS for suffix in each.suffixes)} files, "
    "and hit tables and signals as text or in Excel"
)


def format_of(path: Path, settings: ReadSettings) -> Format | None:
    """The format that a file's content shows."""
    with faults_of(path):
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        # Streams are framed like .DTA files, so only the name tells them apart.
        if path.suffix.lower() == ".wfs":
            return None
        if settings.raw_type and path.suffix.lower() in raw_samples.FORMAT.suffixes:
            return raw_samples.FORMAT
        known = next((each for each in FORMATS if each.recognise(path, head)), None)
        if known not in (None, text_signals.FORMAT) or (not settings.columns and settings.encoding == "auto"):
            return known
        if table_files.is_table(path, settings):
            return table_files.TABLE
        return text_signals.FORMAT if text_signals.is_signal(path, settings) else known


def is_named_as_recording(path: Path) -> bool:
    """In a folder, such a file that cannot be read is a fault. Archives and tables may hold anything."""
    suffixes = {".wfs", *(suffix for each in FORMATS for suffix in each.suffixes)}
    return path.suffix.lower() in suffixes - ({".npz", ".parquet"} if path.stat().st_size else set())


def refusal(path: Path, settings: ReadSettings) -> InputError:
    """Why a file of no known format cannot be read."""
    suffix = path.suffix.lower()
    if not path.stat().st_size:
        return InputError(f"{path} is empty. Copy or export it again.")
    if suffix == ".wfs":
        return InputError(
            f"{path} is a Mistras waveform stream (.wfs), which tincry cannot read. Export it from AEwin as CSV."
        )
    need = _need_of_table(path, settings) if suffix in table_files.TABLE_SUFFIXES else None
    if suffix in raw_samples.FORMAT.suffixes:
        message = f"{path} is not in a format that tincry knows. {raw_samples.FORMAT.remedy}"
        return AnswerNeeded(message, need if is_text(path) else Need("read.raw_type", path))
    if is_load_curve(path, settings):
        return AnswerNeeded(
            f"{path} is a load curve. Name the AE recording, and give this file with --load.",
            Need("load.file", path, meanings=need.meanings if need else ()),
        )
    if suffix in table_files.TABLE_SUFFIXES:
        return AnswerNeeded(
            f"{path} is neither a hit table nor a signal that tincry knows, or is damaged. A hit table needs headings "
            "such as 'Time (s)' and 'Amplitude (dB)', which read.columns in a recipe can map. A signal needs at least "
            "64 rows of numbers, with a unit in any heading, as in 'Sensor 1 (V)'.",
            need,
        )
    for each in FORMATS:
        if suffix in each.suffixes:
            return InputError(f"{path} is damaged, or is not the {each.name} file it is named as. {each.remedy}")
    return InputError(f"{path} is not in a format that tincry knows. {READABLE}; convert it to one of them.")


def _need_of_table(path: Path, settings: ReadSettings) -> Need | None:
    meanings = table_files.guessed_meanings(path, settings)
    if path.suffix.lower() not in (".xlsx", ".xls", ".parquet") and lacks_encoding(path, settings.encoding):
        return Need("read.encoding", path)
    return Need("read.columns", path, meanings=meanings) if meanings else None
