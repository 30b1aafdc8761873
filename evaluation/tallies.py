"""An agent's measures, added up level by level. A game with fixed dice is its only level."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from dicefootball.agents.mixes import Mix
from dicefootball.envs.model.game import Game
from dicefootball.evaluation.mistakes import NEGLIGIBLE, Regrets
from dicefootball.solver import exact
from dicefootball.solver.exact import Strategy
from dicefootball.solver.regret import punisher
from dicefootball.support.arrays import Floats

WORST = 5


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
    share: float | None  # random is 0 and the best response is 1; None if they are level
    upper_bound: bool = False  # against a mix, the ceiling is one: it knows the member drawn
    stderr: float = 0.0  # of the value, if it was sampled


class Exposure:
    """What the best response makes against the agent."""

    def __init__(self, game: Game) -> None:
        self._weight, self._levels = 1 / game.n_levels, list[Level]()
        self.exploitability = self._baseline = 0.0

    def add(self, level: Game, agent: Mix[Floats]) -> None:
        own, baseline = agent.mean(partial(exact.exploitability, level)), _of_random(level)
        self.exploitability += self._weight * own
        self._baseline += self._weight * baseline
        if level.first_level is not None:
            self._levels.append(Level(level.first_level, own, _skill(own, baseline)))

    @property
    def skill(self) -> float | None:
        return _skill(self.exploitability, self._baseline)

    @property
    def worst_levels(self) -> list[Level]:
        return sorted(self._levels, key=lambda level: -level.exploitability)[:WORST]


class Rival(NamedTuple):
    """One member of an opponent, on one level."""

    table: Floats
    share: float
    best: Strategy  # the best reply to it
    random: float  # the value of random play against it


def rivals(level: Game, opponent: Mix[Floats]) -> Iterator[Rival]:
    for table, share in opponent:
        random = exact.result(level, exact.uniform(level), table).value
        yield Rival(table, share, exact.best_strategy(level, table), random)


class Results:
    """What the agent loses by its mistakes, against the strongest opponent or against rivals."""

    def __init__(self, game: Game) -> None:
        self._weight, self.regrets = 1 / game.n_levels, Regrets(game)
        self._ceiling = self._random = 0.0

    def add_strongest(self, level: Game, agent: Mix[Floats]) -> None:
        best = exact.equilibrium(level)
        for table, share in agent:
            visits = exact.visits(level, table, punisher(level, best, table))
            self.regrets.add(self._weight * share, level, best, table, visits)

    def add(self, level: Game, agent: Mix[Floats], rival: Rival) -> None:
        self.add_bounds(rival)
        for table, share in agent:
            visits = exact.visits(level, table, rival.table)
            self.regrets.add(self._weight * share * rival.share, level, rival.best, table, visits)

    def add_bounds(self, rival: Rival) -> None:
        self._ceiling += self._weight * rival.share * rival.best.value
        self._random += self._weight * rival.share * rival.random

    def against(self, name: str, is_mix: bool) -> Against:
        # The regrets are just what an agent falls short of the ceiling by.
        value, gap = (
            self._ceiling - sum(self.regrets.by_kind.values()),
            self._ceiling - self._random,
        )
        share = None if gap < NEGLIGIBLE else (value - self._random) / gap
        return Against(name, value, self._ceiling, self._random, share, is_mix)


def _skill(exploitability: float, baseline: float) -> float | None:
    return None if baseline < NEGLIGIBLE else 1 - exploitability / baseline


@lru_cache(maxsize=1024)
def _of_random(game: Game) -> float:
    return exact.exploitability(game, exact.uniform(game))
