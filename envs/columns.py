"""The named fields of an observation, and their columns in the vector encoding.

They do not depend on the clock or the dice, so one agent can play under any. A wild game has its
rulebook's columns, and then its chances.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicefootball.envs.games import GAMES, rules_of
from dicefootball.envs.games.rulebook import FACES, Rules
from dicefootball.envs.model.clock import (
    EXTRA_HALVES,
    FULL_TIME,
    HALF_LENGTH,
    HALVES,
    KICKS,
    MAX_HALF_LENGTH,
    SHOOT_OUT,
)
from dicefootball.envs.model.game import Game
from dicefootball.support.arrays import Floats
from dicefootball.support.arrays import Vectors as Vectors  # agents import it from here

SIDES = ("none", "me", "them")


class Number(NamedTuple):
    low: int
    high: int
    unit: int  # the vector holds the number divided by this


# Lead and clock come last but for any chances. The engines look up the columns before them.
NUMBERS = {
    "my_kicks": Number(0, KICKS + 1, KICKS),
    "their_kicks": Number(0, KICKS + 1, KICKS),
    "lead": Number(-2 * MAX_HALF_LENGTH, 2 * MAX_HALF_LENGTH, 4),
    "clock": Number(0, MAX_HALF_LENGTH, HALF_LENGTH),
}
LEAD_UNIT, CLOCK_UNIT = NUMBERS["lead"].unit, NUMBERS["clock"].unit


class Columns:
    """A labelled field has a 0-or-1 column `field=label` for each label but "none"."""

    def __init__(self, rules: Rules, wild: tuple[str, ...]) -> None:
        self.wild = wild
        extra_time = EXTRA_HALVES if rules.extra_time else ()
        self.labels: dict[str, tuple[str, ...]] = {
            "position": ("none", *rules.pitch.positions),
            "possession": SIDES,
            "decision": ("none", *rules.decisions),
            "last_die": ("none", *rules.last_dice),
            "last_face": ("none", *"123456"),
            f"my_{rules.holding}": rules.holding_labels,
            f"their_{rules.holding}": rules.holding_labels,
            "period": (*HALVES, *extra_time, SHOOT_OUT, FULL_TIME),
            "next_kick_off": SIDES,
        }
        flags = [f"{f}={x}" for f, labels in self.labels.items() for x in labels if x != "none"]
        chances = [f"chance={die} {face}" for die in wild for face in FACES]
        self.index = {name: i for i, name in enumerate([*flags, *NUMBERS, *chances])}
        self.lead, self.chances = self.index["lead"], slice(self.index["clock"] + 1, None)
        spans = (
            [Number(0, 1, 1)] * len(flags) + [*NUMBERS.values()] + [Number(-1, 5, 1)] * len(chances)
        )
        self.low, self.high, self.unit = np.array(spans, np.float32).T

        # A vector times this matrix gives each labelled field's label number.
        self._label_numbers = np.zeros((len(self.index), len(self.labels)), np.float32)
        for f, (name, labels) in enumerate(self.labels.items()):
            for number, label in enumerate(labels):
                if label != "none":
                    self._label_numbers[self.index[f"{name}={label}"], f] = number

        # Those numbers and the kicks are the digits of a key, however many columns there are.
        kicks = slice(self.lead - 2, self.lead)
        bases = [*map(len, self.labels.values()), *self.high[kicks] + 1]
        self._digits = np.hstack([self._label_numbers, np.diag(self.unit)[:, kicks]])
        self._places = np.cumprod([1, *bases[:-1]], dtype=np.float64)

    def key(self, vectors: Vectors) -> Floats:
        """A whole number for all that each vector shows, but for lead, clock and chances."""
        return np.asarray(np.rint(vectors @ self._digits) @ self._places)

    def vector(self, fields: Mapping[str, str | int]) -> Vectors:
        """The vector with these fields set, and zero elsewhere."""
        vector = np.zeros(len(self.index), np.float32)
        for name, value in fields.items():
            if name in NUMBERS:
                vector[self.index[name]] = value
            elif value != "none":
                vector[self.index[f"{name}={value}"]] = 1
        vector /= self.unit
        return vector

    def encode(self, encoding: str, vectors: Vectors) -> Any:
        """Vectors, with any leading axes, in any encoding but the index."""
        if encoding == "masked":
            mask = np.ones((*vectors.shape[:-1], 2), np.int8)
            return {"action_mask": mask, "observation": vectors}
        return vectors if encoding == "vector" else self.fields(vectors)

    def fields(self, vectors: Vectors) -> dict[str, NDArray[Any]]:
        """Vectors, with any leading axes, in the dict encoding."""
        labelled = (vectors @ self._label_numbers).astype(np.int64)
        fields: dict[str, NDArray[Any]] = {f: labelled[..., i] for i, f in enumerate(self.labels)}
        for name, number in NUMBERS.items():
            fields[name] = np.rint(vectors[..., self.index[name], None] * number.unit)
        if self.wild:
            fields["chances"] = chances_in(vectors[..., self.chances])
        return dict(sorted(fields.items()))  # as Gymnasium orders a Dict space


def columns_of(game: Game | str) -> Columns:
    if isinstance(game, str):
        return _columns(rules_of(GAMES[game].rulebook), GAMES[game].wild)
    return _columns(game.rules, game.wild)


def without_chances(game: Game) -> Game:
    """The same game, but its observations do not show the weights."""
    return replace(game, wild=())


def chances_in(columns: Vectors) -> Vectors:
    """[..., die, face] from an observation's last columns."""
    return ((columns + 1) / 6).clip(0, 1).reshape(*columns.shape[:-1], columns.shape[-1] // 6, 6)


_columns = cache(Columns)
