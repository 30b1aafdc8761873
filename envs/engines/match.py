"""One match, played roll by roll in plain Python."""

from bisect import bisect
from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from dicefootball.envs.model.clock import OVER, ROLL, WHISTLE, lead_index
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State

REWARDS = ("win", "goals")
COIN = (0.5, 1.0)


class Chance(Protocol):
    def pick(self, cumulative: Sequence[float], /) -> int:
        """An outcome, given the running total of the outcomes' probabilities."""


class RandomChance(Random):
    def pick(self, cumulative: Sequence[float]) -> int:
        return bisect(cumulative, self.random())


class Event(NamedTuple):
    """A roll: its node and face (from 0), and the state and goals that it left."""

    node: int
    face: int
    state: State
    score: tuple[int, ...]
    kicks: tuple[int, ...]


class _Lists:
    """The tables as lists, which plain Python indexes several times faster than arrays."""

    def __init__(self, game: Game) -> None:
        self.game, moves, clock = game, game.tables.moves, game.clock
        self.die = moves.die.tolist()
        self.due, self.chosen = moves.due.tolist(), moves.chosen.tolist()
        self.faces = np.stack([moves.rolled, moves.goal], axis=-1).tolist()
        self.restart, self.after = moves.restart.tolist(), clock.after.tolist()
        self.length, self.in_play = clock.length.tolist(), clock.in_play.tolist()
        self.asked = [tuple(np.flatnonzero(seats).tolist()) for seats in moves.asks]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _lists, (self.game,)


@lru_cache(maxsize=16)
def _lists(game: Game) -> _Lists:
    return _Lists(game)


class ManualMatch:
    """A match that is told the result of each roll, decision and toss, as it comes due."""

    def __init__(self, game: Game, deal: int, toss: int, *, record: bool = False) -> None:
        self.game, self._lists = game, _lists(game.base)
        self.events: list[Event] | None = [] if record else None
        self.score, self.kicks, self.lead = [0, 0], [0, 0], 0
        self.node, self.clock = int(game.tables.moves.deals[deal]), 0
        self._start(*game.clock.first[toss].tolist())

    @property
    def due(self) -> int:
        return self._lists.due[self.clock > 0][self.node]  # type: ignore[no-any-return]

    @property
    def asked(self) -> tuple[int, ...]:
        return self._lists.asked[self.node]

    def seen_by(self, seat: int) -> State:
        state = State(self.game, self.period, self.clock, self.lead, self.node)
        return state.seen_by(seat) if seat else state

    def earned(self, reward: str) -> int:
        """Seat 0's reward over the match so far."""
        if reward == "goals":
            return self.score[0] - self.score[1]
        return (self.lead > 0) - (self.lead < 0) if self.over else 0

    def choose(self, first: int, second: int) -> None:
        """Takes each seat's action. That of a seat which is not asked is ignored."""
        self.node = self._lists.chosen[self.node][first][second]

    def roll(self, face: int) -> None:
        self._roll(lambda _: face, once=True)

    def needs_toss(self) -> bool:
        """Whether what follows the whistle depends on one."""
        heads, tails = self._lists.after[self.period][lead_index(self.lead)]
        return bool(heads != tails)

    def whistle(self, toss: int) -> None:
        self._start(*self._lists.after[self.period][lead_index(self.lead)][toss])

    def _roll(self, pick: Callable[[Sequence[float]], int], once: bool = False) -> None:
        """For as long as rolls are due, in one loop, since a call for each is slow."""
        lists, node, cumulative = self._lists, self.node, self.game.cumulative_chances
        due, die, faces, events = lists.due[self.clock > 0], lists.die, lists.faces, self.events
        while due[node] == ROLL:
            face = pick(cumulative[die[node]])
            self.node, goal = faces[node][face]
            if self.clock > 1:
                self.clock -= 1
            else:
                self.clock, due = 0, lists.due[0]
            if goal:
                self.lead += goal
                goals = self.score if lists.in_play[self.period] else self.kicks
                goals[goal < 0] += 1
            if events is not None:
                events.append(Event(node, face, self.seen_by(0), (*self.score,), (*self.kicks,)))
            if once:
                return
            node = self.node

    def _start(self, period: int, start: int) -> None:
        self.period = period
        self.clock = self._lists.length[period]
        self.node = self._lists.restart[self.node][start]
        self.over = self.due == OVER


class Match(ManualMatch):
    """Rolls its own dice, and so always rests at a decision or at the end, even when just made."""

    def __init__(
        self, game: Game, chance: Chance, start: State | None = None, *, record: bool = False
    ) -> None:
        """A `start` takes the place of the kick-off. Its score is the lowest with that lead."""
        self.chance, deals = chance, len(game.tables.moves.deals)
        deal = chance.pick([(i + 1) / deals for i in range(deals)])
        super().__init__(game, deal, chance.pick(COIN), record=record)
        if start is not None:
            self.period, self.clock, self.node = start.period, start.clock, start.node
            self.lead = start.lead
            goals = self.score if self._lists.in_play[self.period] else self.kicks
            goals[self.lead < 0] = abs(self.lead)
        self._play_on()

    def with_dice(self, chance: Chance) -> Self:
        """A copy, which rolls these from here on."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), chance=chance, score=[*self.score], kicks=[*self.kicks])
        return twin

    def decide(self, first: int, second: int) -> None:
        """Plays on to the next decision. `events` then holds the rolls since this one."""
        if self.events is not None:
            self.events = []
        self.choose(first, second)
        self._play_on()

    def _play_on(self) -> None:
        pick, due = self.chance.pick, self._lists.due
        self._roll(pick)
        while due[self.clock > 0][self.node] == WHISTLE:
            self.whistle(pick(COIN) if self.needs_toss() else 0)
            self._roll(pick)
