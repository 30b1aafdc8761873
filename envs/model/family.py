"""A family is the games that a name and its options stand for. Each match plays one of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from dicefootball.envs.model.game import Game
from dicefootball.envs.model.levels import levels_in_words, weights_of
from dicefootball.support.errors import InputError

MAX_SOLVED = 256  # games, for whatever needs a solution of each


@dataclass(frozen=True)
class Family:
    """A wild game on a range of levels, or else one game alone.

    Its games differ only in their weights, so `first` speaks for all about tables and columns.
    The others are made when they are asked for.
    """

    first: Game
    size: int = 1

    @classmethod
    def on(cls, game: Game, levels: range) -> Self:
        return cls(at_level(game, levels.start), len(levels))

    @property
    def levels(self) -> range | None:
        start = self.first.level
        return None if start is None else range(start, start + self.size)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, place: int) -> Game:
        return at_level(self.first, self.levels[place]) if self.levels else self.first

    def __iter__(self) -> Iterator[Game]:
        return (self[place] for place in range(self.size))

    def draw(self, rng: np.random.Generator) -> Game:
        return self[int(rng.integers(self.size))]

    def head(self, count: int) -> "Family":
        """Its first games, up to so many."""
        return Family(self.first, min(self.size, count))

    def only(self, needed_by: str) -> Game:
        if self.size > 1:
            raise InputError(
                f"{needed_by} takes one level, not {self}. Give level=N, or --level N."
            )
        return self.first

    def check_few(self) -> None:
        if self.size > MAX_SOLVED:
            raise InputError(
                f"This needs a solution for each level, and takes up to {MAX_SOLVED}, not the "
                f"{self.size:,} of {self}. Give num_levels, or use match --sample N."
            )

    @property
    def options(self) -> dict[str, Any]:
        """As JSON. `load_family` takes them back."""
        return self.first.options | ({"num_levels": self.size} if self.levels else {})

    def __str__(self) -> str:
        return self.first.in_words(levels_in_words(self.levels)) if self.levels else str(self.first)


def at_level(game: Game, level: int) -> Game:
    """A wild game, with that level's weights."""
    return _at_level(game.base, int(level))


@lru_cache(maxsize=1024)
def _at_level(base: Game, level: int) -> Game:
    return base.reweighted(weights_of(level, base.wild), level)
