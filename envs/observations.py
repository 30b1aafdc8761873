"""Turns states into observations in each encoding, and vectors back into states."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from dicefootball.envs.columns import CLOCK_UNIT, LEAD_UNIT, chance_columns, columns_of
from dicefootball.envs.model.clock import Period
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State
from dicefootball.support.arrays import Floats, Ints, Vectors
from dicefootball.support.errors import one_of

ENCODINGS = ("vector", "dict", "index", "masked")


def period_fields(period: Period) -> dict[str, str | int]:
    return {
        "period": period.name,
        "next_kick_off": "none" if period.next_up is None else ("me", "them")[period.next_up],
        "my_kicks": period.kicks[0],
        "their_kicks": period.kicks[1],
    }


class Observer:
    def __init__(self, game: Game) -> None:
        self.game, self.columns = game, columns_of(game)
        periods = np.array([self.columns.vector(period_fields(p)) for p in game.periods])
        nodes = _node_vectors(game.on(None) if game.levels else game)
        self.templates = periods[:, None] + nodes  # [period, node] all but lead and clock
        if game.wild:  # with several levels, each state brings its own
            self.templates[..., self.columns.chances] = _chances(game, game.first_level)
        self._rows = [list(period) for period in self.templates]  # quicker to index one at a time

    def checked(self, encoding: str) -> str:
        if (encoding := one_of("observation", encoding, ENCODINGS)) == "index":
            self.game.check_one_level("The index encoding")
        return encoding

    def templates_by_seat(self) -> list[Vectors]:
        """[seat][period, node] each from its own side."""
        periods, nodes = np.indices(self.templates.shape[:2])
        seats = (State(self.game, periods, 0, 0, nodes).seen_by(seat) for seat in (0, 1))
        return [self.templates[state.period, state.node] for state in seats]

    def one(self, state: State, encoding: str = "vector") -> Any:
        if encoding == "index":
            return state.index
        vector = self._rows[state.period][state.node].copy()
        vector[self.columns.lead] = state.lead / LEAD_UNIT
        vector[self.columns.lead + 1] = state.clock / CLOCK_UNIT
        if state.level is not None:
            vector[self.columns.chances] = _chances(self.game, state.level)
        if encoding == "vector":
            return vector
        return {name: field[()] for name, field in self.columns.encode(encoding, vector).items()}

    def vectors(self, states: State) -> Vectors:
        flat = self.templates.reshape(-1, self.templates.shape[-1])
        vectors: Vectors = flat.take(states.period * self.templates.shape[1] + states.node, axis=0)
        vectors[..., self.columns.lead] = states.lead / LEAD_UNIT
        vectors[..., self.columns.lead + 1] = states.clock / CLOCK_UNIT
        return vectors

    def locate(self, vectors: Vectors) -> State | None:
        """None if any of them is not an observation of this game."""
        game, (keys, order) = self.game, self._sorted_keys
        if vectors.shape[1:] != self.templates.shape[-1:]:
            return None
        wanted = self.columns.key(vectors)
        found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        period, node = np.divmod(order[found], game.tables.n_observed)
        numbers = vectors[:, self.columns.lead : self.columns.lead + 2]
        lead, clock = np.rint(numbers * (LEAD_UNIT, CLOCK_UNIT)).astype(np.int64).T
        known = (keys[found] == wanted) & (clock >= 0) & (clock <= game.clock.length[period])
        if game.wild:
            apart = abs(vectors - self.templates[0, 0])[:, self.columns.chances]
            known &= (apart < 1e-5).all(axis=1)
        if known.all() and (abs(lead) <= game.scoreboards.reach[period, clock]).all():
            return State(game, period, clock, lead, node)
        return None

    @cached_property
    def _sorted_keys(self) -> tuple[Floats, Ints]:
        keys = self.columns.key(self.templates).ravel()
        return np.sort(keys), np.argsort(keys)

    def __reduce__(self) -> tuple[Any, ...]:
        return observer_of, (self.game,)


@lru_cache(maxsize=16)
def _node_vectors(game: Game) -> Vectors:
    return np.array([columns_of(game).vector(shown) for shown in game.tables.shown])


@lru_cache(maxsize=1024)
def _chances(game: Game, level: int | None) -> Vectors:
    weights = np.array([*map(game.weights_at(level).get, game.wild)])
    return chance_columns(weights / weights.sum(axis=1, keepdims=True)).ravel()


@lru_cache(maxsize=16)
def observer_of(game: Game) -> Observer:
    return Observer(game)
