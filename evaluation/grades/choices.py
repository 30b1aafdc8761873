"""What an agent chooses, beside the best choice and the cost, as sums that a report can group."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from dicefootball.envs.model.clock import HALVES
from dicefootball.envs.model.game import Game
from dicefootball.evaluation import words
from dicefootball.evaluation.solutions.strategy import by_lead_and_clock
from dicefootball.solver.exact import Strategy
from dicefootball.solver.matrix_games import TIE
from dicefootball.solver.regret import matters, worth
from dicefootball.support.arrays import Floats


class Play(NamedTuple):
    """Averages over a group of states. Each is one number, or an array for many groups."""

    plays: Floats  # the agent's chance of action 1. It is NaN if the group never arises.
    best: Floats  # it is NaN if the choice makes no difference
    cost: Floats  # the regret there, over a match
    visits: Floats  # the decisions there in a match against that opponent


class Sums(NamedTuple):
    """Weighted sums over a group of states. A state is *at stake* if its choice matters."""

    asked: Floats
    played: Floats
    at_stake: Floats
    played_at_stake: Floats
    best_at_stake: Floats
    drift: Floats  # how far the lead and the clock move the agent's chance and the best, squared
    cost: Floats
    visits: Floats

    @property
    def play(self) -> Play:
        """Ties are left out where possible, so that perfect play looks just like the best."""
        with np.errstate(invalid="ignore"):  # 0 / 0 is the NaN that a Play calls for
            where_it_matters = self.played_at_stake / self.at_stake
            plays = np.where(self.at_stake > 0, where_it_matters, self.played / self.asked)
            return Play(plays, self.best_at_stake / self.at_stake, self.cost, self.visits)


@dataclass(frozen=True, eq=False)
class Choices:
    """The first axis of each array has the fields of Sums."""

    by_node: Floats  # [sum, node that asks the agent]
    by_time: Floats  # [sum, spot, half, lead, rolls left], with the spots of `words.spots`

    @classmethod
    def of(cls, game: Game, best: Strategy, table: Floats, visits: Floats, weights: Floats) -> Self:
        """The cost is at the agent's `visits`. Chances are averaged by the `weights`."""
        spots, by_node, by_time = words.spots(game).values(), [], []
        for term in _terms(best, table, visits, weights):
            by_node.append(term.sum(axis=0))
            by_time.append([_by_half(game, term[:, nodes].sum(axis=1)) for nodes in spots])
        return cls(np.array(by_node), np.array(by_time))

    def added_to(self, total: "Choices | None", weight: float) -> "Choices":
        by_node, by_time = weight * self.by_node, weight * self.by_time
        if total is None:
            return Choices(by_node, by_time)
        return Choices(total.by_node + by_node, total.by_time + by_time)

    def at(self, nodes: list[int]) -> Sums:
        return Sums(*self.by_node[:, nodes].sum(axis=1))

    def over_time(self, spot: int) -> Sums:
        return Sums(*self.by_time[:, spot])


def _terms(best: Strategy, table: Floats, visits: Floats, weights: Floats) -> Iterator[Floats]:
    """Each state's part in each of the Sums. They come one at a time, since each is large."""
    yield weights
    yield weights * table
    at_stake = weights * matters(best.payoffs)
    yield at_stake
    yield at_stake * table
    yield at_stake * best.table
    yield at_stake * (_off_mean(table, at_stake) ** 2 + _off_mean(best.table, at_stake) ** 2)
    lost = worth(best.payoffs, best.table) - worth(best.payoffs, table)
    yield visits * lost * (lost > TIE)
    yield visits


def _off_mean(table: Floats, weights: Floats) -> Floats:
    """Each chance, less the mean at its node."""
    totals = weights.sum(axis=0)
    return np.asarray(table - (weights * table).sum(axis=0) / np.where(totals > 0, totals, 1))


def _by_half(game: Game, amounts: Floats) -> list[Floats]:
    return [by_lead_and_clock(game, amounts, half) for half in HALVES]
