"""One match, played roll by roll in plain Python."""

from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, Protocol

import numpy as np

from dicefootball.envs.clock import standing
from dicefootball.envs.game import Game

REWARDS = ("win", "goals")
COIN = (0.5, 1.0)


class Chance(Protocol):
    def pick(self, cumulative: Sequence[float], /) -> int:
        """An outcome, given the running total of the outcomes' probabilities."""


class RandomChance(Random):
    def pick(self, cumulative: Sequence[float]) -> int:
        return bisect(cumulative, self.random())


class Event(NamedTuple):
    """A roll: the node and face (from 0), and the period, clock and goals that it left."""

    node: int
    face: int
    period: int
    clock: int
    score: tuple[int, int]
    kicks: tuple[int, int]


class _Lists:
    """The tables as lists, which plain Python indexes several times faster than arrays."""

    def __init__(self, game: Game) -> None:
        self.game, moves, clock = game, game.tables.moves, game.clock
        totals = moves.chance.cumsum(axis=1)
        self.cumulative = (totals / np.where(totals[:, -1:], totals[:, -1:], 1)).tolist()
        self.chosen, self.rolled = moves.chosen.tolist(), moves.rolled.tolist()
        self.goal, self.penalty = moves.goal.tolist(), moves.penalty.tolist()
        self.restart, self.mirror = moves.restart.tolist(), moves.mirror.tolist()
        self.asked = [tuple(np.flatnonzero(seats).tolist()) for seats in moves.asks]
        self.length, self.in_play = clock.length.tolist(), clock.in_play.tolist()
        self.after, self.mirror_period = clock.after.tolist(), clock.mirror.tolist()
        self.n_views, self.full_time = game.tables.n_views, len(clock.after)

    def __reduce__(self) -> tuple[Any, ...]:
        return _lists, (self.game,)


@lru_cache(maxsize=16)
def _lists(game: Game) -> _Lists:
    return _Lists(game)


class Match:
    """Always rests at a decision, or at the end. It may be over as soon as it is made."""

    def __init__(self, game: Game, chance: Chance, *, record: bool = False) -> None:
        self.game, self.chance, self._lists = game, chance, _lists(game)
        self.events: list[Event] | None = [] if record else None  # since the last decision
        self.score, self.kicks, self.lead = [0, 0], [0, 0], 0
        self.over = False

        deals = game.tables.moves.deals.tolist()
        self.node: int = deals[chance.pick([(i + 1) / len(deals) for i in range(len(deals))])]
        self._start(*game.clock.first[chance.pick(COIN)].tolist())
        self._roll_on()

    @property
    def asked(self) -> tuple[int, ...]:
        """The seats that must decide now."""
        return self._lists.asked[self.node]

    def earned(self, reward: str) -> int:
        """Seat 0's reward over the match so far."""
        if reward == "goals":
            return self.score[0] - self.score[1]
        return (self.lead > 0) - (self.lead < 0) if self.over else 0

    def seen_from(self, seat: int) -> tuple[int, int, int, int]:
        """The period, clock, lead and view, as if `seat` were seat 0."""
        if seat == 0:
            return self.period, self.clock, self.lead, self.node
        lists = self._lists
        return lists.mirror_period[self.period], self.clock, -self.lead, lists.mirror[self.node]

    def decide(self, first: int, second: int) -> None:
        """Takes each seat's action, ignoring a seat that is not asked, and plays on."""
        if self.events is not None:
            self.events = []
        self.node = self._lists.chosen[self.node][first][second]
        self._roll_on()

    def _start(self, period: int, start: int) -> None:
        self.period = period
        self.clock: int = self._lists.length[period]
        self.node = self._lists.restart[self.node][start]
        self.over = period == self._lists.full_time

    def _roll_on(self) -> None:
        lists, pick = self._lists, self.chance.pick
        while not self.over:
            node = self.node
            if self.clock == 0 and not lists.penalty[node]:
                heads, tails = lists.after[self.period][standing(self.lead)]
                self._start(*(tails if heads != tails and pick(COIN) else heads))
                continue
            if node < lists.n_views:
                return
            face = pick(lists.cumulative[node])
            self.node = lists.rolled[node][face]
            if self.clock:
                self.clock -= 1
            if goal := lists.goal[node][face]:
                self.lead += goal
                (self.score if lists.in_play[self.period] else self.kicks)[goal < 0] += 1
            if self.events is not None:
                goals = (self.score[0], self.score[1]), (self.kicks[0], self.kicks[1])
                self.events.append(Event(node, face, self.period, self.clock, *goals))
