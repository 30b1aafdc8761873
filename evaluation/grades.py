"""A grade as users get it, made from tallies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dicefootball.envs.model.family import Family
from dicefootball.envs.model.levels import levels_in_words
from dicefootball.evaluation import grade_table
from dicefootball.evaluation.choices import Choices
from dicefootball.evaluation.mistakes import NEGLIGIBLE, Mistake
from dicefootball.evaluation.tallies import Tally
from dicefootball.support.arrays import Floats

WORST, RESAMPLES = 5, 2000


@dataclass(frozen=True)
class Level:
    level: int
    exploitability: float
    skill: float | None


@dataclass(frozen=True)
class Against:
    """An agent's result against one opponent, beside the best and that of random play."""

    agent: str  # the opponent
    value: float
    ceiling: float  # the best response's value
    random: float
    share: float | None  # random is 0 and the best response is 1; None if they are equal
    upper_bound: bool = False  # against a mix, the ceiling is one: it knows the member drawn
    stderr: float = 0.0  # of the value, if it was sampled
    ceiling_stderr: float = 0.0  # these two are 0 unless those figures were sampled too
    random_stderr: float = 0.0


@dataclass(frozen=True)
class Grade:
    """An agent's measures, in units of P(win) - P(loss). They are exact unless `matches` is set."""

    exploitability: float | None  # the value of the best response to it; None if sampled
    skill: float | None  # random is 0 and optimal is 1; None where no decision matters
    regret: dict[str, float]  # by kind of decision
    mistakes: list[Mistake]  # the five costliest, costliest first
    greedy: "Grade | None" = None  # the same for its likeliest actions
    reading: str = field(default="", compare=False)  # how the agent was read
    # By kind: a coin flip is 0 and no mistake is 1. None where a coin would lose nothing.
    learned: dict[str, float | None] = field(default_factory=dict)
    against: Against | None = None
    upper_bound: bool = False  # for a mix, exploitability is one, and skill a lower bound
    matches: int | None = None
    regret_stderr: dict[str, float] | None = None
    levels: str | None = None  # those of a wild game that it covers
    worst_levels: list[Level] = field(default_factory=list)  # the most exploitable first
    by_level: list[Level] = field(default_factory=list)  # all of them, in order
    skill_interval: tuple[float, float] | None = None  # 95%, from resampling those levels
    report: Path | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        return grade_table.as_text(self)

    def _repr_html_(self) -> str:
        return grade_table.as_html(self)


class Graded(NamedTuple):
    """A grade, with the choices that a report draws, if they were asked for."""

    grade: Grade
    choices: Choices | None
    choices_by_game: Sequence[Choices] = ()  # a sampled grade has none


def grade_from(family: Family, total: Tally, by_game: Sequence[Tally] = ()) -> Grade:
    """Exploitability and skill are known only if there is a tally for each game."""
    game, regrets = family.first, total.regrets
    assert regrets is not None
    by_level = [
        Level(level, tally.exploitability, tally.skill)
        for level, tally in zip(family.levels or (), by_game, strict=False)
    ]
    return Grade(
        exploitability=total.exploitability if by_game else None,
        skill=total.skill,
        regret=regrets.by_kind(game),
        mistakes=regrets.mistakes(game),
        learned=regrets.learned(game),
        levels=levels_in_words(family.levels) if family.levels else None,
        worst_levels=sorted(by_level, key=lambda level: -level.exploitability)[:WORST],
        by_level=by_level,
        skill_interval=_skill_interval(by_game),
    )


def against_from(total: Tally, opponent: str, is_mix: bool) -> Against:
    assert total.regrets is not None
    # The regrets are just what an agent falls short of the ceiling by.
    value = total.ceiling - float(total.regrets.own.sum())
    gap = total.ceiling - total.random_value
    share = None if gap < NEGLIGIBLE else (value - total.random_value) / gap
    return Against(opponent, value, total.ceiling, total.random_value, share, is_mix)


def _skill_interval(by_game: Sequence[Tally]) -> tuple[float, float] | None:
    """A percentile bootstrap. Games in which no decision matters add nothing to a skill."""
    counted = [tally for tally in by_game if tally.skill is not None]
    if len(counted) < 2:
        return None
    from scipy import stats  # slow to import

    def skill(own: Floats, random: Floats, axis: int = -1) -> Floats:
        return np.asarray(1 - own.mean(axis) / random.mean(axis))

    own = [tally.exploitability for tally in counted]
    random = [tally.random_exploitability for tally in counted]
    resampled = stats.bootstrap(
        (own, random),
        skill,
        n_resamples=RESAMPLES,
        paired=True,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    low, high = resampled.confidence_interval
    return float(low), float(high)
