"""The three data types. They describe where samples lie and hold no open file, so they can be sent to workers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

# Waveforms are read in batches of about this many samples.
BATCH_SAMPLES = 2**21


def to_db(volts: ArrayLike) -> np.ndarray:
    """Decibels over 1 µV, the field's scale for amplitudes."""
    with np.errstate(divide="ignore"):
        return 20 * np.log10(np.asarray(volts, np.float64) / 1e-6)


def from_db(decibels: ArrayLike) -> np.ndarray:
    return 1e-6 * 10 ** (np.asarray(decibels, np.float64) / 20)


class SignalStore(Protocol):
    """Where a continuous signal lies."""

    def read(self, column: int, start: int, stop: int) -> np.ndarray:
        """Samples `start` to `stop` of the `column`-th channel, as float32 volts at the sensor."""


class WaveformStore(Protocol):
    """Where bursts lie."""

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        """One array of float32 volts at the sensor for each address, in the order asked for."""


@dataclass(frozen=True)
class Recording:
    """A continuous signal without gaps, read lazily by sample range."""

    source: str
    store: SignalStore
    rate_hz: float
    n_samples: int
    channels: tuple[int, ...] = (1,)
    start_s: float = 0.0
    section: int = 0
    # Samples of the same source and channel before this stretch, which keeps `record` unique.
    first_sample: int = 0
    full_scale_v: float = np.nan

    def read(self, channel: int, start: int = 0, stop: int | None = None) -> np.ndarray:
        """Volts at the sensor. The range is clipped to the recording."""
        stop = self.n_samples if stop is None else min(stop, self.n_samples)
        start = max(start, 0)
        if start >= stop:
            return np.empty(0, np.float32)
        return self.store.read(self.channels.index(channel), start, stop)


@dataclass(frozen=True)
class Waveforms:
    """Bursts keyed by `hit_id`, read lazily in batches. Lengths and rates may differ.

    `index` is indexed by `hit_id` and has the columns `store` (a position in `stores`), `address` (which
    only that store understands), `n_samples`, `rate_hz`, `pretrigger` (samples before the trigger: negative
    for a delay, NaN where unknown), `full_scale_v`, and `offset_v`, which reading takes off (both NaN where unknown).
    """

    index: pd.DataFrame
    stores: tuple[WaveformStore, ...]

    @classmethod
    def in_store(
        cls,
        store: WaveformStore,
        hit_ids: np.ndarray | pd.Index,
        *,
        address: np.ndarray,
        n_samples: np.ndarray | int,
        rate_hz: np.ndarray | float,
        pretrigger: np.ndarray | float = np.nan,
        full_scale_v: np.ndarray | float = np.nan,
        offset_v: float = np.nan,
    ) -> "Waveforms":
        whole = {"store": 0, "address": address, "n_samples": n_samples}
        real = {"rate_hz": rate_hz, "pretrigger": pretrigger, "full_scale_v": full_scale_v, "offset_v": offset_v}
        index = pd.DataFrame(whole | real, index=pd.Index(hit_ids, dtype="int64", name="hit_id"))
        return cls(index.astype(dict.fromkeys(whole, "int64") | dict.fromkeys(real, "float64")), (store,))

    def __len__(self) -> int:
        return len(self.index)

    def __iter__(self) -> Iterator[np.ndarray]:
        """Each waveform in the order of `index`, with only a few in memory at a time."""
        ends = np.cumsum(self.index["n_samples"].to_numpy()) if len(self) else np.empty(0)
        for positions in np.split(np.arange(len(self)), np.flatnonzero(np.diff(ends // BATCH_SAMPLES)) + 1):
            yield from Waveforms(self.index.iloc[positions], self.stores).read() if len(positions) else ()

    def items(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each `hit_id` with its waveform."""
        return zip(self.index.index.tolist(), self, strict=True)

    def __contains__(self, hit_id: int) -> bool:
        return hit_id in self.index.index

    def __getitem__(self, hit_id: int) -> np.ndarray:
        return self.select([hit_id]).read()[0]

    def select(self, hit_ids: Sequence[int] | np.ndarray | pd.Index) -> "Waveforms":
        """These hits' waveforms, in this order."""
        return Waveforms(
            self.index.loc[hit_ids if isinstance(hit_ids, pd.Index) else np.asarray(hit_ids, np.int64)], self.stores
        )

    def less(self, offsets_v: pd.Series) -> "Waveforms":
        """Without these offsets, which are indexed by `hit_id`."""
        return Waveforms(self.index.assign(offset_v=offsets_v), self.stores)

    def batches(self, samples: int = BATCH_SAMPLES) -> Iterator[tuple[np.ndarray, "Waveforms"]]:
        """Parts of about `samples` samples, store by store, each with its positions in `index`.

        A part has only its own stores and counts its hits from 0, so it stays the same when other inputs come or go.
        """
        order = np.argsort(self.index["store"].to_numpy(), kind="stable")
        stores, lengths = (self.index[name].to_numpy()[order] for name in ("store", "n_samples"))
        before = np.cumsum(lengths) - lengths
        # Stores of one short waveform each share a part.
        is_large = np.bincount(stores, lengths)[stores] >= samples // 32
        opens = (np.diff(stores, prepend=-1) != 0) & (is_large | np.roll(is_large, 1))
        numbers = (before - np.maximum.accumulate(before * opens)) // samples
        for positions in np.split(order, np.flatnonzero(opens | (np.diff(numbers, prepend=0) != 0))):
            if len(positions):
                part = self.index.iloc[positions].reset_index(drop=True)
                used, part["store"] = np.unique(part["store"], return_inverse=True)
                yield positions, Waveforms(part, tuple(self.stores[each] for each in used))

    def read(self) -> list[np.ndarray]:
        """Every waveform, in the order of `index`. Take `batches` first where there are many."""
        stores, addresses, lengths = (self.index[name].to_numpy() for name in ("store", "address", "n_samples"))
        signals = [np.empty(0, np.float32)] * len(self)
        offsets = np.nan_to_num(self.index["offset_v"].to_numpy(np.float32))
        for store in np.unique(stores):
            rows = np.flatnonzero(stores == store)
            for row, signal in zip(rows, self.stores[store].read(addresses[rows], lengths[rows]), strict=True):
                signals[row] = signal - offsets[row] if offsets[row] else signal
        return signals


NO_WAVEFORMS = Waveforms(pd.DataFrame(index=pd.RangeIndex(0, name="hit_id")), ())


@dataclass(frozen=True)
class Source:
    """One acquisition with its parts and companions, and how it was read."""

    name: str
    format: str
    files: tuple[Path, ...] = ()
    # False where the gain is unknown, so that amplitudes are only relative.
    calibrated: bool = True
    details: dict[str, str] = field(default_factory=dict)
    # The testing machine's curve, where one shares the source's name.
    load_file: Path | None = None


@dataclass(frozen=True)
class Dataset:
    """What was read. `hits` has a `hit_id` column; `parametrics` has `source`, `section`, `time_s` and the inputs."""

    hits: pd.DataFrame = field(default_factory=lambda: pd.DataFrame({"hit_id": np.empty(0, np.int64)}))
    waveforms: Waveforms | None = None
    recordings: tuple[Recording, ...] = ()
    parametrics: pd.DataFrame | None = None
    sources: tuple[Source, ...] = ()
    # Whole sentences for the user, each naming its file.
    warnings: tuple[str, ...] = ()
    # Why each input that was passed over could not be read, by its name.
    unread: dict[str, str] = field(default_factory=dict)
    # How many hits were dropped, as they stand in two files.
    repeats: int = 0
    # The settings of `[read]` that it was read with.
    read_with: dict[str, object] = field(default_factory=dict)

    @property
    def is_in_files(self) -> bool:
        return all(source.files for source in self.sources)


def combine(datasets: Sequence[Dataset]) -> Dataset:
    """One dataset of several, with `hit_id` counted anew from 0."""
    tables, indices = [], []
    stores: list[WaveformStore] = []
    count = 0
    for dataset in datasets:
        if len(dataset.hits):
            tables.append(dataset.hits.assign(hit_id=np.arange(count, count + len(dataset.hits))))
        if dataset.waveforms:
            index = dataset.waveforms.index
            rows = pd.Index(dataset.hits["hit_id"]).get_indexer(index.index)
            index = index.assign(store=index["store"] + len(stores))
            indices.append(index.set_axis(pd.Index(rows + count, name="hit_id"))[rows >= 0])
            stores += dataset.waveforms.stores
        count += len(dataset.hits)
    curves = [each.parametrics for each in datasets if each.parametrics is not None]
    return Dataset(
        hits=pd.concat(tables, ignore_index=True) if tables else Dataset().hits,
        waveforms=Waveforms(pd.concat(indices), tuple(stores)) if indices else None,
        recordings=tuple(recording for each in datasets for recording in each.recordings),
        parametrics=pd.concat(curves, ignore_index=True) if curves else None,
        sources=tuple(source for each in datasets for source in each.sources),
        warnings=tuple(warning for each in datasets for warning in each.warnings),
        unread={name: reason for each in datasets for name, reason in each.unread.items()},
        repeats=sum(each.repeats for each in datasets),
        read_with=datasets[0].read_with if datasets else {},
    )
