"""Work on other machines, through dask.distributed."""

import io
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path, PurePath
from typing import Any
from uuid import uuid4

from threadpoolctl import threadpool_limits

from tincry.core.errors import InputError, how_to_install
from tincry.core.interrupts import heeding_interrupts, stop_if_asked
from tincry.core.jobs import Jobs
from tincry.core.parts import code_digest

_CONNECT_S, _LOOK_S, _WITHOUT_WORKERS_S = 15, 2, 60
_MOST_AT_ONCE = 512


class _Dask:
    def __init__(self, client: Any) -> None:
        self._client, self.is_open = client, True

    def __bool__(self) -> bool:
        """A result outlives the connection that it was made with, and its later steps then run here."""
        return self.is_open

    @property
    def slots(self) -> int:
        """Enough to keep busy the workers that there are now, and some that are still to come."""
        return min(2 * sum(self._client.nthreads().values()) + 8, _MOST_AT_ONCE)

    def run(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        # Packed, the arguments are not searched for Dask's own objects either.
        call = partial(_on_worker, code_digest(), _packed((task, arguments)))
        try:
            future = self._client.submit(call, key=f"{task.__name__.strip('_')}-{uuid4().hex}")
            seen_s = time.monotonic()
            while time.monotonic() - seen_s < _WITHOUT_WORKERS_S:
                with suppress(TimeoutError):
                    return pickle.loads(future.result(timeout=_LOOK_S))
                stop_if_asked()
                seen_s = time.monotonic() if self._client.nthreads() else seen_s
            raise ConnectionError(f"it has had no worker for {_WITHOUT_WORKERS_S} s")
        except (KilledWorker, FutureCancelledError, ConnectionError) as error:
            raise ConnectionError(
                f"The cluster lost a part of the work ({error}). Run again to go on from here."
            ) from None


class _PortablePickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A Windows path cannot be made on Linux, nor the other way round, so each side makes its own kind."""
        return (Path, (value.as_posix(),)) if isinstance(value, PurePath) else NotImplemented


def _packed(value: Any) -> bytes:
    _PortablePickler(content := io.BytesIO()).dump(value)
    return content.getvalue()


def _on_worker(digest: str, content: bytes) -> bytes:
    if digest != code_digest():
        raise ConnectionError("A worker has another version of tincry. Install the same one on every machine.")
    # Set for good: a worker's threads would undo each other's limits.
    threadpool_limits(1)
    task, arguments = pickle.loads(content)
    return _packed(task(*arguments))


@contextmanager
def connected(jobs: Jobs | int | None, address: str | None) -> Iterator[Jobs]:
    """These jobs, with the scheduler at `address` if one is given. Ctrl+C stops them."""
    with heeding_interrupts(), _on_a_scheduler(jobs, address) if address else nullcontext(Jobs.of(jobs)) as work:
        yield work


@contextmanager
def _on_a_scheduler(jobs: Jobs | int | None, address: str) -> Iterator[Jobs]:
    if not find_spec("distributed"):
        raise InputError(f"--scheduler needs Dask, of the extra tincry[distributed]. {how_to_install('distributed')}")
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No scheduler answers at {address} ({error}). Start one with `dask scheduler`.") from None
    try:
        with client:
            jobs = Jobs.of(jobs)
            jobs.report("Waiting for a worker", 0, 1)
            client.wait_for_workers(1)
            jobs.report("Waiting for a worker", 1, 1)
            try:
                yield replace(jobs, scheduler=(dask := _Dask(client)))
            finally:
                dask.is_open = False
    # Kept apart until here, so that it is never taken for the fault of one input.
    except ConnectionError as error:
        raise InputError(f"{address}: {error}") from None
