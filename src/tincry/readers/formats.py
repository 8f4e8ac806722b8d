"""The formats that tincry reads."""

from pathlib import Path

from tincry.errors import InputError
from tincry.readers import audio, mistras, numpy_files, vallen
from tincry.readers.format import HEAD_BYTES, Format, faults_of

FORMATS = (
    vallen.FORMAT,
    mistras.FORMAT,
    numpy_files.NPZ,
    numpy_files.NPY,
    audio.WAV,
    audio.FLAC,
)

READABLE = "tincry reads " + ", ".join(suffix for each in FORMATS for suffix in each.suffixes) + " files"
WFS_ADVICE = "Export the stream from AEwin as CSV, and save its samples as .npy or .npz."


def format_of(path: Path) -> Format | None:
    """The format that a file's content shows."""
    with faults_of(path):
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        # Streams are framed like .DTA files, so only the name tells them apart.
        if path.suffix.lower() == ".wfs":
            return None
        return next((each for each in FORMATS if each.recognise(path, head)), None)


def refusal(path: Path) -> InputError:
    """Why a file of no known format cannot be read."""
    suffix = path.suffix.lower()
    if not path.stat().st_size:
        return InputError(f"{path} is empty. Copy or export it again.")
    if suffix == ".wfs":
        return InputError(f"{path} is a Mistras waveform stream (.wfs), which tincry cannot read. {WFS_ADVICE}")
    for each in FORMATS:
        if suffix in each.suffixes:
            return InputError(f"{path} is damaged, or is not the {each.name} file it is named as. {each.remedy}")
    return InputError(f"{path} is not in a format that tincry knows. {READABLE}; convert it to one of them.")
