"""Sums up a sweep with interquartile means and bootstrap intervals."""

from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dicefootball.support import storage
from dicefootball.support.stored import Stored


class Estimate(NamedTuple):
    iqm: float
    low: float | None  # one score has no interval
    high: float | None


@dataclass(frozen=True)
class Line:
    """One setting on one game, at the last checkpoint of each finished run."""

    game: str
    setting: str
    runs: int
    measure: str  # "skill", or "exploitability" where no decision matters
    iqm: float | None  # these five are None past the solver's limit
    low: float | None  # of the IQM's 95% interval
    high: float | None
    median: float | None
    worst: float | None
    seconds: float  # the median run's


@dataclass(frozen=True)
class Sweep:
    summary: list[Line]
    failed: dict[str, str]  # run -> reason


class SummaryFile(Stored):
    FORMAT, FILE = "dicefootball sweep", "summary.json"

    summary: list[Line]
    failed: dict[str, str]


def interquartile_mean(scores: list[float]) -> Estimate:
    """The mean of the middle half, with a 95% percentile bootstrap interval."""
    from scipy import stats  # slow to import

    def iqm(sample: Any, axis: int = -1) -> Any:
        return stats.trim_mean(sample, 0.25, axis=axis)

    if len(scores) == 1:
        return Estimate(scores[0], None, None)
    if len(set(scores)) == 1:
        return Estimate(scores[0], scores[0], scores[0])
    resampled = stats.bootstrap(
        (sorted(scores),), iqm, method="percentile", rng=np.random.default_rng(0)
    )
    return Estimate(float(iqm(scores)), *map(float, resampled.confidence_interval))


def line_of(game: str, setting: str, runs: list[dict[str, Any]]) -> Line:
    measure = "exploitability" if runs[0].get("skill", 0) is None else "skill"
    seconds = float(np.median([run["seconds"] for run in runs]))
    if measure not in runs[0]:
        return Line(game, setting, len(runs), measure, None, None, None, None, None, seconds)
    scores = [run[measure] for run in runs]
    median, worst = float(np.median(scores)), (min if measure == "skill" else max)(scores)
    return Line(
        game, setting, len(runs), measure, *interquartile_mean(scores), median, worst, seconds
    )


def write_summary(out: Path, outcome: Sweep) -> None:
    SummaryFile(summary=outcome.summary, failed=outcome.failed).write(out / SummaryFile.FILE)
    rows = [[field.name for field in fields(Line)], *map(astuple, outcome.summary)]
    storage.write(out / "summary.csv", storage.as_csv(rows))
    _write_plot(out / "summary.png", outcome.summary)


def _write_plot(path: Path, lines: list[Line]) -> None:
    from matplotlib.figure import Figure

    skilled = [line for line in lines if line.measure == "skill" and line.iqm is not None]
    skilled.sort(key=lambda line: line.game)
    figure = Figure(figsize=(7.5, 1.3 + 0.3 * len(skilled)), layout="constrained")
    axes, settings = figure.subplots(), [line.setting for line in lines]
    for row, line in enumerate(skilled):
        colour = f"C{list(dict.fromkeys(settings)).index(line.setting)}"
        axes.plot(np.array([line.low, line.high], float), [row, row], "|-", color=colour)
        axes.plot(np.array([line.iqm]), [row], "o", color=colour, markersize=4)
    axes.set_yticks(range(len(skilled)), [f"{line.game}: {line.setting}" for line in skilled])
    axes.set(xlabel="skill: interquartile mean and 95% interval")
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.grid(axis="x", alpha=0.3)
    axes.invert_yaxis()
    storage.write_figure(path, figure)
