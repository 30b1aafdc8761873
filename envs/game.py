"""A game is dice and a clock. Everything compiled from them hangs off it, built once."""

from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from dicefootball.envs.catalogue import GAMES
from dicefootball.envs.clock import Clock, Period, compile_clock
from dicefootball.envs.dice import VARIANTS, Dice, load_dice
from dicefootball.envs.errors import InputError, one_of, whole_number
from dicefootball.envs.grid import Grid, Ints, cell_contents, compile_grid
from dicefootball.envs.rules.pocket import POCKET
from dicefootball.envs.rules.rulebook import Rulebook
from dicefootball.envs.rules.torino import TORINO
from dicefootball.envs.stored import Stored
from dicefootball.envs.tables import Tables, compile_tables

HALF_LENGTH, MAX_HALF_LENGTH = 60, 10_000
OPTIONS = ("half_length", "tiebreak", "dice")
RULEBOOKS: dict[str, Rulebook[Any, Any]] = {"torino": TORINO, "pocket": POCKET}


@dataclass(frozen=True)
class Game:
    name: str = field(compare=False)  # it only picks the default dice
    dice: Dice
    half_length: int
    tiebreak: bool

    @property
    def rules(self) -> Rulebook[Any, Any]:
        return RULEBOOKS[self.dice.rulebook]

    @cached_property
    def tables(self) -> Tables:
        return _tables(self.dice)

    @cached_property
    def periods(self) -> list[Period]:
        return compile_clock(self.half_length, self.tiebreak, self.rules.extra_time)[0]

    @cached_property
    def clock(self) -> Clock:
        return compile_clock(self.half_length, self.tiebreak, self.rules.extra_time)[1]

    @cached_property
    def grid(self) -> Grid:
        return compile_grid(self.tables.moves, self.clock)

    @cached_property
    def cells(self) -> tuple[Ints, Ints, Ints]:
        """The period, clock and lead of every cell."""
        return cell_contents(self.grid, self.clock)

    @property
    def table_shape(self) -> tuple[int, int]:
        """The shape of an array with an entry for each state in which seat 0 is asked."""
        return self.grid.size, self.tables.n_asked

    @property
    def kinds(self) -> list[str]:
        """The kinds of decision that these dice can lead to."""
        asked = {view["decision"] for view in self.tables.shown}
        return [kind for kind in self.rules.decisions if kind in asked]

    @property
    def options(self) -> dict[str, Any]:
        """The options as JSON, with the dice themselves. `load_game` takes them back."""
        dice = self.dice.model_dump(mode="json", exclude_none=True)
        return {"half_length": self.half_length, "tiebreak": self.tiebreak, "dice": dice}

    def __str__(self) -> str:
        notes = [f"half_length={self.half_length}"]
        notes += ["tiebreak"] if self.tiebreak else []
        notes += ["house dice"] if self.dice != _default_dice(self.name) else []
        return f"{self.name} ({', '.join(notes)})"

    # Copies of an env share the compiled tables, and pickles rebuild them.
    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _game, (self.name, self.dice, self.half_length, self.tiebreak)


class StoredGame(Stored):
    """A file that names its game, and holds the options and the dice."""

    game: str
    options: dict[str, Any]

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if missing := [option for option in OPTIONS if self.options.get(option) is None]:
            raise InputError(f"Its options lack {', '.join(missing)}.")
        if not isinstance(self.options["dice"], dict):
            raise InputError("Its dice are not a table.")
        self.load()
        return self

    def load(self) -> Game:
        return load_game(self.game, self.options)


def load_game(name: str, options: dict[str, Any], others: tuple[str, ...] = ()) -> Game:
    """Checks a game's name and options. `others` are further options that the caller handles."""
    dice = default = _default_dice(one_of("game", name, GAMES))
    for option in options:
        one_of("option", option, (*OPTIONS, *others))
    half_length = options.get("half_length", HALF_LENGTH)
    half_length = whole_number("half_length", half_length, 1, MAX_HALF_LENGTH)
    tiebreak = options.get("tiebreak", False)
    if not isinstance(tiebreak, bool | np.bool_):
        raise InputError(f"tiebreak must be True or False, not {tiebreak!r}.")
    if options.get("dice") is not None:
        dice = load_dice(options["dice"])
        if dice.rulebook != default.rulebook:
            source = "The dice table" if isinstance(options["dice"], dict) else options["dice"]
            raise InputError(
                f"{source} is for the {dice.rulebook} rulebook, "
                f"but {name} needs {default.rulebook} dice."
            )
    return _game(name, dice, half_length, bool(tiebreak))


@cache
def _default_dice(name: str) -> Dice:
    return load_dice(VARIANTS / f"{name}.toml")


@lru_cache(maxsize=16)
def _tables(dice: Dice) -> Tables:
    return compile_tables(RULEBOOKS[dice.rulebook], dice)


@lru_cache(maxsize=16)
def _game(name: str, dice: Dice, half_length: int, tiebreak: bool) -> Game:
    return Game(name, dice, half_length, tiebreak)
