"""Trains the runs that a sweep's folder lacks."""

from contextlib import closing
from pathlib import Path
from typing import Any

from dicefootball.support import storage
from dicefootball.support.errors import require
from dicefootball.support.progress import progress
from dicefootball.training.folder import RunFile
from dicefootball.training.sweep.jobs import land, pack, unfinished, with_stored_splits, work
from dicefootball.training.sweep.plan import Job
from dicefootball.training.sweep.summary import SummaryFile, Sweep, line_of


def sweep(jobs: list[Job], out: Path, scheduler: str | None, workers: int | None) -> Sweep:
    require("sweep")
    from dicefootball.training.sweep.plots import plot_levels, plot_settings

    with SummaryFile.claim(out) as earlier:
        jobs = with_stored_splits(jobs, out)
        missing = unfinished(jobs, out)
        if earlier is None:
            SummaryFile(summary=[], failed={}).write(out / SummaryFile.FILE)
        failed = _run(missing, out, scheduler, workers) if missing else {}

        results: dict[str, tuple[Job, list[dict[str, Any]]]] = {}
        for job in jobs:
            if job.name not in failed:
                _, rows = results.setdefault(job.line, (job, []))
                rows.append(RunFile.read(out / job.name / RunFile.FILE).result or {})
        outcome = Sweep([line_of(*result) for result in results.values()], failed)
        SummaryFile(**outcome.document()).write(out / SummaryFile.FILE)
        storage.write_rows(out / "summary.csv", [line.row() for line in outcome.summary])
        plot_settings(out / "summary.png", outcome.summary)
        plot_levels(out / "levels.png", [job for job, _ in results.values()], outcome.summary)
    return outcome


def _run(jobs: list[Job], out: Path, scheduler: str | None, workers: int | None) -> dict[str, str]:
    """Puts each run's folder in `out`, and gives the reason for each that failed."""
    from dicefootball.training.cluster import Cluster, run_all

    packed = {key: pack(job) for key, job in {_opponent_of(job): job for job in jobs}.items()}
    calls, failed = {job.name: (job, packed[_opponent_of(job)]) for job in jobs}, {}
    outcomes = run_all(work, calls, Cluster(scheduler, workers))
    with closing(outcomes), progress("Sweeping", len(jobs)) as update:
        for done, (name, outcome) in enumerate(outcomes, 1):
            if isinstance(outcome, Exception):
                failed[name] = f"{type(outcome).__name__}: {outcome}"
            else:
                land(outcome, out / name)
            update(done)
    return failed


def _opponent_of(job: Job) -> tuple[str, ...]:
    return job.family.first.name, *job.config.opponent
