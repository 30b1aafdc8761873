"""A sweep's summary as tables."""

from dicefootball.evaluation.reports.markup import Table, figure, figures_by_name
from dicefootball.training.sweep.summary import Line

NAMES = ["Game", "Setting", "Split"]


def tables(lines: list[Line]) -> dict[str, Table]:
    """By their titles."""
    header = [*NAMES, "Measure", "IQM [95%]", "Median", "Worst", "Runs", "Seconds"]
    strongest = {"Against the strongest opponent": Table(header, [*map(_overall, lines)], words=4)}
    if not (rows := [_against(line) for line in lines if line.share is not None]):
        return strongest
    against = Table([*NAMES, "Learned", "Share", "Value", "Ceiling"], rows, words=4)
    return {"Against each run's opponent (medians)": against, **strongest}


def _overall(line: Line) -> list[str]:
    interval = None if line.low is None or line.high is None else (line.low, line.high)
    scores = figure(line.iqm, 3, interval), figure(line.median, 3), figure(line.worst, 3)
    return [*_names(line), line.measure, *scores, f"{line.runs}", f"{line.seconds:.0f}"]


def _against(line: Line) -> list[str]:
    share, value, ceiling = (figure(x, 3) for x in (line.share, line.value, line.ceiling))
    if line.upper_bound:
        share, ceiling = "≥ " * ((line.share or 0) > 0) + share, f"≤ {ceiling}"
    return [*_names(line), figures_by_name(line.learned), share, value, ceiling]


def _names(line: Line) -> list[str]:
    return [line.game, line.setting, line.split or ""]
