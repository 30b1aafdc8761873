"""Grades one game, and averages such grades. Every measure that we report comes from these two."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

from dicefootball.envs.model.game import Game
from dicefootball.evaluation.grades.choices import Choices
from dicefootball.evaluation.grades.mistakes import NEGLIGIBLE, Regrets
from dicefootball.evaluation.policy_tables import PolicyTables
from dicefootball.solver import exact
from dicefootball.solver.exact import Strategy
from dicefootball.solver.regret import punisher
from dicefootball.support.arrays import Floats


@dataclass(frozen=True)
class Metrics:
    """A grade as figures that can be averaged. Those that were not measured stay as they start."""

    exploitability: float = 0.0
    random_exploitability: float = 0.0
    ceiling: float = 0.0  # against the opponent, the best reply's value
    random_value: float = 0.0  # and that of random play
    regrets: Regrets | None = None
    choices: Choices | None = None

    @property
    def skill(self) -> float | None:
        if self.random_exploitability < NEGLIGIBLE:
            return None
        return 1 - self.exploitability / self.random_exploitability


def weighted_sum(parts: Iterable[tuple[Metrics, float]]) -> Metrics:
    """The average over a family's games, or over a mix's members, if the weights add up to 1."""
    total = Metrics()
    for part, weight in parts:
        total = Metrics(
            total.exploitability + weight * part.exploitability,
            total.random_exploitability + weight * part.random_exploitability,
            total.ceiling + weight * part.ceiling,
            total.random_value + weight * part.random_value,
            part.regrets.added_to(total.regrets, weight) if part.regrets else total.regrets,
            part.choices.added_to(total.choices, weight) if part.choices else total.choices,
        )
    return total


def grade_game(
    game: Game, agent: PolicyTables, opponent: PolicyTables | None, with_choices: bool = False
) -> Metrics:
    """Its regrets are against the opponent, or if there is none, against the strongest."""
    # Random play meets every state, so it shows even the choices that this opponent never tests.
    weights = exact.random_visits(game) if with_choices else None
    if opponent is None:
        cases = _against_strongest(game, agent, weights)
    else:
        cases = _against(game, agent, opponent, weights)
    # These each fill in different fields, and leave the rest at zero.
    return weighted_sum(chain([(exploitation(game, agent), 1.0)], cases))


def exploitation(game: Game, agent: PolicyTables) -> Metrics:
    """Only as much of a grade as its skill needs."""
    exploitability = agent.mean(partial(exact.exploitability, game))
    return Metrics(exploitability, exact.random_exploitability(game))


def bounds(game: Game, opponent: Floats, best: Strategy) -> Metrics:
    """What the `best` reply and random play make against the opponent."""
    random = exact.result(game, exact.uniform(game), opponent)
    return Metrics(ceiling=best.value, random_value=random.value)


def charged(
    game: Game, best: Strategy, table: Floats, visits: Floats, weights: Floats | None
) -> Metrics:
    """What a policy loses at its visits. Given weights to average them by, also its choices."""
    choices = None if weights is None else Choices.of(game, best, table, visits, weights)
    return Metrics(regrets=Regrets.of(game, best, table, visits), choices=choices)


def _against_strongest(
    game: Game, agent: PolicyTables, weights: Floats | None
) -> Iterator[tuple[Metrics, float]]:
    best = exact.equilibrium(game)
    for table, part in agent:
        visits = exact.visits(game, table, punisher(game, best, table))
        yield charged(game, best, table, visits, weights), part


def _against(
    game: Game, agent: PolicyTables, opponent: PolicyTables, weights: Floats | None
) -> Iterator[tuple[Metrics, float]]:
    for their_table, their_part in opponent:
        best = exact.best_strategy(game, their_table)
        yield bounds(game, their_table, best), their_part
        for table, part in agent:
            visits = exact.visits(game, table, their_table)
            yield charged(game, best, table, visits, weights), part * their_part
