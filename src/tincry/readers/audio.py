"""WAV and FLAC files, as continuous recordings."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from tincry.data import Dataset, Recording, Source
from tincry.errors import InputError
from tincry.readers.format import Format, Request, counted, cut_short, damaged, faults_of, to_volts

BLOCK_VALUES = 2**20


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
        samples = np.empty(stop - start, np.float32)
        with _opened(self.path) as sound:
            sound.seek(start)
            step = BLOCK_VALUES // sound.channels
            for first in range(0, len(samples), step):
                part = samples[first : first + step]
                block = sound.read(len(part), "float32", always_2d=True)
                if len(block) < len(part):
                    raise damaged(self.path, "it ends before its samples do")
                part[:] = block[:, column]
        return to_volts(samples, self.scale, self.path, f"between samples {start:,} and {stop:,}")


def _read(request: Request, name: str) -> Dataset:
    path = request.files[0]
    with _opened(path) as sound:
        stated, rate_hz, channels, subtype = sound.frames, sound.samplerate, sound.channels, sound.subtype
        details = {"Samples": sound.subtype_info}
    count = _readable_samples(path, stated)
    if not count:
        raise InputError(f"{path} holds no samples. Copy or export it again.")
    # Integer samples come as shares of the full scale; floating-point ones may be volts, and have no limit.
    floating = subtype in ("FLOAT", "DOUBLE")
    recording = Recording(
        request.name,
        AudioSignal(path, request.attenuation),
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
        warnings=(cut_short(request.shown(), counted(count, "sample")),) if cut else (),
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
