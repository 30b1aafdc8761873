"""Prints results for a person. Nothing that a user wrote is read as markup."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dicefootball.support.text import printable

if TYPE_CHECKING:  # --help should not wait for Numba
    from dicefootball.evaluation.checking import Check
    from dicefootball.evaluation.grades import Grade
    from dicefootball.evaluation.matches import MatchResult
    from dicefootball.evaluation.solution import Solution
    from dicefootball.evaluation.tournament.standings import Standings
    from dicefootball.training.benchmark.results import Scorecard
    from dicefootball.training.run import Run
    from dicefootball.training.sweep.summary import Sweep


def games(listed: dict[str, dict[str, Any]], **_: Any) -> None:
    for name, game in listed.items():
        print(f"{name}  ({game['id']})\n  {game['about']}")
        print(f"  decisions: {', '.join(game['decisions'])}\n  agents: {', '.join(game['agents'])}")


def dice(text: str, out: Path | None, **_: Any) -> None:
    print(f"Wrote {out}. Edit it, and pass it with --dice." if out else text.rstrip())


def check(result: Check, **_: Any) -> None:
    print(
        f"{result.game} compiles to {result.nodes:,} nodes and {result.states:,} states, "
        f"and an observation has {result.columns} columns."
    )
    print(f"Its kinds of decision: {', '.join(result.decisions) or 'none'}.")
    rows = [
        [engine.name, engine.fault or "agrees with the solver", f"{engine.matches:,}"]
        for engine in result.engines
    ]
    _table(["Engine", "Result", "Matches"], rows, words=2)
    print("Passed." if result.passed else "Failed.")


def run(result: Run, **_: Any) -> None:
    last, said = result.history[-1], []
    if last.get("share") is not None:
        at_most = "at most " if len(result.opponents) > 1 else ""
        said.append(
            f"Against {', '.join(result.opponents)}: share {last['share']:z.3f} (value "
            f"{last['value']:z.3f}, where the best reply makes {at_most}{last['ceiling']:z.3f}). "
            f"Learned: {_learned(result.learned)}."
        )
    said.append(f"Trained {result.folder} for {last['steps']:,} steps in {last['seconds']:.0f} s.")
    if result.skill is not None:
        said.append(f"Its skill, against the strongest opponent, is {result.skill:.3f}.")
        if "levels" in last and "own_skill" in last:
            own = _figure(last["own_skill"], 3)
            said.append(f"That is on the test levels, and on its own it is {own}.")
        elif "levels" in last:
            said.append("That is on the test levels.")
        elif "own_levels" in last:
            said.append("That is on its own level, since a table can play no other.")
    print(printable(" ".join(said)))


def solution(solved: Solution, full: bool, **_: Any) -> None:
    from dicefootball.evaluation.strategy import describe

    game = solved.policy.game
    print(f"{game}: value {solved.value:z.6f}, {solved.states:,} decision states.\n")
    print(*describe(game, full), sep="\n")


def grade(result: Grade, **_: Any) -> None:
    print(printable(f"Read as {result.reading}."))
    if result.levels:
        print(f"On {result.levels}.")
    columns = (
        {"As given": result, "Greedy": result.greedy} if result.greedy else {"Estimate": result}
    )
    figures = [_figures(grade) for grade in columns.values()]
    if result.against:
        how = f", in {result.matches:,} matches, ± one standard error" if result.matches else ""
        print(
            printable(f"Value, share, regret and learned are against {result.against.agent}{how}.")
        )
    _table(["", *columns], ([name, *(f[name] for f in figures)] for name in figures[0]), words=1)
    if result.matches:
        print("Exploitability is unknown: a fixed opponent cannot see an exploitable mix.")
    elif result.skill is None:
        print("No decision matters in this game, so there is no skill to measure.")
    if result.upper_bound or (result.against and result.against.upper_bound):
        print("≤ and ≥ mark bounds: they suppose a reply that knows which member it faces.")
    if result.skill_interval:
        low, high = result.skill_interval
        print(f"Skill's 95% interval, from resampling these levels: {low:z.4f} to {high:z.4f}.")
    if len(result.worst_levels) > 1:
        worst = (f"{x.level} ({x.exploitability:.4f})" for x in result.worst_levels)
        print(f"Worst levels, by exploitability: {', '.join(worst)}.")
    print("Costliest mistakes, over a match:" if result.mistakes else "It makes no mistakes.")
    for mistake in result.mistakes:
        print(f"  {mistake.cost:.6f}  {mistake}")


def _figures(grade: Grade) -> dict[str, str]:
    figures, errors = {}, grade.regret_stderr or {}
    if against := grade.against:
        figures["value"] = _figure(against.value, 6, against.stderr if errors else None)
        ceiling = _figure(against.ceiling, 6, against.ceiling_stderr or None)
        figures["ceiling"] = f"≤ {ceiling}" if against.upper_bound else ceiling
        figures["random"] = _figure(against.random, 6, against.random_stderr or None)
        share = _figure(against.share, 4)
        figures["share"] = (
            f"≥ {share}" if against.upper_bound and (against.share or 0) > 0 else share
        )
    if grade.exploitability is not None:
        exploitability, skill = _figure(grade.exploitability, 6), _figure(grade.skill, 4)
        figures["exploitability"] = f"≤ {exploitability}" if grade.upper_bound else exploitability
        figures["skill"] = f"≥ {skill}" if grade.upper_bound and grade.skill is not None else skill
    figures |= {f"regret: {k}": _figure(v, 6, errors.get(k)) for k, v in grade.regret.items()}
    return figures | {f"learned: {kind}": _figure(v, 4) for kind, v in grade.learned.items()}


def _learned(learned: dict[str, float | None]) -> str:
    return ", ".join(f"{kind} {_figure(value, 3)}" for kind, value in learned.items())


def _figure(value: float | None, places: int, error: float | None = None) -> str:
    text = "n/a" if value is None else f"{value:z.{places}f}"
    return text if error is None else f"{text} ± {error:.{places}f}"


def match(result: MatchResult, a: str, b: str, **_: Any) -> None:
    how = "exact"
    if result.method == "sampled":
        luck = "value adjusted for luck"
        if not result.luck_adjusted:
            luck = "no luck adjustment, as the game is too big to solve"
        how = f"{result.matches:,} matches, ± one standard error, {luck}"
    print(printable(f"{a} against {b} ({how})"))
    errors = result.win_stderr, result.draw_stderr, result.loss_stderr, result.stderr
    for name, error in zip(("win", "draw", "loss", "value"), errors, strict=True):
        print(f"  {name:<6}{getattr(result, name):z10.6f}" + f" ± {error:.6f}" * (how != "exact"))


def standings(result: Standings, game: str, **_: Any) -> None:
    from dicefootball.evaluation.tournament import tables

    print(f"Tournament: {game}")
    _table(tables.HEADER, map(tables.row, result.ratings), words=2)
    print(tables.method(result), tables.ranking(result))
    _failures(result.failed)
    print(f"Report: {result.report}")


def sweep(result: Sweep, **_: Any) -> None:
    from dicefootball.evaluation.markup import figure

    against, strongest = [], []
    for line in result.summary:
        names, counts = [line.game, line.setting], [f"{line.runs}", f"{line.seconds:.0f}"]
        if line.share is not None:
            share, value, ceiling = (figure(x, 3) for x in (line.share, line.value, line.ceiling))
            if line.upper_bound:
                share, ceiling = f"≥ {share}" if line.share > 0 else share, f"≤ {ceiling}"
            against.append([*names, _learned(line.learned), share, value, ceiling])
        interval = None if line.low is None or line.high is None else (line.low, line.high)
        scores = figure(line.iqm, 3, interval), figure(line.median, 3), figure(line.worst, 3)
        strongest.append([*names, line.measure, *scores, *counts])
    if against:
        print("Against each run's opponent (medians):")
        _table(["Game", "Setting", "Learned", "Share", "Value", "Ceiling"], against, words=3)
        print("Against the strongest opponent:")
    header = "Game", "Setting", "Measure", "IQM [95%]", "Median", "Worst", "Runs", "Seconds"
    _table(header, strongest, words=3)
    _failures(result.failed)


def scorecard(card: Scorecard, **_: Any) -> None:
    from dicefootball.training.benchmark import tables

    _table(*tables.scores(card))
    _table(*tables.comparisons(card))
    print(tables.KEY, *tables.notes(card), f"Report: {card.report}", sep="\n")
    _failures(card.failed)


def _failures(failed: dict[str, str]) -> None:
    for name, reason in failed.items():
        print(printable(f"Failed: {name}: {reason}"))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], words: int) -> None:
    """The first `words` columns are text, and the rest are numbers."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD)
    for i, name in enumerate(header):
        table.add_column(name, justify="left" if i < words else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 500).print(table)
