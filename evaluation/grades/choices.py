"""What an agent chooses, beside the best choice and the cost, as sums that a report can group."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from dicefootball.envs.model.clock import HALVES
from dicefootball.envs.model.game import Game
from dicefootball.evaluation.grades.mistakes import LEAST_COST
from dicefootball.evaluation.solutions.strategy import by_lead_and_clock
from dicefootball.solver.exact import Strategy
from dicefootball.solver.matrix_games import TIE
from dicefootball.solver.regret import matters, worth
from dicefootball.support.arrays import Floats

OVER_TIME = "at_stake", "played_at_stake", "best_at_stake", "cost_0", "cost_1"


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
    visits: Floats
    wrong_visits: Floats
    # The cost where it plays action 0 too little, and then both chances weighted by that cost.
    cost_0: Floats
    played_0: Floats
    best_0: Floats
    cost_1: Floats  # the same for action 1
    played_1: Floats
    best_1: Floats

    @property
    def cost(self) -> Floats:
        return self.cost_0 + self.cost_1

    @property
    def play(self) -> Play:
        """Ties are left out where possible, so that perfect play looks just like the best."""
        with np.errstate(invalid="ignore"):  # 0 / 0 is the NaN that a Play calls for
            where_it_matters = self.played_at_stake / self.at_stake
            plays = np.where(self.at_stake > 0, where_it_matters, self.played / self.asked)
            return Play(plays, self.best_at_stake / self.at_stake, self.cost, self.visits)

    @property
    def losing(self) -> Play | None:
        """Of one group, over only the states of its costlier error, since opposite ones cancel."""
        if self.cost < LEAST_COST:
            return None
        errors = (
            (self.cost_0, self.played_0, self.best_0),
            (self.cost_1, self.played_1, self.best_1),
        )
        cost, played, best = max(errors)
        return Play(played / cost, best / cost, self.cost, self.visits)


class TimeMap(NamedTuple):
    """Each is [half, lead, rolls left]. The chances are NaN where nothing is at stake."""

    plays: Floats
    best: Floats
    change: Floats  # the cost, which is negative where action 0 is played too little


@dataclass(frozen=True, eq=False)
class Choices:
    by_node: Floats  # [field of Sums, node that asks the agent]
    by_time: Floats  # [field in OVER_TIME, half, lead, rolls left, node]

    @classmethod
    def of(cls, game: Game, best: Strategy, table: Floats, visits: Floats, weights: Floats) -> Self:
        """The cost is at the agent's `visits`. Chances are averaged by the `weights`."""
        by_node, by_time = [], []
        for field, term in zip(Sums._fields, _terms(best, table, visits, weights), strict=True):
            by_node.append(term.sum(axis=0))
            if field in OVER_TIME:
                by_time.append([by_lead_and_clock(game, term, half) for half in HALVES])
        return cls(np.array(by_node), np.array(by_time))

    def added_to(self, total: "Choices | None", weight: float) -> "Choices":
        by_node, by_time = weight * self.by_node, weight * self.by_time
        if total is None:
            return Choices(by_node, by_time)
        return Choices(total.by_node + by_node, total.by_time + by_time)

    def at(self, nodes: list[int]) -> Sums:
        return Sums(*self.by_node[:, nodes].sum(axis=1))

    def over_time(self, nodes: list[int]) -> TimeMap:
        at_stake, played, best, cost_0, cost_1 = self.by_time[..., nodes].sum(axis=-1)
        with np.errstate(invalid="ignore"):
            return TimeMap(played / at_stake, best / at_stake, cost_1 - cost_0)


def _terms(best: Strategy, table: Floats, visits: Floats, weights: Floats) -> Iterator[Floats]:
    """Each state's part in each of the Sums. They come one at a time, since each is large."""
    yield weights
    yield weights * table
    at_stake = weights * matters(best.payoffs)
    yield at_stake
    yield at_stake * table
    yield at_stake * best.table
    yield visits
    lost = worth(best.payoffs, best.table) - worth(best.payoffs, table)
    wrong_visits = visits * (lost > TIE)
    yield wrong_visits
    for too_little in (best.table < table, best.table > table):
        cost = wrong_visits * lost * too_little
        yield cost
        yield cost * table
        yield cost * best.table
