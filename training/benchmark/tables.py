"""A scorecard as rows of text, and the notes that must go wherever its figures do."""

from statistics import fmean

from dicefootball.evaluation.reports.markup import Table, figure
from dicefootball.support.text import printable
from dicefootball.training.benchmark.protocol import PROTOCOL
from dicefootball.training.benchmark.results import Difference, Scorecard

KEY = (
    "A score is the mean skill, clipped to [0, 1]. The numbered columns give it for each budget of "
    "matches. A difference is this entry's score less the other's. A reference does not learn."
)


def at_least(card: Scorecard, task: str | None = None) -> str:
    is_bound = any(run.lower_bound and task in (None, run.task) for run in card.runs)
    return "≥ " * is_bound


def headline(card: Scorecard) -> str:
    return at_least(card) + figure(card.score, 3, card.interval)


def scores(card: Scorecard) -> Table:
    budgets = sorted({run.budget for run in card.runs})

    def by_budget(task: str | None = None) -> list[str]:
        runs = [run for run in card.runs if task in (None, run.task)]
        scores = ([run.score for run in runs if run.budget == budget] for budget in budgets)
        return [at_least(card, task) + figure(fmean(own), 2) if own else "n/a" for own in scores]

    rows = [
        [task, *by_budget(task), at_least(card, task) + figure(own.score, 3, own.interval)]
        for task, own in card.tasks.items()
    ]
    overall = "Overall" if card.complete else "Overall (incomplete protocol)"
    header = ["Task", *(f"{budget:,}" for budget in budgets), "Score [95%]"]
    return Table(header, [*rows, [overall, *by_budget(), headline(card)]], words=1)


def comparisons(card: Scorecard) -> Table:
    def row(other: Difference) -> list[str]:
        shared = f"{other.runs}" + " (incomplete protocol)" * (not other.complete)
        figures = figure(other.score, 3), figure(other.difference, 3, other.interval)
        return [printable(other.entry), other.division or "reference", shared, *figures]

    header = ["Compared with", "Division", "Shared runs", "Its score", "Difference [95%]"]
    return Table(header, [row(other) for other in card.comparisons], words=3)


def notes(card: Scorecard) -> list[str]:
    division = f"the {card.division} division" if card.division else "no division"
    said = [f"{printable(card.entry)} is in {division}, under protocol {card.protocol}."]
    if card.protocol != PROTOCOL:
        said.append(f"It takes no new runs, and cannot be compared with protocol {PROTOCOL}.")
    if card.priors:
        said.append(f"Its priors: {printable(card.priors)}")
    if not card.complete:
        budgets, seeds = ({getattr(run, k) for run in card.runs} for k in ("budget", "seed"))
        said.append(
            f"Incomplete protocol: {len(card.tasks)} of 5 tasks, {len(budgets)} of 4 budgets, and "
            f"seeds {', '.join(map(str, sorted(seeds)))}. Do not report this as a benchmark score."
        )
    if card.failed:
        said.append(
            f"{len(card.failed)} of {len(card.runs)} runs failed, and each scores 0. "
            "The reasons are in runs.csv."
        )
    if retries := [run.attempts - 1 for run in card.runs if run.attempts and run.attempts > 1]:
        said.append(
            f"{len(retries)} of {len(card.runs)} runs were tried again after they failed, with a "
            f"fresh budget each time. Retries in all: {sum(retries)}."
        )
    if shares := [run.matches / run.budget for run in card.runs if run.matches is not None]:
        said.append(
            f"A run used {fmean(shares):.0%} of its budget on average, and the least was "
            f"{min(shares):.0%}."
        )
    if below := sum((run.skill or 0) < 0 for run in card.runs):
        said.append(f"{below} of {len(card.runs)} runs had a skill below 0, and each scores 0.")
    if at_least(card):
        said.append("It returned a mix, so its skills and differences are lower bounds.")
    if any(run.self_counted for run in card.runs):
        said.append("The entry counted its own matches, as it must for play in JAX.")
    return said
