"""The three data types. They describe where samples lie and hold no open file, so they can be sent to workers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tincry.core.errors import InputError, NoWaveform
from tincry.core.needs import Meaning
from tincry.core.rows import rows_at, with_ids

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
    """A continuous signal without gaps. Its samples stay in their file until you `read` a range of them.

    You get one from the `recordings` of a `Dataset`.

    Attributes:
        source: The name of the acquisition that it belongs to.
        store: Where the samples lie.
        rate_hz: The sampling rate, in hertz.
        n_samples: The number of samples in each channel.
        channels: The numbers of its channels.
        start_s: The time of its first sample, in seconds.
        section: Each new start of recording within a source begins a section. The first is 0.
        first_sample: The number of samples of the same source and channel before this stretch.
        full_scale_v: The voltage at the sensor at which samples clip. NaN where unknown.

    Examples:
        >>> import numpy as np
        >>> import tincry
        >>> recording = tincry.read(np.zeros(2000), rate_hz=1e6).recordings[0]
        >>> recording.channels, recording.n_samples / recording.rate_hz
        ((1,), 0.002)
    """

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
        """Read a range of one channel's samples. The range is clipped to the recording.

        Args:
            channel: One of the numbers in `channels`.
            start: The first sample to read, counted from 0.
            stop: The sample before which to stop. By default, it reads to the end.

        Returns:
            The samples, as float32 volts at the sensor.

        Examples:
            >>> import numpy as np
            >>> import tincry
            >>> recording = tincry.read(np.arange(2000.0), rate_hz=1e6).recordings[0]
            >>> recording.read(channel=1, start=10, stop=13).tolist()
            [10.0, 11.0, 12.0]
        """
        if channel not in self.channels:
            raise InputError(f"{self.source} has no channel {channel!r}. Choose from {list(self.channels)}.")
        stop = self.n_samples if stop is None else min(stop, self.n_samples)
        start = max(start, 0)
        if start >= stop:
            return np.empty(0, np.float32)
        return self.store.read(self.channels.index(channel), start, stop)


@dataclass(frozen=True)
class Waveforms:
    """The waveforms of hits, by their `hit_id`. They stay in their files until you ask for them.

    `waveforms[hit_id]` gives one, `for signal in waveforms` gives each in turn, and `items` gives each with its
    `hit_id`. A waveform is an array of float32 volts at the sensor. Lengths and rates may differ.

    Attributes:
        index: A table indexed by `hit_id`. Its columns are `store` (a position in `stores`), `address` (which only
            that store understands), `n_samples`, `rate_hz`, `pretrigger` (samples before the trigger: negative for a
            delay, NaN where unknown), `full_scale_v`, and `offset_v`, which reading takes off (both NaN where unknown).
            Where a file states a threshold with each waveform, that is `record_threshold_db`.
        stores: Where the samples lie. They are read in batches.

    Examples:
        >>> import numpy as np
        >>> import tincry
        >>> waveforms = tincry.read({"waveforms": np.array([[0, 1.0], [0, 2.0]]), "rate_hz": 1e6}).waveforms
        >>> waveforms[1].tolist()
        [0.0, 2.0]
        >>> [float(signal.max()) for signal in waveforms]
        [1.0, 2.0]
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
        columns = {name: np.full(len(hit_ids), values, np.int64) for name, values in whole.items()}
        columns |= {name: np.full(len(hit_ids), values, np.float64) for name, values in real.items()}
        return cls(pd.DataFrame(columns, pd.Index(hit_ids, dtype="int64", name="hit_id"), copy=False), (store,))

    def __len__(self) -> int:
        return len(self.index)

    def __iter__(self) -> Iterator[np.ndarray]:
        """Go through the waveforms in the order of `index`, with only a few in memory at a time.

        Yields:
            Each waveform, in volts at the sensor.
        """
        ends = np.cumsum(self.index["n_samples"].to_numpy()) if len(self) else np.empty(0)
        for positions in np.split(np.arange(len(self)), np.flatnonzero(np.diff(ends // BATCH_SAMPLES)) + 1):
            yield from Waveforms(self.index.iloc[positions], self.stores).read() if len(positions) else ()

    def items(self) -> Iterator[tuple[int, np.ndarray]]:
        """Go through the waveforms together with their `hit_id`, in the order of `index`.

        Returns:
            Pairs of a `hit_id` and its waveform in volts at the sensor, for a `for` loop.

        Examples:
            >>> import numpy as np
            >>> import tincry
            >>> waveforms = tincry.read({"waveforms": np.array([[0, 1.0], [0, 2.0]]), "rate_hz": 1e6}).waveforms
            >>> {hit_id: float(signal.max()) for hit_id, signal in waveforms.items()}
            {0: 1.0, 1: 2.0}
        """
        return zip(self.index.index.tolist(), self, strict=True)

    def __contains__(self, hit_id: int) -> bool:
        return hit_id in self.index.index

    def __getitem__(self, hit_id: int) -> np.ndarray:
        """Read the waveform of one hit.

        Args:
            hit_id: Its value in the column `hit_id`, which need not be its position. An unknown one is a `KeyError`.

        Returns:
            The samples, in volts at the sensor.
        """
        if hit_id not in self:
            raise NoWaveform(f"There is no waveform for hit_id {hit_id!r}. Those that have one are in `.index`.")
        return self.select([hit_id]).read()[0]

    def select(self, hit_ids: Sequence[int] | np.ndarray | pd.Index) -> "Waveforms":
        """Keep the waveforms of some hits. No samples are read yet.

        Args:
            hit_ids: The `hit_id` of each hit to keep.

        Returns:
            These hits' waveforms, in this order.

        Examples:
            >>> import numpy as np
            >>> import tincry
            >>> waveforms = tincry.read(np.zeros((3, 100)), rate_hz=1e6).waveforms
            >>> [hit_id for hit_id, signal in waveforms.select([2, 0]).items()]
            [2, 0]
        """
        wanted = hit_ids if isinstance(hit_ids, pd.Index) else pd.Index(np.asarray(hit_ids, np.int64), name="hit_id")
        return Waveforms(with_ids(self.index, wanted), self.stores)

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
                part = rows_at(self.index, positions).reset_index(drop=True)
                used, part["store"] = np.unique(part["store"], return_inverse=True)
                yield positions, Waveforms(part, tuple(self.stores[each] for each in used))

    def read(self) -> list[np.ndarray]:
        """Read every waveform into memory. Where there are many, use a `for` loop or take `batches` first.

        Returns:
            The waveforms in the order of `index`, in volts at the sensor.

        Examples:
            >>> import numpy as np
            >>> import tincry
            >>> waveforms = tincry.read(np.zeros((3, 100)), rate_hz=1e6).waveforms
            >>> [len(signal) for signal in waveforms.read()]
            [100, 100, 100]
        """
        stores, addresses, lengths = (self.index[name].to_numpy() for name in ("store", "address", "n_samples"))
        signals = [np.empty(0, np.float32)] * len(self)
        offsets = np.nan_to_num(self.index["offset_v"].to_numpy(np.float32)).tolist()
        for store in np.unique(stores):
            rows = np.flatnonzero(stores == store)
            for row, signal in zip(rows.tolist(), self.stores[store].read(addresses[rows], lengths[rows]), strict=True):
                signals[row] = signal - offsets[row] if offsets[row] else signal
        return signals


_NO_HITS = pd.DataFrame({"hit_id": np.empty(0, np.int64)})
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
    # The gain that the table of specimens gave it.
    gain_db: float | None = None
    # Of a table's headings.
    meanings: tuple[Meaning, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Dataset:
    """What `tincry.read` found in the inputs, before any analysis.

    Attributes:
        hits: A table with a row for each stored hit, and a `hit_id` column. Continuous signals add no rows.
        waveforms: The waveforms of those hits, or None if there are none.
        recordings: The continuous signals.
        parametrics: Slow inputs such as the load: a table with `source`, `section`, `time_s` and the inputs, or None.
        sources: The acquisitions, each with its `name`, `format` and `files`, and whether it is `calibrated`.
        warnings: Whole sentences for you to read, each naming its file.
        unread: Why each input that was passed over could not be read, by its name.
        repeats: How many hits were dropped, as they stand in two files.
        read_with: The settings of `[read]` that it was read with.

    Examples:
        >>> import numpy as np
        >>> import tincry
        >>> dataset = tincry.read(np.zeros((3, 100)), rate_hz=1e6)
        >>> len(dataset.hits), len(dataset.waveforms), len(dataset.recordings)
        (3, 3, 0)
    """

    hits: pd.DataFrame = field(default_factory=lambda: _NO_HITS.copy(deep=False))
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
            hit_ids = np.arange(count, count + len(dataset.hits))
            is_counted = np.array_equal(dataset.hits.get("hit_id", ()), hit_ids)
            tables.append(dataset.hits if is_counted else dataset.hits.assign(hit_id=hit_ids))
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
