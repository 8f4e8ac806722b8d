"""WAV and FLAC files, as continuous recordings."""

import io
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from tincry.core.data import Dataset, Recording, SignalStore, Source
from tincry.core.errors import InputError
from tincry.core.words import counted
from tincry.readers.format import Format, Request, cut_short, damaged, faults_of, to_volts

BLOCK_VALUES, _PADDING = 2**20, 2**16
_SAMPLE_BYTES = {"PCM_U8": 1, "PCM_16": 2, "PCM_24": 3, "PCM_32": 4, "FLOAT": 4, "DOUBLE": 8}


@contextmanager
def _opened(path: Path) -> Iterator[soundfile.SoundFile]:
    # By descriptor, so that soundfile draws no conclusion from the file's name.
    with (
        faults_of(path, soundfile.SoundFileError),
        path.open("rb", buffering=0) as file,
        soundfile.SoundFile(file.fileno(), closefd=False) as sound,
    ):
        yield sound


@dataclass(frozen=True)
class AudioSignal:
    path: Path
    scale: float

    def read(self, column: int, start: int, stop: int) -> np.ndarray:
        return self._columns(slice(column, column + 1), start, stop)[0]

    def read_all(self, start: int, stop: int) -> np.ndarray:
        return self._columns(slice(None), start, stop)

    def _columns(self, columns: slice, start: int, stop: int) -> np.ndarray:
        samples = np.hstack([block[:, columns].T.copy() for block in self._blocks(start, stop)])
        if samples.shape[1] < stop - start:
            raise damaged(self.path, "it ends before its samples do")
        return to_volts(samples, self.scale, self.path, f"between samples {start:,} and {stop:,}")

    def _blocks(self, start: int, stop: int) -> Iterator[np.ndarray]:
        with _opened(self.path) as sound:
            sound.seek(start)
            for first in range(start, stop, step := BLOCK_VALUES // sound.channels):
                yield sound.read(min(step, stop - first), "float32", always_2d=True)


@dataclass(frozen=True)
class _UnderstatedWav(AudioSignal):
    """A WAV file's frames from byte `start` on, whatever its header says of their number."""

    start: int
    frame_bytes: int
    channels: int
    subtype: str

    def _blocks(self, start: int, stop: int) -> Iterator[np.ndarray]:
        layout = {"format": "RAW", "endian": "LITTLE", "subtype": self.subtype, "channels": self.channels}
        with faults_of(self.path, soundfile.SoundFileError), self.path.open("rb") as file:
            file.seek(self.start + start * self.frame_bytes)
            for first in range(start, stop, step := BLOCK_VALUES // self.channels):
                content = io.BytesIO(file.read(min(step, stop - first) * self.frame_bytes))
                yield soundfile.read(content, -1, 0, None, "float32", True, samplerate=1, **layout)[0]


def _data_span(path: Path) -> tuple[int, int]:
    """Where a WAV file's samples begin, and their bytes: up to the next true chunk, or else to the end of the file.

    A recorder writes their number last, and past 4 GB that wraps round.
    """
    size = path.stat().st_size
    with path.open("rb") as file:

        def chunk_at(place: int) -> tuple[bytes, int]:
            file.seek(place)
            return file.read(4), int.from_bytes(file.read(4), "little")

        def ends_at(place: int) -> bool:
            # Room that was set aside and never written.
            if not any(file.seek(at) and any(file.read(_PADDING)) for at in (place, max(place, size - _PADDING))):
                return True
            name, length = chunk_at(place + place % 2)
            return (
                place + 8 >= size
                or (bool(re.fullmatch(rb"[A-Za-z_][\w ]{3}", name)) and place + 8 + length <= size)
                or name[:3] in (b"ID3", b"TAG")
            )

        place = 12
        if chunk_at(0)[0] not in (b"RIFF", b"RF64"):
            return 0, 0
        while (chunk := chunk_at(place))[0] != b"data":
            if (place := place + 8 + chunk[1] + chunk[1] % 2) >= size:
                return 0, 0
        stated = chunk[1] if chunk_at(0)[0] == b"RIFF" else chunk_at(24)[1] + (chunk_at(28)[1] << 32)
        ends = (end for end in range(place + 8 + stated, size, 2**32) if ends_at(end))
        return place + 8, next(ends, size) - place - 8


def _read(request: Request, name: str) -> Dataset:
    path = request.files[0]
    with _opened(path) as sound:
        stated, rate_hz, channels, subtype = sound.frames, sound.samplerate, sound.channels, sound.subtype
        details = {"Samples": sound.subtype_info}
    count = _readable_samples(path, stated)
    store: SignalStore = AudioSignal(path, request.attenuation)
    (start, length), frame_bytes, warnings = _data_span(path), _SAMPLE_BYTES.get(subtype, 0) * channels, []
    if frame_bytes and length // frame_bytes > count:
        store = _UnderstatedWav(path, request.attenuation, start, frame_bytes, channels, subtype)
        count = length // frame_bytes
        warnings = [f"The header of {request.shown()} claims {counted(stated, 'sample')}, and all {count:,} were read."]
    if not count:
        raise InputError(f"{path} holds no samples. Copy or export it again.")
    # Integer samples come as shares of the full scale; floating-point ones may be volts, and have no limit.
    floating = subtype in ("FLOAT", "DOUBLE")
    recording = Recording(
        request.name,
        store,
        float(rate_hz),
        count,
        tuple(range(1, channels + 1)),
        full_scale_v=np.nan if floating else request.attenuation,
    )
    calibrated = floating and request.settings.gain_db != "auto"
    cut = count < stated or _declared_bytes(path) > path.stat().st_size + 1
    return Dataset(
        recordings=(recording,),
        sources=(Source(request.name, name, request.files, calibrated, details),),
        warnings=(cut_short(request.shown(), counted(count, "sample")),) if cut else tuple(warnings),
    )


def _readable_samples(path: Path, stated: int) -> int:
    """A FLAC file that was cut still states its whole length."""

    def is_lost(sample: int) -> bool:
        try:
            with _opened(path) as sound:
                sound.seek(sample)
                return not len(sound.read(1))
        except InputError:
            return True

    return bisect_left(range(stated), True, key=is_lost) if stated and is_lost(stated - 1) else stated


def _declared_bytes(path: Path) -> int:
    """The size that a WAV header gives its file. libsndfile shortens a cut one without a word."""
    with path.open("rb") as file:
        head = file.read(28)
    field = {b"RIFF": head[4:8], b"RF64": head[20:28]}.get(head[:4], b"")
    return 8 + int.from_bytes(field, "little")


def _is_wav(path: Path, head: bytes) -> bool:
    return head[:4] in (b"RIFF", b"RIFX", b"RF64") and head[8:12] == b"WAVE"


WAV = Format("WAV", (".wav",), _is_wav, lambda request: _read(request, "WAV"))
FLAC = Format("FLAC", (".flac",), lambda path, head: head[:4] == b"fLaC", lambda request: _read(request, "FLAC"))
