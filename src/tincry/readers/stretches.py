"""Stretches of signal from any format, as recordings or as hits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Recording, SignalStore, Waveforms

# Several separate stretches no longer than this were each triggered by a burst.
LONGEST_BURST = 2**16


@dataclass(frozen=True)
class Stretch:
    """Samples `first` to `first + n_samples` of one column of a store."""

    store: SignalStore
    column: int
    n_samples: int
    rate_hz: float
    channel: int = 1
    start_s: float = 0.0
    first: int = 0
    # Samples before the trigger, where there was one.
    pretrigger: float = np.nan

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        starts = self.first + addresses
        return [
            self.store.read(self.column, int(start), int(start + n)) for start, n in zip(starts, lengths, strict=True)
        ]

    def split(self, firsts: Sequence[int] | np.ndarray, starts_s: Sequence[float] | np.ndarray) -> list["Stretch"]:
        """The parts that begin at these samples and times."""
        spans = zip(firsts, np.diff(np.r_[firsts, self.n_samples]).tolist(), starts_s, strict=True)
        return [replace(self, first=int(first), n_samples=count, start_s=float(start)) for first, count, start in spans]

    def runs_on_into(self, other: "Stretch") -> bool:
        gap = (other.start_s - self.start_s) * self.rate_hz - self.n_samples
        return other.rate_hz == self.rate_hz and abs(gap) < 0.51 and not other.pretrigger > 0


@dataclass(frozen=True)
class Scaled:
    store: SignalStore
    factor: float

    def read(self, column: int, start: int, stop: int) -> np.ndarray:
        samples = self.store.read(column, start, stop)
        return samples if self.factor == 1 else samples * np.float32(self.factor)


@dataclass(frozen=True, eq=False)
class _Joined:
    parts: tuple[Stretch, ...]
    edges: np.ndarray

    def read(self, column: int, start: int, stop: int) -> np.ndarray:
        first, last = np.searchsorted(self.edges, start, "right") - 1, np.searchsorted(self.edges, stop)
        cuts = self.edges[first : last + 1].clip(start, stop)
        spans = zip(self.parts[first:last], cuts[:-1] - self.edges[first:last], np.diff(cuts), strict=True)
        return np.concatenate([part.read(np.array([at]), np.array([length]))[0] for part, at, length in spans])


def as_dataset(source: str, stretches: Sequence[Stretch]) -> Dataset:
    """Stretches that follow each other are joined. If a channel then has several and all are short, they are hits."""
    runs: list[list[Stretch]] = []
    for stretch in sorted(stretches, key=lambda each: each.channel):
        if runs and runs[-1][-1].channel == stretch.channel and runs[-1][-1].runs_on_into(stretch):
            runs[-1].append(stretch)
        else:
            runs.append([stretch])
    joined = [_joined(run) for run in runs]
    if len(joined) > len({each.channel for each in joined}) and all(each.n_samples <= LONGEST_BURST for each in joined):
        pretrigger = np.array([each.pretrigger for each in joined])
        times = [
            each.start_s + lead / each.rate_hz for each, lead in zip(joined, np.nan_to_num(pretrigger), strict=True)
        ]
        hits = pd.DataFrame({"channel": [each.channel for each in joined], "time_s": times})
        hits["event_id"] = hits["record"] = hits.groupby("channel").cumcount()
        untimed = hits.duplicated(["channel", "time_s"]).any()
        order = np.argsort(hits["record"].to_numpy(), kind="stable")
        # Channels that trigger each for itself are left to be grouped by their times.
        spread_s = (hits["time_s"] - hits.groupby("record")["time_s"].transform("min")).max()
        unknown = ["time_s"] if untimed else ["event_id"] * bool(spread_s > joined[0].n_samples / joined[0].rate_hz)
        hits = hits.astype({"event_id": "Int64"}).drop(columns=unknown).iloc[order]
        return as_hits(hits.reset_index(drop=True), [joined[at] for at in order], None, pretrigger[order])
    recordings = []
    for channel, own in groupby(joined, lambda each: each.channel):
        first_sample, section, end_s = 0, 0, -np.inf
        for each in own:
            section += each.start_s < end_s - 0.51 / each.rate_hz
            recordings.append(
                Recording(
                    source, each.store, each.rate_hz, each.n_samples, (channel,), each.start_s, section, first_sample
                )
            )
            first_sample, end_s = first_sample + each.n_samples, each.start_s + each.n_samples / each.rate_hz
    return Dataset(recordings=tuple(recordings))


def _joined(run: list[Stretch]) -> Stretch:
    if len(run) == 1 and not (run[0].first or run[0].column):
        return run[0]
    edges = np.cumsum([0, *(each.n_samples for each in run)])
    return replace(run[0], store=_Joined(tuple(run), edges), column=0, n_samples=int(edges[-1]), first=0)


def as_hits(
    hits: pd.DataFrame,
    stretches: Sequence[Stretch],
    rows: np.ndarray | None = None,
    pretrigger: np.ndarray | float = np.nan,
) -> Dataset:
    """`rows` gives each stretch's position in `hits`; by default they go in order."""
    waveforms = Waveforms.in_store(
        stretches[0],
        np.arange(len(stretches)) if rows is None else rows,
        address=np.zeros(len(stretches)),
        n_samples=np.array([each.n_samples for each in stretches]),
        rate_hz=np.array([each.rate_hz for each in stretches]),
        pretrigger=pretrigger,
    )
    index = waveforms.index.assign(store=np.arange(len(stretches)))
    return Dataset(hits.assign(hit_id=np.arange(len(hits))), Waveforms(index, tuple(stretches)))
