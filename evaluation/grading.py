"""How far a policy is from optimal, exactly, and at which decisions."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from dicefootball.agents.asking import tabulate
from dicefootball.agents.contract import likeliest
from dicefootball.agents.reading import reading
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State
from dicefootball.envs.policy import Policy
from dicefootball.evaluation import words
from dicefootball.solver import exact
from dicefootball.solver.regret import punisher, regret_at
from dicefootball.support.arrays import Floats

NEGLIGIBLE = 1e-9
MISTAKES = 5


@dataclass(frozen=True)
class Mistake:
    """A situation in which a policy loses value, with the moment at which it loses most."""

    cost: float  # over a whole match, at every lead and time
    situation: str
    moment: str
    plays: str
    best: str

    def __str__(self) -> str:
        return (
            f"{self.situation}. Worst when {self.moment}: "
            f"it plays '{self.plays}' where '{self.best}' is best."
        )


@dataclass(frozen=True)
class Grade:
    """A policy's exact measures, in units of P(win) - P(loss)."""

    exploitability: float  # the value of the best response to it
    skill: float | None  # random is 0 and optimal is 1; None where no decision matters
    regret: dict[str, float]  # by kind of decision
    mistakes: list[Mistake]  # the five costliest, costliest first
    greedy: "Grade | None" = None  # the same for its likeliest actions
    reading: str = field(default="", compare=False)  # how the agent was read


def grade(game: Game, policy: Policy, against: Policy | None = None) -> Grade:
    table = tabulate(game, policy)
    opponent = None if against is None else tabulate(game, against)
    stochastic = grade_table(game, table, opponent)
    table = likeliest(table)
    return replace(stochastic, greedy=grade_table(game, table, opponent), reading=reading(policy))


def grade_table(game: Game, table: Floats, opponent: Floats | None = None) -> Grade:
    exploitability, baseline = exact.exploitability(game, table), _exploitability_of_random(game)
    if opponent is None:
        best = exact.equilibrium(game)
        opponent = punisher(game, best, table)
    else:
        best = exact.best_strategy(game, opponent)
    visits = exact.visits(game, table, opponent)

    regret, mistakes = dict.fromkeys(game.kinds, 0.0), []
    for situation, nodes in words.situations(game).items():
        costs = np.array([visits[:, node] * regret_at(best, table, node) for node in nodes])
        kind, cost = situation[0], float(costs.sum())
        regret[kind] += cost
        if cost > NEGLIGIBLE:
            worst, scoreboard = np.unravel_index(costs.argmax(), costs.shape)
            played, right = (
                words.play(game, kind, t[scoreboard, nodes[worst]]) for t in (table, best.mixes)
            )
            when = words.moment(State.at(game, scoreboard, nodes[worst]))
            mistakes.append(Mistake(cost, words.place(situation), when, played, right))
    mistakes.sort(key=lambda mistake: -mistake.cost)
    skill = None if baseline < NEGLIGIBLE else 1 - exploitability / baseline
    return Grade(exploitability, skill, regret, mistakes[:MISTAKES])


@lru_cache
def _exploitability_of_random(game: Game) -> float:
    return exact.exploitability(game, exact.uniform(game))
