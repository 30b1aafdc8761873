"""Turns states into observations in each encoding, and vectors back into states."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from dicefootball.envs.clock import Period
from dicefootball.envs.columns import CLOCK_UNIT, LEAD_UNIT, NUMBERS, Vectors, columns_of
from dicefootball.envs.errors import InputError
from dicefootball.envs.game import Game
from dicefootball.envs.grid import Ints

ENCODINGS = ("vector", "dict", "index", "masked")


def period_fields(period: Period) -> dict[str, str | int]:
    return {
        "period": period.name,
        "next_kick_off": "none" if period.next_up is None else ("me", "them")[period.next_up],
        "my_kicks": period.kicks[0],
        "their_kicks": period.kicks[1],
    }


class Observer:
    """Observes one game from seat 0. Seat 1 sees the mirrored state."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.columns = columns_of(game.dice.rulebook)
        periods = np.array([self.columns.vector(period_fields(p)) for p in game.periods])
        views = np.array([self.columns.vector(view) for view in game.tables.shown])
        self.templates = periods[:, None] + views  # [period, view] all but lead and clock

    def space(self, encoding: str) -> spaces.Space[Any]:
        columns = self.columns
        if encoding == "vector":
            return spaces.Box(columns.low / columns.unit, columns.high / columns.unit)
        if encoding == "masked":
            return spaces.Dict(
                action_mask=spaces.Box(0, 1, (2,), np.int8), observation=self.space("vector")
            )
        if encoding == "index":
            return spaces.Discrete(self.game.grid.size * self.game.tables.n_views)
        fields: dict[str, spaces.Space[Any]] = {
            name: spaces.Discrete(len(labels)) for name, labels in columns.labels.items()
        }
        fields |= {name: spaces.Box(low, high, (1,)) for name, (low, high, _) in NUMBERS.items()}
        return spaces.Dict(dict(sorted(fields.items())))

    def one(self, encoding: str, period: int, clock: int, lead: int, view: int) -> Any:
        if encoding == "index":
            return self.index(period, clock, lead, view)
        vector = self.templates[period, view].copy()
        vector[-2] = lead / LEAD_UNIT
        vector[-1] = clock / CLOCK_UNIT
        if encoding == "vector":
            return vector
        return {name: field[()] for name, field in self.columns.encode(encoding, vector).items()}

    def index(self, period: Any, clock: Any, lead: Any, view: Any) -> Any:
        return (self.game.grid.level[period, clock] + lead) * self.game.tables.n_views + view

    def vectors(self, cells: Ints, views: Ints) -> Vectors:
        period, clock, lead = (contents[cells] for contents in self.game.cells)
        flat = self.templates.reshape(-1, self.templates.shape[-1])
        vectors: Vectors = flat.take(period * self.game.tables.n_views + views, axis=0)
        vectors[..., -2] = lead / LEAD_UNIT
        vectors[..., -1] = clock / CLOCK_UNIT
        return vectors

    def locate(self, vectors: Vectors) -> tuple[Ints, Ints]:
        """The cell and the view of each vector."""
        game, (keys, order) = self.game, self._sorted_keys
        if vectors.shape[1:] == self.templates.shape[-1:]:
            wanted = self._keys(vectors)
            found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            period, view = np.divmod(order[found], game.tables.n_views)
            lead = np.rint(vectors[:, -2] * LEAD_UNIT).astype(np.int64)
            clock = np.rint(vectors[:, -1] * CLOCK_UNIT).astype(np.int64)
            known = (keys[found] == wanted) & (clock >= 0) & (clock <= game.clock.length[period])
            if known.all() and (abs(lead) <= game.grid.reach[period, clock]).all():
                return game.grid.level[period, clock] + lead, view
        raise InputError(f"This policy is a table for {game}, and cannot play under other options.")

    def _keys(self, vectors: Vectors) -> NDArray[np.float64]:
        """Reads the template's columns as the digits of one number."""
        places = np.cumprod([1, *(self.columns.high[:-3] + 1)], dtype=np.float64)
        keys: NDArray[np.float64] = np.rint(vectors[..., :-2] * self.columns.unit[:-2]) @ places
        return keys

    @cached_property
    def _sorted_keys(self) -> tuple[NDArray[np.float64], Ints]:
        keys = self._keys(self.templates).ravel()
        return np.sort(keys), np.argsort(keys)

    def __reduce__(self) -> tuple[Any, ...]:
        return observer_of, (self.game,)


@lru_cache(maxsize=16)
def observer_of(game: Game) -> Observer:
    return Observer(game)
