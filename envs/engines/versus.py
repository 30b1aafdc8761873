"""A batch in which a policy plays seat 1, so that the caller sees only its own decisions."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dicefootball.envs.engines.batch import NO_TABLE, Batch
from dicefootball.envs.engines.jumps import compile_jumps
from dicefootball.envs.game import Game
from dicefootball.envs.grid import Ints
from dicefootball.envs.policy import Floats, Policy, Steady, ask, checked_opponent, tabulate

MAX_TABLE = 20_000_000  # states; past this the opponent is asked as play goes
EXPECTED_QUESTIONS = 256  # for each match in the batch, before any is played
CALL_COST = 100  # of calling a policy, in rows answered


class Versus(Batch):
    """A steady opponent's decisions are compiled into the jumps. Any other is asked as play goes,
    until asking about every state at once is cheaper. That switch changes no result.
    """

    def __init__(self, game: Game, num_envs: int, opponent: Policy, **options: Any) -> None:
        super().__init__(game, num_envs, **options)
        mine, self._theirs = game.tables.moves.asks.T.copy()
        self._theirs_alone, self._simultaneous = self._theirs & ~mine, (self._theirs & mine).any()
        self._mine = self._views & ~self._theirs_alone
        self.set_opponent(opponent)

    def set_opponent(self, opponent: Policy) -> None:
        self._opponent, self._table = checked_opponent(opponent), NO_TABLE
        self._questions = EXPECTED_QUESTIONS * self.size
        self._replies, chosen = np.zeros(0), self.game.tables.moves.chosen.copy()
        if isinstance(opponent, Steady):
            self._replies = ask(opponent, self._templates[1][0])
            for node in np.flatnonzero(self._theirs_alone):
                chosen[node] = node  # left for the jump to decide
        jumps = compile_jumps(self.game, tuple(self._replies))
        self._lookups = self._lookups._replace(chosen=chosen, spans=jumps.spans, slots=jumps.slots)

    def choose(self, actions: ArrayLike) -> None:
        """Takes seat 0's actions, [num_envs], that the next `play` will use."""
        self._set_actions(self._checked(actions, (self.size,)))
        if len(self._replies) and self._simultaneous:
            self.matches["answer"] = self._replies.take(self.matches["node"])

    def play(self, rows: Ints) -> None:
        steady = len(self._replies) > 0
        if not steady and not len(self._table) and self._worth_tabulating():
            self._table = tabulate(self.game, self._opponent).astype(np.float32)
        if steady or len(self._table):
            self._play(rows, self._mine, self._table)
            return
        nodes = self.matches["node"]
        while len(rows):
            asked = rows[self._theirs[nodes[rows]]]
            if len(asked):
                self.matches["answer"][asked] = self._answer(asked)
            self._play(rows, self._views, NO_TABLE)
            rows = rows[self._theirs_alone[nodes[rows]]]

    def _worth_tabulating(self) -> bool:
        return 0 < math.prod(self.game.table_shape) <= min(self._questions, MAX_TABLE)

    def _answer(self, rows: Ints) -> Floats:
        self._questions += len(rows) + CALL_COST
        return ask(self._opponent, self.vectors(1, rows))
