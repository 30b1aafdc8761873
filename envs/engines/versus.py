"""A batch in which a policy plays seat 1, so that the caller sees only its own decisions."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dicefootball.envs.columns import Vectors
from dicefootball.envs.engines import kernels
from dicefootball.envs.engines.batch import NO_TABLE, Batch
from dicefootball.envs.engines.jumps import compile_jumps
from dicefootball.envs.engines.threads import share
from dicefootball.envs.game import Game
from dicefootball.envs.grid import Ints
from dicefootball.envs.policy import Floats, Opponent, Steady, ask
from dicefootball.envs.tables import Flags

MAX_TABLE = 20_000_000  # states; past this the opponent is asked as play goes
EXPECTED_QUESTIONS = 256  # for each match in the batch, before any is played
CALL_COST = 100  # of calling a policy, in rows answered


class Versus(Batch):
    """A steady opponent's decisions are compiled into the jumps. Any other is asked as play goes,
    until asking about every state at once is cheaper. That switch changes no result.
    """

    def __init__(self, game: Game, num_envs: int, opponent: Opponent, **options: Any) -> None:
        super().__init__(game, num_envs, **options)
        mine, self._theirs = game.tables.moves.asks.T.copy()
        self._theirs_alone, self._simultaneous = self._theirs & ~mine, (self._theirs & mine).any()
        self._mine = self._views & ~self._theirs_alone
        self.set_opponent(opponent)

    def set_opponent(self, opponent: Opponent) -> None:
        self._opponent, self._table, self._tabulated = opponent, NO_TABLE, False
        self._questions = EXPECTED_QUESTIONS * self.size
        self._replies, chosen = np.zeros(0), self.game.tables.moves.chosen.copy()
        if isinstance(opponent.policy, Steady):
            self._replies = ask(opponent.policy, self._templates[1][0])
            for node in np.flatnonzero(self._theirs_alone):
                chosen[node] = node  # left for the jump to decide
        jumps = compile_jumps(self.game, tuple(self._replies))
        self._lookups = self._lookups._replace(chosen=chosen, spans=jumps.spans, slots=jumps.slots)

    def choose(self, actions: ArrayLike) -> None:
        """Takes seat 0's actions, [num_envs], that the next `play` will use."""
        self._set_actions(self._checked(actions, (self.size,)))
        if len(self._replies) and self._simultaneous:
            self.matches["answer"] = self._replies.take(self.matches["node"])

    def step(self) -> tuple[Any, Vectors, Flags]:
        """Plays, settles and observes every match."""
        if self.encoding != "vector" or not self._is_compiled():
            self.play(self.everyone)
            return self.observe(0, self.everyone), *self.settle()
        # All three in one piece of work, so that threads wait for each other only once.
        templates, full_time = self._templates[0], len(self.game.clock.after)
        seen = np.empty((self.size, templates.shape[-1]), np.float32)
        rewards, over = np.empty(self.size, np.float32), np.empty(self.size, np.bool_)

        def work(part: slice) -> None:
            rows, by_goals = self.everyone[part], self.reward == "goals"
            kernels.play(self.matches, rows, self._lookups, self._mine, self._table)
            kernels.settle(self.matches[part], full_time, by_goals, rewards[part], over[part])
            kernels.observe(self.matches, rows, templates, 1, seen[part])

        share(work, self.size, self.num_threads)
        return seen, rewards, over

    def play(self, rows: Ints) -> None:
        if self._is_compiled():
            self._play(rows, self._mine, self._table)
            return
        nodes = self.matches["node"]
        while len(rows):
            asked = rows[self._theirs[nodes[rows]]]
            if len(asked):
                self.matches["answer"][asked] = self._answer(asked)
            self._play(rows, self._views, NO_TABLE)
            rows = rows[self._theirs_alone[nodes[rows]]]

    def _is_compiled(self) -> bool:
        """Whether the kernels can play the opponent without asking it. Tabulates it when due."""
        if not (len(self._replies) or self._tabulated) and self._worth_tabulating():
            table, self._tabulated = self._opponent.tabulate(), True
            self._table = NO_TABLE if table is None else table.astype(np.float32)
        return bool(len(self._replies) or len(self._table))

    def _worth_tabulating(self) -> bool:
        return 0 < math.prod(self.game.table_shape) <= min(self._questions, MAX_TABLE)

    def _answer(self, rows: Ints) -> Floats:
        self._questions += len(rows) + CALL_COST
        return ask(self._opponent.policy, self.vectors(1, rows))
