"""Trains the runs that a sweep's folder lacks."""

from pathlib import Path
from typing import Any

from dicefootball.support import storage
from dicefootball.support.errors import require
from dicefootball.training.folder import RunFile
from dicefootball.training.sweep.jobs import unfinished
from dicefootball.training.sweep.plan import Job
from dicefootball.training.sweep.summary import SummaryFile, Sweep, line_of


def sweep(jobs: list[Job], out: Path, scheduler: str | None, workers: int | None) -> Sweep:
    require("sweep")
    from dicefootball.training.sweep.cluster import run_jobs
    from dicefootball.training.sweep.plots import plot_levels, plot_settings

    with SummaryFile.claim(out) as earlier:
        missing = unfinished(jobs, out)
        if earlier is None:
            SummaryFile(summary=[], failed={}).write(out / SummaryFile.FILE)
        failed = run_jobs(missing, out, scheduler, workers) if missing else {}

        results: dict[tuple[str, str], tuple[Job, list[dict[str, Any]]]] = {}
        for job in jobs:
            if job.name not in failed:
                _, rows = results.setdefault((job.family.first.name, job.setting), (job, []))
                rows.append(RunFile.read(out / job.name / RunFile.FILE).result or {})
        outcome = Sweep([line_of(*result) for result in results.values()], failed)
        SummaryFile(**outcome.document()).write(out / SummaryFile.FILE)
        storage.write_rows(out / "summary.csv", [line.row() for line in outcome.summary])
        plot_settings(out / "summary.png", outcome.summary)
        plot_levels(out / "levels.png", [job for job, _ in results.values()], outcome.summary)
    return outcome
