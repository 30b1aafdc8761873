"""How far a policy is from optimal, exactly, and at which decisions."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from dicefootball.agents.asking import tabulate
from dicefootball.agents.contract import likeliest
from dicefootball.agents.mixes import Mix
from dicefootball.agents.reading import reading
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.levels import levels_in_words
from dicefootball.envs.policy import Policy
from dicefootball.evaluation.mistakes import NEGLIGIBLE, Mistake, Regrets
from dicefootball.solver import exact
from dicefootball.solver.exact import Strategy
from dicefootball.solver.regret import punisher
from dicefootball.support.arrays import Floats
from dicefootball.support.progress import track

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


def grade(
    game: Game,
    agent: Mix[Policy],
    against: Mix[Policy] | None = None,
    name: str = "",
    greedy: bool = True,
) -> Grade:
    """`name` is that of the opponent. Over several levels, a measure comes from their means."""
    own, its_greedy = Tally(game), Tally(game)
    for level in track(game.each_level(), "Grading"):
        tables = agent.map(partial(tabulate, level))
        opponent = against.map(partial(tabulate, level)) if against else None
        own.add(level, tables, opponent)
        if greedy:
            its_greedy.add(level, tables.map(likeliest), opponent)
    twin = its_greedy.grade(name) if greedy else None
    return replace(own.grade(name), greedy=twin, reading=reading(agent))


class Tally:
    """One agent's measures, added up level by level. A game with fixed dice is its only level."""

    def __init__(self, game: Game) -> None:
        self._game, self._weight = game, 1 / game.n_levels
        self.regrets, self._levels = Regrets(game), list[Level]()
        self._ceiling = self._random = self._exploitability = self._baseline = 0.0
        self._members = self._opponents = 0

    def add(self, level: Game, agent: Mix[Floats], opponent: Mix[Floats] | None) -> None:
        self.add_exploitability(level, agent)
        if opponent:
            self.add_results(level, agent, opponent)
            return
        best = exact.equilibrium(level)
        for table, share in agent:
            visits = exact.visits(level, table, punisher(level, best, table))
            self.regrets.add(self._weight * share, level, best, table, visits)

    def add_exploitability(self, level: Game, agent: Mix[Floats]) -> None:
        own, baseline = agent.mean(partial(exact.exploitability, level)), _of_random(level)
        self._exploitability += self._weight * own
        self._baseline += self._weight * baseline
        self._members = len(agent)
        if level.levels:
            self._levels.append(Level(level.levels[0], own, _skill(own, baseline)))

    def add_results(self, level: Game, agent: Mix[Floats], opponent: Mix[Floats]) -> None:
        for theirs, their_share, best in self.best_replies(level, opponent):
            for table, share in agent:
                weight = self._weight * share * their_share
                self.regrets.add(weight, level, best, table, exact.visits(level, table, theirs))

    def best_replies(
        self, level: Game, opponent: Mix[Floats]
    ) -> Iterator[tuple[Floats, float, Strategy]]:
        """Each member, its share and the best reply to it, whose value goes to the ceiling."""
        self._opponents = len(opponent)
        for theirs, share in opponent:
            best = exact.best_strategy(level, theirs)
            self._ceiling += self._weight * share * best.value
            self._random += (
                self._weight * share * exact.result(level, exact.uniform(level), theirs).value
            )
            yield theirs, share, best

    def grade(self, opponent: str = "") -> Grade:
        against, exploitability = None, self._exploitability if self._members else None
        if self._opponents:
            # The regrets are just what an agent falls short of the ceiling by.
            value, gap = (
                self._ceiling - sum(self.regrets.by_kind.values()),
                self._ceiling - self._random,
            )
            share = None if gap < NEGLIGIBLE else (value - self._random) / gap
            against = Against(
                opponent, value, self._ceiling, self._random, share, self._opponents > 1
            )
        return Grade(
            exploitability,
            _skill(self._exploitability, self._baseline),
            self.regrets.by_kind,
            self.regrets.mistakes,
            learned=self.regrets.learned,
            against=against,
            upper_bound=self._members > 1,
            levels=levels_in_words(self._game.levels) if self._game.levels else None,
            worst_levels=sorted(self._levels, key=lambda level: -level.exploitability)[:WORST],
        )


def _skill(exploitability: float, baseline: float) -> float | None:
    return None if baseline < NEGLIGIBLE else 1 - exploitability / baseline


@lru_cache(maxsize=1024)
def _of_random(game: Game) -> float:
    return exact.exploitability(game, exact.uniform(game))
