"""Writes a scorecard's results, tables, figure and page."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from dicefootball.evaluation.reports import markup
from dicefootball.evaluation.reports.report import Report
from dicefootball.support import storage
from dicefootball.support.version import VERSION
from dicefootball.training.benchmark import tables
from dicefootball.training.benchmark.figures import skill_by_budget
from dicefootball.training.benchmark.results import Entered, Results, Score, Scorecard

FIGURE = "skill.svg"
OF_A_RUN = (
    *("task", "budget", "seed", "matches", "skill", "exploitability", "seconds"),
    *("lower_bound", "self_counted", "attempts", "error"),
)


def write(out: Path, card: Scorecard, others: list[Entered], figure: bytes | None = None) -> Path:
    fields = {name: value for name, value in asdict(card).items() if name != "report"}
    Results(dicefootball=VERSION, **fields).write(out / Results.FILE)
    labels = {"entry": card.entry, "complete": card.complete}
    runs = [{**{name: getattr(run, name) for name in OF_A_RUN}, **labels} for run in card.runs]
    storage.write(out / "runs.csv", markup.as_csv(runs))
    scores = {**card.tasks, "overall": Score(card.score, card.interval)}
    return Report(
        template=Path(__file__).with_name("report.html"),
        facts={"card": card, "headline": tables.headline(card)},
        tables={"tasks": tables.scores(card), "comparisons": tables.comparisons(card)},
        notes=[*tables.notes(card), tables.KEY],
        rows=[_in_full(card, task, score) | labels for task, score in scores.items()],
        drawings={FIGURE: figure or partial(skill_by_budget, card, others)},
    ).write(out, "results")


def _in_full(card: Scorecard, task: str, score: Score) -> dict[str, object]:
    low, high = score.interval or (None, None)
    is_bound = bool(tables.at_least(card, task if task in card.tasks else None))
    return {"task": task, "score": score.score, "low": low, "high": high, "lower_bound": is_bound}
