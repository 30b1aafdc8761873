"""Prints results for a person. Nothing that a user wrote is read as markup."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dicefootball.support.text import printable

if TYPE_CHECKING:  # --help should not wait for Numba
    from dicefootball.evaluation.grading import Grade
    from dicefootball.evaluation.matches import MatchResult
    from dicefootball.evaluation.tournament.standings import Standings
    from dicefootball.solver.solution import Solution
    from dicefootball.training.run import Run
    from dicefootball.training.sweep.summary import Sweep


def games(listed: dict[str, dict[str, Any]], **_: Any) -> None:
    for name, game in listed.items():
        print(f"{name}  ({game['id']})\n  {game['about']}")
        print(f"  decisions: {', '.join(game['decisions'])}\n  agents: {', '.join(game['agents'])}")


def dice(text: str, out: Path | None, **_: Any) -> None:
    print(f"Wrote {out}. Edit it, and pass it with --dice." if out else text.rstrip())


def run(result: Run, **_: Any) -> None:
    last = result.history[-1]
    skill = "" if result.skill is None else f" Its skill is {result.skill:.3f}."
    print(f"Trained {result.folder} for {last['steps']:,} steps in {last['seconds']:.0f} s.{skill}")


def solution(solved: Solution, full: bool, **_: Any) -> None:
    from dicefootball.evaluation.strategy import describe

    game = solved.policy.game
    print(f"{game}: value {solved.value:z.6f}, {solved.states:,} decision states.\n")
    print(*describe(game, full), sep="\n")


def grade(result: Grade, **_: Any) -> None:
    print(printable(f"Read as {result.reading}."))
    both = result, result.greedy or result
    rows = [["exploitability", *(f"{g.exploitability:.6f}" for g in both)]]
    rows += [["skill", *("n/a" if g.skill is None else f"{g.skill:z.4f}" for g in both)]]
    rows += [
        [f"regret: {kind}", *(f"{g.regret[kind]:.6f}" for g in both)] for kind in result.regret
    ]
    _table(["", "As given", "Greedy"], rows, words=1)
    if result.skill is None:
        print("No decision matters in this game, so there is no skill to measure.")
    print("Costliest mistakes, over a match:" if result.mistakes else "It makes no mistakes.")
    for mistake in result.mistakes:
        print(f"  {mistake.cost:.6f}  {mistake}")


def match(result: MatchResult, a: str, b: str, **_: Any) -> None:
    how = "exact"
    if result.method == "sampled":
        luck = "value adjusted for luck"
        if not result.luck_adjusted:
            luck = "no luck adjustment, as the game is too long to solve"
        how = f"{result.matches:,} matches, ± one standard error, {luck}"
    print(printable(f"{a} against {b} ({how})"))
    errors = result.win_stderr, result.draw_stderr, result.loss_stderr, result.stderr
    for name, error in zip(("win", "draw", "loss", "value"), errors, strict=True):
        print(f"  {name:<6}{getattr(result, name):z10.6f}" + f" ± {error:.6f}" * (how != "exact"))


def standings(result: Standings, game: str, **_: Any) -> None:
    from dicefootball.evaluation.tournament import tables

    print(f"Tournament: {game}")
    _table(tables.HEADER, map(tables.row, result.ratings), words=2)
    print(tables.method(result))
    _failures(result.failed)
    print(f"Report: {result.report}")


def sweep(result: Sweep, **_: Any) -> None:
    from dicefootball.evaluation.tournament.tables import figure

    rows = []
    for line in result.summary:
        interval = None if line.low is None or line.high is None else (line.low, line.high)
        scores = figure(line.iqm, 3, interval), figure(line.median, 3), figure(line.worst, 3)
        rows.append(
            [line.game, line.setting, line.measure, *scores, f"{line.runs}", f"{line.seconds:.0f}"]
        )
    header = "Game", "Setting", "Measure", "IQM [95%]", "Median", "Worst", "Runs", "Seconds"
    _table(header, rows, words=3)
    _failures(result.failed)


def _failures(failed: dict[str, str]) -> None:
    for name, reason in failed.items():
        print(printable(f"Failed: {name}: {reason}"))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], words: int) -> None:
    """The first `words` columns are text, and the rest are numbers."""
    table = Table(box=box.SIMPLE_HEAD)
    for i, name in enumerate(header):
        table.add_column(name, justify="left" if i < words else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 500).print(table)
