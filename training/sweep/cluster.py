"""Runs jobs on Dask. Files travel with the jobs and their results, so no disk need be shared."""

import logging
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dask.config
from distributed import Client, LocalCluster, as_completed

from dicefootball.agents.saved import RUN, WEIGHTS
from dicefootball.agents.sources import BEST_RESPONSE
from dicefootball.envs import storage
from dicefootball.envs.errors import InputError
from dicefootball.envs.progress import progress, quietly
from dicefootball.training.folder import check_same
from dicefootball.training.run import train
from dicefootball.training.sweep.plan import Job

Files = dict[str, bytes]  # by path within a folder
# By default a worker gives freed memory back at once and samples its stack, and both slow training.
UNHINDERED = {
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
}
PATIENCE = 600  # seconds for a cluster's first worker to arrive
_ONE_RUN = threading.Lock()  # runs in one process would share torch's generator


def finished(job: Job, out: Path) -> bool:
    folder = out / job.name
    return folder.exists() and "result" in check_same(folder, job.game, job.config)


def run_jobs(
    jobs: list[Job], out: Path, scheduler: str | None, workers: int | None
) -> dict[str, str]:
    """Puts each run's folder in `out`, and gives the reason for each that failed."""
    failed = {}
    with _client(scheduler, min(len(jobs), workers or _cores())) as client:
        futures = {client.submit(_work, j, _opponent_files(j), pure=False): j for j in jobs}
        with progress("Sweeping", len(jobs)) as update:
            for done, future in enumerate(as_completed(list(futures)), 1):
                job = futures.pop(future)  # once it is dropped, the cluster forgets its result
                try:
                    files = future.result()
                except Exception as error:  # the other runs go on
                    failed[job.name] = f"{type(error).__name__}: {error}"
                else:
                    _land(files, out / job.name)
                update(done)
    return failed


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _client(scheduler: str | None, workers: int) -> Iterator[Client]:
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(UNHINDERED))
        cluster = scheduler or stack.enter_context(
            LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.ERROR,
            )
        )
        try:
            client = stack.enter_context(Client(cluster, timeout=15))
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
        try:
            client.wait_for_workers(1, PATIENCE)
        except TimeoutError:
            raise InputError(f"No Dask worker joined {scheduler} within {PATIENCE} s.") from None
        yield client


def _opponent_files(job: Job) -> dict[str, Files]:
    """For each opponent that is a run folder or a Python file, its files."""
    found = {}
    for name in job.config.opponent:
        source = name.removeprefix(BEST_RESPONSE)
        folder, script = Path(source), Path(source.rpartition(":")[0])
        if (folder / RUN).is_file() and (folder / WEIGHTS).is_file():
            found[name] = {file: (folder / file).read_bytes() for file in (RUN, WEIGHTS)}
        elif script.suffix == ".py" and script.is_file():
            found[name] = {script.name: script.read_bytes()}
    return found


def _work(job: Job, opponent_files: dict[str, Files]) -> Files:
    with _ONE_RUN, tempfile.TemporaryDirectory() as scratch, quietly():
        sources, folder = {}, Path(scratch, "run")
        for number, (name, files) in enumerate(opponent_files.items()):
            _land(files, here := Path(scratch, str(number)))
            prefix = BEST_RESPONSE if name.startswith(BEST_RESPONSE) else ""
            source = here if RUN in files else here / Path(name.removeprefix(prefix)).name
            sources[name] = f"{prefix}{source}"
        train(job.game, job.config, folder, sources, resume=False, trust=False)
        paths = (path for path in folder.rglob("[!.]*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _land(files: Files, folder: Path) -> None:
    """The folder appears whole, or not at all."""
    draft = folder.with_name(f".{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    for name, content in files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        storage.write(draft / name, content)
    draft.rename(folder)
