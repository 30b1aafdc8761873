"""Writes a scorecard's results, tables, figure and page."""

from dataclasses import asdict
from pathlib import Path

from dicefootball.evaluation import markup, pages
from dicefootball.support import storage
from dicefootball.support.version import VERSION
from dicefootball.training.benchmark import tables
from dicefootball.training.benchmark.figures import skill_by_budget
from dicefootball.training.benchmark.protocol import PROTOCOL
from dicefootball.training.benchmark.results import Entered, Results, Score, Scorecard

OF_A_RUN = ("task", "budget", "seed", "matches", "skill", "exploitability", "seconds")


def write(out: Path, card: Scorecard, others: list[Entered]) -> Path:
    fields = {name: value for name, value in asdict(card).items() if name != "report"}
    Results(protocol=PROTOCOL, dicefootball=VERSION, **fields).write(out / Results.FILE)
    _write_csv(out, card)

    shown = [tables.scores(card), tables.comparisons(card)]
    notes = [*tables.notes(card), tables.KEY]
    markdown = [markup.markdown_table(*table) for table in shown]
    markdown += [f"{markup.markdown(note)}\n" for note in notes]
    storage.write(out / "results.md", "\n".join(markdown))
    latex = "\n\n".join(markup.latex_table(*table) for table in shown)
    storage.write(out / "results.tex", markup.latex_fragment(latex, " ".join(notes)))

    with pages.style():
        svg = pages.svg(skill_by_budget(card, others))
    storage.write(out / "skill.svg", svg)
    template = Path(__file__).with_name("report.html")
    storage.write(
        out / "report.html", pages.page(template, {"skill": svg}, card=card, tables=tables)
    )
    return out / "report.html"


def _write_csv(out: Path, card: Scorecard) -> None:
    labels = {"entry": markup.csv_text(card.entry), "complete": card.complete}
    scores = {**card.tasks, "overall": Score(card.score, card.interval)}
    rows = [
        {
            "task": task,
            "score": own.score,
            **dict(zip(("low", "high"), own.interval or (None, None), strict=True)),
            "lower_bound": bool(tables.at_least(card, task if task in card.tasks else None)),
            **labels,
        }
        for task, own in scores.items()
    ]
    storage.write_rows(out / "results.csv", rows)
    runs = [
        {
            **{name: getattr(run, name) for name in (*OF_A_RUN, "lower_bound", "self_counted")},
            "error": markup.csv_text(run.error or ""),
            **labels,
        }
        for run in card.runs
    ]
    storage.write_rows(out / "runs.csv", runs)
