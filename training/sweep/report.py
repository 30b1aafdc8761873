"""Writes a sweep's summary, tables, figures and page."""

from functools import partial
from pathlib import Path

from dicefootball.evaluation.reports.report import Report
from dicefootball.training.sweep import plots
from dicefootball.training.sweep.plan import Job
from dicefootball.training.sweep.summary import SummaryFile, Sweep
from dicefootball.training.sweep.tables import tables

KEY = (
    "The IQM is the interquartile mean over seeds, with a bootstrap interval. A split names the "
    "held-out levels of a wild game."
)


def write(out: Path, jobs: list[Job], sweep: Sweep) -> None:
    """There is a job for each line of the summary."""
    SummaryFile(**sweep.document()).write(out / SummaryFile.FILE)
    drawings = {"summary.png": partial(plots.by_setting, sweep.summary)}
    if shown := plots.with_levels(jobs, sweep.summary):
        drawings["levels.png"] = partial(plots.by_levels, shown)
    else:
        (out / "levels.png").unlink(missing_ok=True)  # an earlier sweep's
    Report(
        template=Path(__file__).with_name("report.html"),
        facts={"failed": sweep.failed},
        tables=tables(sweep.summary),
        notes=[KEY],
        rows=[line.row() for line in sweep.summary],
        drawings=drawings,
    ).write(out, "summary")
