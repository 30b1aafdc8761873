"""Thousands of matches at once, with the caller playing both seats."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from dicefootball.envs.columns import Vectors
from dicefootball.envs.engines import kernels
from dicefootball.envs.engines.jumps import compile_jumps
from dicefootball.envs.engines.match import REWARDS
from dicefootball.envs.engines.threads import MAX_THREADS, share
from dicefootball.envs.errors import InputError, one_of, whole_number
from dicefootball.envs.game import Game
from dicefootball.envs.grid import Ints
from dicefootball.envs.observations import ENCODINGS, observer_of
from dicefootball.envs.tables import Flags

MAX_ENVS = 10_000_000
NO_TABLE = np.empty((0, 0), np.float32)
Seed = int | list[int | None] | None


def _streams(seed: object, count: int) -> NDArray[Any]:
    entropy = None if seed is None else whole_number("seed", seed, 0)
    return np.random.SeedSequence(entropy).generate_state(count, np.uint64)


class Batch:
    """The matches and their moves. When a finished match restarts is up to each adapter."""

    def __init__(
        self,
        game: Game,
        num_envs: int,
        *,
        reward: str = "win",
        observation: str = "vector",
        num_threads: int = 1,
    ) -> None:
        self.game, self.observer = game, observer_of(game)
        self.size = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self.reward = one_of("reward", reward, REWARDS)
        self.encoding = one_of("observation", observation, ENCODINGS)
        self.num_threads = whole_number("num_threads", num_threads, 1, MAX_THREADS)
        self.matches = np.zeros(self.size, kernels.MATCH)
        self.everyone = np.arange(self.size)
        self._started = False

        moves, n_views = game.tables.moves, game.tables.n_views
        column = np.zeros(len(moves.asks), np.int32)
        column[:n_views] = moves.mirror * moves.asks[:n_views, 1]
        self._lookups = kernels.Lookups(
            chosen=moves.chosen,
            restart=moves.restart,
            penalty=moves.penalty,
            **compile_jumps(game, ())._asdict(),
            after=game.clock.after,
            length=game.clock.length,
            in_play=game.clock.in_play,
            their_level=game.grid.level[game.clock.mirror],
            column=column,
        )
        self._views = np.arange(len(moves.asks)) < n_views
        templates = self.observer.templates
        self._templates = templates, templates[game.clock.mirror].take(moves.mirror, axis=1)

    def reset(self, seed: Seed = None, rows: Ints | None = None) -> None:
        """Starts matches. Their dice come from the seed and the row, or from the row's own seed."""
        if not self._started:
            if rows is not None:
                raise ResetNeeded("Reset every env before you reset only some.")
            self.matches["stream"] = _streams(None, self.size)
        rows, streams = self.everyone if rows is None else rows, self.matches["stream"]
        if isinstance(seed, list | tuple | np.ndarray):
            if len(seed) != self.size:
                raise InputError(f"Give one seed, or one for each of the {self.size} envs.")
            for row in rows:
                if seed[row] is not None:
                    (streams[row],) = _streams(seed[row], 1)
        elif seed is not None:
            streams[rows] = _streams(seed, self.size)[rows]
        self._started = True
        self.restart(rows)

    def restart(self, rows: Ints) -> None:
        """Starts new matches, and plays them to their first decision."""
        self.kick_off(rows)
        self.play(rows)
        self.matches["fresh"][rows] = False

    def kick_off(self, rows: Ints) -> None:
        moves, clock = self.game.tables.moves, self.game.clock
        kernels.kick_off(self.matches, rows, moves.deals, moves.restart, clock.first, clock.length)

    def choose(self, actions: ArrayLike) -> None:
        """Takes the actions, [num_envs, 2], that the next `play` will use."""
        both = self._checked(actions, (self.size, 2))
        self._set_actions(both[:, 1].copy())  # only to check them: seat 0's come next
        self.matches["answer"] = both[:, 1]
        self._set_actions(both[:, 0].copy())

    def play(self, rows: Ints) -> None:
        self._play(rows, self._views, NO_TABLE)

    def settle(self) -> tuple[Vectors, Flags]:
        """Seat 0's reward since the last call, and which matches are over."""
        rewards, over = np.empty(self.size, np.float32), np.empty(self.size, np.bool_)
        full_time, by_goals = len(self.game.clock.after), self.reward == "goals"
        kernels.settle(self.matches, full_time, by_goals, rewards, over)
        return rewards, over

    def asked(self) -> Flags:
        return self.game.tables.moves.asks.take(self.matches["node"], axis=0)

    def seen_from(self, seat: int, rows: Ints) -> tuple[Any, Any, Any, Any]:
        """The period, clock, lead and view of these matches, as if `seat` were seat 0."""
        matches = self.matches.take(rows)
        period, clock, lead, node = (matches[f] for f in ("period", "clock", "lead", "node"))
        if seat == 0:
            return period, clock, lead, node
        return self.game.clock.mirror[period], clock, -lead, self.game.tables.moves.mirror[node]

    def vectors(self, seat: int, rows: Ints) -> Vectors:
        templates, sign = self._templates[seat], 1 - 2 * seat
        out = np.empty((len(rows), templates.shape[-1]), np.float32)

        def work(part: slice) -> None:
            kernels.observe(self.matches, rows[part], templates, sign, out[part])

        share(work, len(rows), self.num_threads)
        return out

    def observe(self, seat: int, rows: Ints) -> Any:
        if self.encoding == "index":
            return self.observer.index(*self.seen_from(seat, rows))
        return self.observer.columns.encode(self.encoding, self.vectors(seat, rows))

    def _checked(self, actions: ArrayLike, shape: tuple[int, ...]) -> Ints:
        if not self._started:
            raise ResetNeeded("Call reset() before step().")
        array = np.asarray(actions)
        if array.shape != shape or array.dtype.kind not in "iub":
            raise InputError(
                f"Actions must be integers, 0 or 1, in the shape {shape}, "
                f"not {array.dtype} in the shape {array.shape}."
            )
        return np.ascontiguousarray(array, np.int64)

    def _set_actions(self, actions: Ints) -> None:
        if not kernels.set_actions(self.matches, actions):
            raise InputError(f"An action must be 0 or 1, not {actions[actions >> 1 != 0][0]}.")

    def _play(self, rows: Ints, stops: Flags, table: Vectors) -> None:
        def work(part: slice) -> None:
            kernels.play(self.matches, rows[part], self._lookups, stops, table)

        share(work, len(rows), self.num_threads)
