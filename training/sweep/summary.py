"""Sums up a sweep with interquartile means and bootstrap intervals."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from dicefootball.support.stored import Stored
from dicefootball.training.measures import Row, by_kind
from dicefootball.training.sweep.plan import Job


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
    # Medians of the results against the runs' opponent, where there are any.
    value: float | None = None
    ceiling: float | None = None
    share: float | None = None
    learned: Row = field(default_factory=dict)
    algorithm: str = ""
    num_levels: int | None = None  # that a wild game's runs trained on. The rest is on test levels,
    own_iqm: float | None = None  # but for the skill on those, where they are few
    own_low: float | None = None
    own_high: float | None = None

    def row(self) -> dict[str, Any]:
        """As JSON and CSV have it."""
        flat = asdict(self)
        learned = {f"learned_{kind}": value for kind, value in flat.pop("learned").items()}
        return flat | learned


@dataclass(frozen=True)
class Sweep:
    summary: list[Line]
    failed: dict[str, str]  # run -> reason

    def document(self) -> dict[str, Any]:
        return {"summary": [line.row() for line in self.summary], "failed": self.failed}


class SummaryFile(Stored):
    FORMAT, FILE = "dicefootball sweep", "summary.json"

    summary: list[dict[str, Any]]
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


def line_of(job: Job, runs: list[dict[str, Any]]) -> Line:
    """From the last rows of the runs that differ from this job only in their seeds."""
    game, setting, levels = job.game.name, job.setting, job.game.levels
    measure = "exploitability" if runs[0].get("skill", 0) is None else "skill"
    seconds = float(np.median([run["seconds"] for run in runs]))
    if measure not in runs[0]:
        return Line(game, setting, len(runs), measure, None, None, None, None, None, seconds)
    scores = [run[measure] for run in runs]
    median, worst = float(np.median(scores)), (min if measure == "skill" else max)(scores)

    def typical(key: str) -> float | None:
        """Of the runs in which it is defined. It is left out if some never measured it."""
        known = [run[key] for run in runs if run.get(key) is not None]
        return float(np.median(known)) if known and all(key in run for run in runs) else None

    learned = {kind: typical(f"learned_{kind}") for kind in by_kind(runs[0], "learned")}
    skill = *interquartile_mean(scores), median, worst
    against = typical("value"), typical("ceiling"), typical("share"), learned
    own = [run["own_skill"] for run in runs if run.get("own_skill") is not None]
    wild = job.config.algorithm, len(levels) if levels else None
    own_skill = interquartile_mean(own) if own else (None, None, None)
    return Line(game, setting, len(runs), measure, *skill, seconds, *against, *wild, *own_skill)
