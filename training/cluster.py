"""Runs calls on Dask, one at a time on each worker, and goes on past any that fail."""

import logging
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker
from typing import Any, NamedTuple, TypeVar

import dask.config
from distributed import Client, LocalCluster

from dicefootball.support.errors import InputError

K = TypeVar("K")
T = TypeVar("T")

# By default a worker gives freed memory back at once and samples its stack, and both slow training.
UNHINDERED = {
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
}
PAUSE = 10  # seconds for which a worker may be paused, with nothing to do, before it is given up
PATIENCE = 600  # seconds that a cluster may be without workers
POLL = 0.05  # seconds between looks at the cluster


class Cluster(NamedTuple):
    scheduler: str | None  # with none, local workers are started
    workers: int | None


def run_all(
    work: Callable[..., T],
    calls: Mapping[K, tuple[Any, ...]],
    cluster: Cluster,
) -> Generator[tuple[K, T | Exception], None, None]:
    """Gives the result of each call as it ends, or the reason that it has none.

    A worker is handed one call at a time. Dask would queue more on it, and blame all for its death.
    """
    waiting, retried, running = deque(calls), set[K](), dict[str, tuple[K, Any]]()
    with _client(cluster.scheduler, min(len(calls), cluster.workers or _cores())) as client:
        staff = _Staff(client)
        while waiting or running:
            workers = staff.present()
            for worker, (key, future) in list(running.items()):
                if worker not in workers:
                    running.pop(worker)[1].cancel()
                    if key in retried:
                        yield key, ChildProcessError("Its worker died or ran out of memory, twice.")
                    else:
                        retried.add(key)
                        waiting.append(key)
                elif future.done():
                    del running[worker]  # once it is dropped, the cluster forgets its result
                    yield key, _outcome(future)
            for worker in list(workers - running.keys() - staff.paused_since.keys())[
                : len(waiting)
            ]:
                key = waiting.popleft()
                running[worker] = (
                    key,
                    client.submit(work, *calls[key], workers=[worker], pure=False),
                )
            time.sleep(POLL)


def _outcome(future: Any) -> Any:
    try:
        return future.result(PATIENCE)
    except Exception as error:
        return error


class _Staff:
    """The workers that can be waited for."""

    def __init__(self, client: Client) -> None:
        self._client, self._last_staffed = client, time.monotonic()
        self.paused_since = dict[str, float]()

    def present(self) -> set[str]:
        now = time.monotonic()
        self.paused_since = {x: self.paused_since.get(x, now) for x in _paused(self._client)}
        stuck = {worker for worker, since in self.paused_since.items() if now > since + PAUSE}
        workers = set(self._client.nthreads()) - stuck
        if workers:
            self._last_staffed = now
        elif stuck:
            raise InputError(
                "Dask has paused every worker, for want of memory. A run needs about 1 GB. "
                "Finished runs are kept: give the workers a higher --memory-limit, and run again."
            )
        elif now > self._last_staffed + PATIENCE:
            raise InputError(
                f"The cluster has had no Dask worker for {PATIENCE} s. Finished runs are kept: "
                "start workers, and run it again."
            )
        return workers


def _paused(client: Client) -> list[str]:
    """The workers that will start nothing more, and have nothing under way."""
    return [
        address
        for address, worker in client.scheduler_info(n_workers=-1)["workers"].items()
        if worker["status"] == "paused" and not worker["metrics"]["task_counts"].get("executing")
    ]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _client(scheduler: str | None, workers: int) -> Iterator[Client]:
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(UNHINDERED))
        cluster = scheduler or _start_local(stack, workers)
        try:
            client = stack.enter_context(Client(cluster, timeout=15))
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
        yield client


def _start_local(stack: ExitStack, workers: int) -> Any:
    with _deaf_to_ctrl_c():
        cluster = LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=0,  # or each has an equal part, and is paused for ever as it nears that
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,  # each failure is reported with its run
        )
        stack.enter_context(cluster)
        for nanny in cluster.workers.values():
            stack.callback(_stop_at_once, cluster, nanny)
    return cluster


def _stop_at_once(cluster: Any, nanny: Any) -> None:
    """Dask would wait for a run that we will not keep."""
    with suppress(TimeoutError):  # it has been killed, but a busy machine is slow to say so
        cluster.sync(nanny.close, timeout=0.5)


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Workers started here inherit the deafness, and leave it to us to stop them."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it later would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
