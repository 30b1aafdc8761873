"""Seat 1 of a batch, and the cheapest way to have its answers."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State, their_scoreboards
from dicefootball.envs.observations import observer_of
from dicefootball.envs.policy import Policy, Stationary, ask
from dicefootball.support.arrays import Floats, Ints, Vectors

MAX_TABLE = 20_000_000  # states; past this the opponent is asked as play goes
EXPECTED_QUESTIONS = 256  # for each match in the batch, before any is played
CALL_COST = 100  # of calling a policy, in rows answered


class Opponent(NamedTuple):
    """A policy, or a mix of which each match draws one member."""

    members: Sequence[Policy]
    shares: Sequence[float] = (1.0,)
    # Gives a lone member's table, or None if it must be asked every time.
    tabulate: Callable[[], Floats | None] | None = None
    name: str | None = None  # if a word named it


FindOpponent = Callable[[Any], Opponent]  # from whatever a user may give as `opponent`


class SecondSeat:
    """A stationary policy's `replies` are compiled into the jumps. Any other is asked as play goes,
    until its `table` is cheaper. That switch changes no result.
    """

    def __init__(self, game: Game, opponent: Opponent, num_envs: int) -> None:
        self._game, (self._members, self._shares, self._tabulate, _) = game, opponent
        self._questions, self._drawn = EXPECTED_QUESTIONS * num_envs, np.zeros(num_envs, np.int32)
        self._states = math.prod(game.table_shape) if game.n_levels == 1 else 0
        self.table: Vectors | None = None  # [seat 0's scoreboard, seat 1's node]
        self.replies: Floats | None = None  # [observed node]
        if len(self._members) == 1 and isinstance(self._members[0], Stationary):
            theirs = State(game, 0, 0, 0, np.arange(game.tables.n_observed)).seen_by(1)
            self.replies = ask(self._members[0], observer_of(game).vectors(theirs))
            self._tabulate = None

    def draw(self, rows: Ints, rng: np.random.Generator) -> None:
        if len(self._members) > 1:
            self._drawn[rows] = rng.choice(len(self._members), len(rows), p=self._shares)

    def must_be_asked(self) -> bool:
        """Tabulates it first, if that is due."""
        if self._tabulate and 0 < self._states <= min(self._questions, MAX_TABLE):
            table, self._tabulate = self._tabulate(), None
            if table is not None:
                self.table = table.astype(np.float32)[their_scoreboards(self._game)]
        return self.replies is None and self.table is None

    def answer(self, rows: Ints, observations: Vectors) -> Floats:
        self._questions += len(rows) + CALL_COST
        if len(self._members) == 1:
            return ask(self._members[0], observations)
        answers, drawn = np.empty(len(rows)), self._drawn[rows]
        for number, member in enumerate(self._members):
            if (theirs := drawn == number).any():
                answers[theirs] = ask(member, observations[theirs])
        return answers
