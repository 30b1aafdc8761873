"""A game is a rulebook, dice and a clock. What is compiled from them hangs off it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import Any, Self

import numpy as np

from dicefootball.envs.games import GAMES, rules_of
from dicefootball.envs.games.dice import Dice, load_dice
from dicefootball.envs.games.rulebook import Rules
from dicefootball.envs.model.clock import HALF_LENGTH, Clock, Period, compile_clock, list_periods
from dicefootball.envs.model.graph import decisions_of
from dicefootball.envs.model.levels import MAX_SOLVED, levels_in_words, weights_of
from dicefootball.envs.model.scoreboards import Scoreboards
from dicefootball.envs.model.tables import Tables, check_shoot_out, compile_tables
from dicefootball.support.arrays import Floats
from dicefootball.support.errors import InputError


@dataclass(frozen=True)
class Game:
    name: str = field(compare=False)  # it only picks the default dice
    rules: Rules
    dice: Dice
    half_length: int = HALF_LENGTH
    tiebreak: bool = False
    wild: tuple[str, ...] = ()  # the dice whose weights are observed
    levels: range | None = None  # of which each match draws one, which weights those dice

    def __post_init__(self) -> None:
        if self.tiebreak:
            check_shoot_out(self.tables.moves, self.chances_at(None))

    @cached_property
    def tables(self) -> Tables:
        return compile_tables(self.rules, self.dice)

    @cached_property
    def chances(self) -> Floats:
        """[die, face] in every match."""
        self.check_one_level("This")
        return self.chances_at(self.first_level)

    def weights_at(self, level: int | None) -> Mapping[str, Sequence[float]]:
        return {**self.dice.all_weights, **({} if level is None else weights_of(level, self.wild))}

    def chances_at(self, level: int | None) -> Floats:
        return np.array([np.divide(die, sum(die)) for die in self.weights_at(level).values()])

    @property
    def first_level(self) -> int | None:
        return self.levels[0] if self.levels else None

    @property
    def n_levels(self) -> int:
        """A game with the same dice in every match counts as one."""
        return len(self.levels) if self.levels else 1

    def on(self, levels: range | None) -> "Game":
        """It shares all that is compiled, but for the chances."""
        other = replace(self, levels=levels)
        for name in ("tables", "kinds", "periods", "clock", "scoreboards"):
            vars(other)[name] = getattr(self, name)
        return other

    def level(self, place: int) -> "Game":
        return (
            self.on(self.levels[place : place + 1]) if self.levels and self.n_levels > 1 else self
        )

    def each_level(self) -> list["Game"]:
        if self.n_levels > MAX_SOLVED:
            raise InputError(
                f"This needs a solution for each level, and takes up to {MAX_SOLVED}, not the "
                f"{self.n_levels:,} of {self}. Give num_levels, or use match --sample N."
            )
        return [self.level(place) for place in range(self.n_levels)]

    def check_one_level(self, what: str) -> None:
        if self.n_levels > 1:
            raise InputError(f"{what} takes one level, not {self}. Give level=N, or --level N.")

    @cached_property
    def periods(self) -> list[Period]:
        return list_periods(self.tiebreak, self.rules.extra_time)

    @cached_property
    def clock(self) -> Clock:
        return compile_clock(self.periods, self.half_length, self.tiebreak, self.rules.extra_time)

    @cached_property
    def scoreboards(self) -> Scoreboards:
        return Scoreboards(self.tables.moves, self.clock)

    @property
    def table_shape(self) -> tuple[int, int]:
        """The shape of an array with an entry for each state in which seat 0 is asked."""
        return self.scoreboards.size, self.tables.n_asked

    @property
    def n_indices(self) -> int:
        return self.scoreboards.size * self.tables.n_observed

    @cached_property
    def kinds(self) -> list[str]:
        """The kinds of decision that these dice can lead to."""
        return decisions_of(self.rules, self.dice)

    @property
    def options(self) -> dict[str, Any]:
        """The options as JSON, with the dice themselves. `load_game` takes them back."""
        dice = self.dice.model_dump(mode="json", exclude_none=True)
        options = {"half_length": self.half_length, "tiebreak": self.tiebreak, "dice": dice}
        if self.levels:
            options |= {"start_level": self.levels.start, "num_levels": len(self.levels)}
        return options

    def __str__(self) -> str:
        notes = [f"half_length={self.half_length}"] + ["tiebreak"] * self.tiebreak
        notes += ["house dice"] if self.name in GAMES and self.dice != own_dice(self.name) else []
        notes += [levels_in_words(self.levels)] if self.levels else []
        return f"{self.name} ({', '.join(notes)})"

    # Copies of an env share the compiled tables, and pickles rebuild them.
    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return built_in_game, (self.name, self.dice, self.half_length, self.tiebreak, self.levels)


@cache
def own_dice(name: str) -> Dice:
    return load_dice(GAMES[name].dice_file, name)


@lru_cache(maxsize=16)
def built_in_game(
    name: str, dice: Dice, half_length: int, tiebreak: bool, levels: range | None
) -> Game:
    return Game(
        name, rules_of(dice.rulebook), dice, half_length, tiebreak, GAMES[name].wild, levels
    )
