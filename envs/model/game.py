"""A game is a rulebook, one set of dice and a clock. What is compiled from them hangs off it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from dicefootball.envs.games import built_in_spec
from dicefootball.envs.games.built_in import BuiltIn
from dicefootball.envs.games.dice_files import Dice
from dicefootball.envs.model.clock import HALF_LENGTH, Clock, Period, compile_clock, list_periods
from dicefootball.envs.model.graph import kinds_of_decision
from dicefootball.envs.model.scoreboards import Scoreboards
from dicefootball.envs.model.tables import Tables, check_shoot_out, compile_tables, digest_of
from dicefootball.rules import GameSpec, Rulebook
from dicefootball.support.arrays import Floats, Vectors

NewWeights = tuple[tuple[str, tuple[float, ...]], ...]  # (die, weights), in a form that hashes


@dataclass(frozen=True)
class Game:
    spec: GameSpec = field(compare=False)
    dice: Dice | None  # one of our games is known by its dice file
    digest: str | None  # and a user's by its compiled tables
    half_length: int = HALF_LENGTH
    tiebreak: bool = False
    wild: tuple[str, ...] = ()  # the dice whose weights are observed
    new_weights: NewWeights = ()  # in place of those that `dice` gives
    level: int | None = None  # the number of those weights, if they have one. It is only a label.

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def rules(self) -> Rulebook[Any]:
        return self.spec.rules

    def reweighted(self, weights: Mapping[str, Sequence[float]], level: int | None = None) -> Self:
        pairs = tuple((die, tuple(faces)) for die, faces in weights.items())
        return replace(self, new_weights=pairs, level=level)

    @cached_property
    def base(self) -> Self:
        """Without the new weights. Whatever no weight can change is cached under this."""
        return self.reweighted({}) if self.new_weights else self

    @cached_property
    def weights(self) -> dict[str, tuple[float, ...]]:
        return self.tables.weights | dict(self.new_weights)

    @cached_property
    def chances(self) -> Floats:
        """[die, face]"""
        weights = np.array(list(self.weights.values()), np.float64)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    @cached_property
    def cumulative_chances(self) -> list[list[float]]:
        """[die][face] the chance of that face or an earlier one."""
        totals = self.chances.cumsum(axis=1)
        return (totals / totals[:, -1:]).tolist()  # type: ignore[no-any-return]

    @cached_property
    def observed_chances(self) -> Vectors:
        """The last columns of each observation. There are none unless the game is wild."""
        rows = [list(self.weights).index(die) for die in self.wild]
        return chance_columns(self.chances[rows]).ravel()

    @cached_property
    def tables(self) -> Tables:
        return compile_tables(self.spec)

    @cached_property
    def periods(self) -> list[Period]:
        return _timing(self.base).periods

    @cached_property
    def clock(self) -> Clock:
        return _timing(self.base).clock

    @cached_property
    def scoreboards(self) -> Scoreboards:
        return _timing(self.base).scoreboards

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
        return kinds_of_decision(self.rules)

    @property
    def options(self) -> dict[str, Any]:
        """The options as JSON, with any dice file's content. `load_family` takes them back."""
        options: dict[str, Any] = {"half_length": self.half_length, "tiebreak": self.tiebreak}
        if self.dice is not None:
            options["dice"] = self.dice.model_dump(mode="json", exclude_none=True)
        if self.level is not None:
            options |= {"start_level": self.level, "num_levels": 1}
        return options

    def in_words(self, *more: str) -> str:
        notes = [f"half_length={self.half_length}"]
        if self.tiebreak:
            notes.append("tiebreak")
        if self.dice is not None and self.dice != built_in_spec(self.name).dice_file:
            notes.append("house dice")
        return f"{self.name} ({', '.join([*notes, *more])})"

    def __str__(self) -> str:
        return self.in_words() if self.level is None else self.in_words(f"level {self.level}")

    # Copies of an env share the compiled tables, and pickles rebuild them.
    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        clock = self.half_length, self.tiebreak
        if self.dice is None:
            return users_game, (self.spec, *clock)
        weighting = self.wild, self.new_weights, self.level
        return built_in_game, (self.name, self.dice, *clock, *weighting)


def chance_columns(chances: Floats) -> Vectors:
    """Chances as an observation has them. A fair face is 0."""
    return (6 * chances - 1).astype(np.float32)


@lru_cache(maxsize=16)
def built_in_game(
    name: str,
    dice: Dice,
    half_length: int,
    tiebreak: bool,
    wild: tuple[str, ...],
    new_weights: NewWeights = (),
    level: int | None = None,
) -> Game:
    spec = _with_dice(name, dice)
    return Game(spec, dice, None, half_length, tiebreak, wild, new_weights, level)


@lru_cache(maxsize=16)
def users_game(spec: GameSpec, half_length: int, tiebreak: bool) -> Game:
    return Game(spec, None, digest_of(spec), half_length, tiebreak)


@lru_cache(maxsize=16)
def _with_dice(name: str, dice: Dice) -> BuiltIn:
    """One object for the same dice, so that they are compiled once."""
    return built_in_spec(name).with_dice(dice)


class _Timing(NamedTuple):
    periods: list[Period]
    clock: Clock
    scoreboards: Scoreboards


@lru_cache(maxsize=16)
def _timing(game: Game) -> _Timing:
    if game.tiebreak:
        check_shoot_out(game.tables.moves, game.chances)
    periods = list_periods(game.tiebreak, game.rules.extra_time)
    clock = compile_clock(periods, game.half_length, game.tiebreak, game.rules.extra_time)
    return _Timing(periods, clock, Scoreboards(game.tables.moves, clock))
