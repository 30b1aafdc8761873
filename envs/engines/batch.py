"""Thousands of matches at once."""

from functools import partial
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike

from dicefootball.envs.engines import kernels
from dicefootball.envs.engines.lookups import lookups
from dicefootball.envs.engines.match import REWARDS
from dicefootball.envs.engines.match_row import MATCH
from dicefootball.envs.engines.opponent import Opponent, SecondSeat
from dicefootball.envs.engines.threads import MAX_THREADS, share
from dicefootball.envs.engines.wild import draw_levels, show_chances, wild_dice
from dicefootball.envs.model.clock import ROLL
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State
from dicefootball.envs.observations import observer_of
from dicefootball.support.arrays import Flags, Ints, Vectors
from dicefootball.support.errors import InputError, one_of, whole_number

MAX_ENVS = 10_000_000
ASKED = 2
Seed = int | list[int | None] | None


class Batch:
    """With an opponent the caller sees only seat 0's decisions, and without one plays both seats.

    When a finished match restarts is up to the caller.
    """

    def __init__(
        self,
        game: Game,
        num_envs: int,
        opponent: Opponent | None = None,
        *,
        reward: str = "win",
        observation: str = "vector",
        num_threads: int = 1,
    ) -> None:
        self.game, self.observer = game, observer_of(game)
        self.size = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self.reward = one_of("reward", reward, REWARDS)
        self.encoding = self.observer.checked(observation)
        self.num_threads = whole_number("num_threads", num_threads, 1, MAX_THREADS)
        self.matches, self.everyone = np.zeros(self.size, MATCH), np.arange(self.size)
        self._rng: np.random.Generator | None = None  # draws the members of a mix

        self._rests = game.tables.moves.due[1] != ROLL
        mine, self._theirs = game.tables.moves.asks.T.copy()
        self._theirs_alone, self._simultaneous = self._theirs & ~mine, (self._theirs & mine).any()
        self._my_rests = self._rests & ~self._theirs_alone
        templates = np.array(self.observer.templates_by_seat())
        self._templates = templates[..., : self.observer.columns.lead].copy()
        # [node] who looks at it: seat 0, seat 1, or one that is asked.
        self._viewers = np.array([0 * mine, 0 * mine + 1, self._theirs_alone], np.uint8)
        self._wild = wild_dice(game, game.levels, self.size) if game.levels else None
        self.set_opponent(opponent)

    def set_opponent(self, opponent: Opponent | None) -> None:
        self.opponent = opponent
        self._seat = seat = opponent and SecondSeat(self.game, opponent, self.size)
        if seat and self._rng:
            seat.draw(self.everyone, self._rng)  # for the matches under way
        replies = None if seat is None or seat.replies is None else tuple(seat.replies)
        self._lookups = lookups(self.game, replies, has_opponent=seat is not None)
        self._replies = None  # [node] where no jump holds them
        if replies and self._wild:
            self._replies = np.pad(replies, (0, len(self._rests) - len(replies))).astype(np.float32)

    def reset(self, seed: Seed = None, rows: Ints | None = None) -> None:
        """Starts matches. Their dice come from the seed and the row, or from the row's own seed."""
        if rows is not None and self._rng is None:
            raise ResetNeeded("Reset every env before you reset only some.")
        rows = self.everyone if rows is None else rows
        if isinstance(seed, list | tuple | np.ndarray):
            self._seed_each([*seed], rows)
        elif self._rng is None or seed is not None:
            self._seed_all(seed, rows)
        self.restart(rows)

    def restart(self, rows: Ints) -> None:
        """Starts new matches, and plays them to their first decision."""
        self._kick_off(rows)
        self._play(rows)
        self.matches["fresh"][rows] = False

    def write_off(self, rows: Ints) -> None:
        """These matches' goals so far will earn no reward."""
        self.matches["paid"][rows] = self.matches["lead"][rows] * self.matches["in_play"][rows]

    def step(
        self, actions: ArrayLike, rows: Ints | None = None, restarting: Ints | None = None
    ) -> tuple[Vectors, Flags]:
        """Plays these rows, or all, and gives seat 0's rewards and which matches are over.

        Actions are [num_envs], or without an opponent [num_envs, 2]. Rows that are `restarting`
        ignore theirs, and begin a new match.
        """
        self._choose(actions)
        if restarting is not None:
            self._kick_off(restarting)
        self._play(self.everyone if rows is None else rows)
        rewards, over = np.empty(self.size, np.float32), np.empty(self.size, np.bool_)
        kernels.settle(
            self.matches, len(self.game.clock.after), self.reward == "goals", rewards, over
        )
        return rewards, over

    def step_first(self, first: int, second: int) -> State:
        """Plays only the first match, with no checks and no rewards, and so far more quickly."""
        match = self.matches[0]
        match["action"], match["answer"] = first, second
        first_row, tables = self.everyone[:1], self._lookups
        kernels.play(self.matches, tables, self._rests, None, self._replies, self._wild, first_row)
        return self.first_state()

    def first_state(self) -> State:
        _, period, clock, node, _, _, _, lead, _, _, level = self.matches.item(0)
        return State(self.game, period, clock, lead, node, level if self._wild else None)

    def asked(self) -> Flags:
        return self.game.tables.moves.asks.take(self.matches["node"], axis=0)

    def states(self, rows: Any) -> State:
        matches = self.matches.take(rows)
        period, clock, lead, node = (matches[x] for x in ("period", "clock", "lead", "node"))
        return State(self.game, period, clock, lead, node, matches["level"] if self._wild else None)

    def vectors(self, seat: int, rows: Ints) -> Vectors:
        """`seat` may also be ASKED, which is seat 0 unless only seat 1 is asked."""
        out = np.empty((len(rows), len(self.observer.columns.index)), np.float32)
        observe = partial(kernels.observe, self.matches, self._templates, self._viewers[seat])
        share(self.num_threads, observe, rows, out)
        if self._wild:
            share(self.num_threads, partial(show_chances, self._wild), rows, out)
        elif self.game.wild:
            chances = self.observer.columns.chances
            out[:, chances] = self.observer.templates[0, 0, chances]
        return out

    def observe(self, seat: int = 0, rows: Ints | None = None) -> Any:
        rows = self.everyone if rows is None else rows
        if self.encoding == "index":
            return self.states(rows).seen_by(seat).index
        return self.observer.columns.encode(self.encoding, self.vectors(seat, rows))

    def _seed_all(self, seed: int | None, rows: Ints) -> None:
        entropy = _entropy(seed)
        self.matches["stream"][rows] = entropy.generate_state(self.size, np.uint64)[rows]
        self._rng = np.random.default_rng(entropy.spawn(1)[0])

    def _seed_each(self, seeds: list[int | None], rows: Ints) -> None:
        if len(seeds) != self.size:
            raise InputError(f"Give one seed, or one for each of the {self.size} envs.")
        if self._rng is None:
            self._seed_all(None, rows)
        if None not in seeds:
            self._rng = np.random.default_rng([_entropy(s).generate_state(1)[0] for s in seeds])
        for row in rows:
            if seeds[row] is not None:
                (self.matches["stream"][row],) = _entropy(seeds[row]).generate_state(1, np.uint64)

    def _choose(self, actions: ArrayLike) -> None:
        if self._rng is None:
            raise ResetNeeded("Call reset() before step().")
        array, shape = np.asarray(actions), (self.size,) if self._seat else (self.size, 2)
        if array.shape != shape or array.dtype.kind not in "iub":
            raise InputError(
                f"Actions must be integers, 0 or 1, in the shape {shape}, "
                f"not {array.dtype} in the shape {array.shape}."
            )
        for column in [array] if self._seat else array.T[::-1]:  # seat 0's come last, and stay
            if not kernels.set_actions(self.matches, np.ascontiguousarray(column, np.int64)):
                raise InputError(f"An action must be 0 or 1, not {column[column >> 1 != 0][0]}.")
        if self._seat is None:
            self.matches["answer"] = array[:, 1]
        elif self._simultaneous and self._seat.replies is not None:
            self.matches["answer"] = self._seat.replies.take(self.matches["node"])

    def _kick_off(self, rows: Ints) -> None:
        moves, clock = self.game.tables.moves, self.game.clock
        if self._wild:
            draw_levels(self.matches, rows, self._wild)
        kernels.kick_off(self.matches, rows, moves.deals, moves.restart, clock.first, clock.length)
        if self._seat and self._rng:
            self._seat.draw(rows, self._rng)

    def _play(self, rows: Ints) -> None:
        if self._seat is None:
            self._play_to(self._rests, rows)
        elif not self._seat.must_be_asked():
            self._play_to(self._my_rests, rows, self._seat.table)
        else:
            nodes = self.matches["node"]
            while len(rows):
                if len(asked := rows[self._theirs[nodes[rows]]]):
                    self.matches["answer"][asked] = self._seat.answer(asked, self.vectors(1, asked))
                self._play_to(self._rests, rows)
                rows = rows[self._theirs_alone[nodes[rows]]]

    def _play_to(self, stops: Flags, rows: Ints, table: Vectors | None = None) -> None:
        arguments = self.matches, self._lookups, stops, table, self._replies, self._wild
        share(self.num_threads, partial(kernels.play, *arguments), rows)


def _entropy(seed: object) -> np.random.SeedSequence:
    return np.random.SeedSequence(None if seed is None else whole_number("seed", seed, 0))
