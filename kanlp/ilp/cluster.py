"""Dask's workers in the place of local threads."""

import logging
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import metadata
from typing import Any, TypeVar, cast

from kanlp.errors import KanlpError
from kanlp.ilp.clock import Clock
from kanlp.ilp.study import Study
from kanlp.ilp.workers import Job

try:
    import distributed
except ImportError:
    raise KanlpError("--scheduler needs Dask: pip install 'kanlp[dask]'.") from None

R = TypeVar("R")
#: Seconds to wait for the scheduler, for a cluster that has no worker, and between two looks at the clock.
CONNECTING, DESERTED, POLL = 10, 30, 0.2


class _Holder(distributed.WorkerPlugin):
    """The scheduler hands a plugin to each worker once, also to one that joins or restarts later.

    Scattered data would be lost with its worker, and a task's result may be dropped and sent again between rounds.
    """

    def __init__(self, study: Study) -> None:
        self.study = study


def _work(holder: str, job: Job[R]) -> R:
    """Workers have no deadline, as their clocks may differ. The client stops waiting instead."""
    return job(cast(_Holder, distributed.get_worker().plugins[holder]).study, Clock(), map)


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address, self.holder = client, address, f"kanlp-{uuid.uuid4().hex}"

    def run(self, jobs: Sequence[Job[R]], clock: Clock) -> Iterator[R | None]:
        if clock.late:
            yield from [None] * len(jobs)
            return
        futures = [
            self._client.submit(partial(_work, self.holder, job), key=f"kanlp-{uuid.uuid4().hex}", priority=-number)
            for number, job in enumerate(jobs)
        ]
        try:
            for future in futures:
                yield self._result(future, clock)
        finally:
            if unfinished := [future for future in futures if not future.done()]:
                self._client.cancel(unfinished)

    def _result(self, future: Any, clock: Clock) -> Any:
        attended = time.monotonic()
        while future.done() or not clock.late:
            with suppress(TimeoutError):
                return future.result(timeout=POLL)
            if self._client.nthreads():
                attended = time.monotonic()
            elif time.monotonic() > attended + DESERTED:
                raise ConnectionError(f"it has had no worker for {DESERTED} seconds")
        return None

    def check_workers(self, clock: Clock) -> None:
        deadline = time.monotonic() + DESERTED
        while not self._client.nthreads() and not clock.stopped.wait(POLL):
            if time.monotonic() > deadline:
                raise KanlpError(f"The cluster at {self._address} has no worker. Start one with `dask worker`.")
        ours = metadata.version("kanlp")
        for worker, theirs in self._client.run(metadata.version, "kanlp", on_error="return").items():
            if theirs != ours:
                found = f"has kanlp {theirs}" if isinstance(theirs, str) else "lacks kanlp"
                raise KanlpError(f"The worker at {worker} {found}. Install version {ours} on every worker.")


@contextmanager
def _unlogged() -> Iterator[None]:
    """Dask logs pages of tracebacks when it loses a scheduler, which would bury the error that says so."""
    log = logging.getLogger("distributed.client")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        log.setLevel(level)


@contextmanager
def connected(address: str, study: Study, clock: Clock) -> Iterator[Cluster]:
    try:
        client = distributed.Client(address, timeout=CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KanlpError(f"No Dask scheduler answers at {address!r}: {error}") from None
    cluster = Cluster(client, address)
    with _unlogged(), client:
        try:
            cluster.check_workers(clock)
            client.register_plugin(_Holder(study), cluster.holder)
            yield cluster
        except distributed.KilledWorker:
            raise KanlpError(
                "One target kept ending the cluster's workers. If they lack memory, give --memory."
            ) from None
        except distributed.CancelledError:
            raise KanlpError(f"The cluster at {address} was lost: its scheduler ended or dropped the jobs.") from None
        except OSError as error:
            raise KanlpError(f"The cluster at {address} was lost: {error}.") from None
        finally:
            with suppress(Exception):  # The cluster may be gone.
                client.unregister_worker_plugin(cluster.holder)
