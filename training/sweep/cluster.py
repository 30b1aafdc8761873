"""Runs a sweep's jobs on Dask."""

import logging
import os
import signal
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

import dask.config
from distributed import Client, LocalCluster

from dicefootball.support.errors import InputError
from dicefootball.support.progress import progress
from dicefootball.training.sweep.jobs import land, pack, work
from dicefootball.training.sweep.plan import Job

# By default a worker gives freed memory back at once and samples its stack, and both slow training.
UNHINDERED = {
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
}
PAUSE = 10  # seconds for which a worker may be paused, with nothing to do, before it is given up
PATIENCE = 600  # seconds that a cluster may be without workers


def run_jobs(
    jobs: list[Job], out: Path, scheduler: str | None, workers: int | None
) -> dict[str, str]:
    """Puts each run's folder in `out`, and gives the reason for each that failed."""
    failed = {}
    with (
        _client(scheduler, min(len(jobs), workers or _cores())) as client,
        progress("Sweeping", len(jobs)) as update,
    ):
        for done, (job, future) in enumerate(_dispatch(client, jobs), 1):
            try:
                if future is None:
                    raise ChildProcessError("Its worker died or ran out of memory, twice.")
                files = future.result(PATIENCE)
            except Exception as error:  # the other runs go on
                failed[job.name] = f"{type(error).__name__}: {error}"
            else:
                land(files, out / job.name)
            update(done)
    return failed


def _dispatch(client: Client, jobs: list[Job]) -> Iterator[tuple[Job, Any]]:
    """Gives each job as it ends, with its future, or with None if it lost its worker twice.

    A worker is handed one job at a time. Dask would queue more on it, and blame all for its death.
    """
    parcels = {key: pack(job) for key, job in {_opponent_of(job): job for job in jobs}.items()}
    waiting, retried, running = deque(jobs), set[str](), dict[str, tuple[Job, Any]]()
    staffed, paused_since = time.monotonic(), dict[str, float]()
    while waiting or running:
        alive = set(client.nthreads())
        paused_since = {x: paused_since.get(x, time.monotonic()) for x in _paused(client)}
        stuck = {x for x, since in paused_since.items() if time.monotonic() > since + PAUSE}
        workers = alive - stuck
        if stuck and not workers:
            raise InputError(
                "Dask has paused every worker, for want of memory. A run needs about 1 GB. "
                "Finished runs are kept: give the workers a higher --memory-limit, and run again."
            )
        for worker, (job, future) in list(running.items()):
            if worker not in workers:
                running.pop(worker)[1].cancel()
                if job.name in retried:
                    yield job, None
                else:
                    retried.add(job.name)
                    waiting.append(job)
            elif future.done():
                yield running.pop(worker)  # once it is dropped, the cluster forgets its result
        for worker in list(workers - running.keys() - paused_since.keys())[: len(waiting)]:
            job = waiting.popleft()
            future = client.submit(
                work, job, parcels[_opponent_of(job)], workers=[worker], pure=False
            )
            running[worker] = job, future
        if workers:
            staffed = time.monotonic()
        elif waiting and time.monotonic() > staffed + PATIENCE:
            raise InputError(
                f"The cluster has had no Dask worker for {PATIENCE} s. Finished runs are kept: "
                "start workers, and run the sweep again."
            )
        time.sleep(0.25)


def _paused(client: Client) -> list[str]:
    """The workers that will start nothing more, and have nothing under way."""
    return [
        address
        for address, worker in client.scheduler_info(n_workers=-1)["workers"].items()
        if worker["status"] == "paused" and not worker["metrics"]["task_counts"].get("executing")
    ]


def _opponent_of(job: Job) -> tuple[str, ...]:
    return job.family.first.name, *job.config.opponent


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
        for nanny in cluster.workers.values():  # Dask would wait for a run that we will not keep
            stack.callback(cluster.sync, nanny.close, timeout=0.5)
    return cluster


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
