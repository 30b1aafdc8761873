"""Trains the runs that a sweep's folder lacks."""

from pathlib import Path
from typing import Any

from dicefootball.support.errors import require
from dicefootball.training.folder import RunFile
from dicefootball.training.sweep.jobs import unfinished
from dicefootball.training.sweep.plan import Job
from dicefootball.training.sweep.summary import SummaryFile, Sweep, line_of, write_summary


def sweep(jobs: list[Job], out: Path, scheduler: str | None, workers: int | None) -> Sweep:
    require("sweep")
    from dicefootball.training.sweep.cluster import run_jobs

    with SummaryFile.claim(out) as earlier:
        missing = unfinished(jobs, out)
        if earlier is None:
            SummaryFile(summary=[], failed={}).write(out / SummaryFile.FILE)
        failed = run_jobs(missing, out, scheduler, workers) if missing else {}

        results: dict[tuple[str, str], list[dict[str, Any]]] = {}
        for job in jobs:
            if job.name not in failed:
                result = RunFile.read(out / job.name / RunFile.FILE).result or {}
                results.setdefault((job.game.name, job.setting), []).append(result)
        outcome = Sweep([line_of(*key, runs) for key, runs in results.items()], failed)
        write_summary(out, outcome)
    return outcome
