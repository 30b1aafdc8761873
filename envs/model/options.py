"""Checks a game's name and options, as a user gives them or as a file of ours holds them."""

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from dicefootball.envs.games import GAMES
from dicefootball.envs.games.dice import load_dice
from dicefootball.envs.model.clock import HALF_LENGTH, MAX_HALF_LENGTH
from dicefootball.envs.model.game import Game, built_in_game, own_dice
from dicefootball.support.errors import InputError, one_of, whole_number
from dicefootball.support.stored import Stored

OPTIONS = ("half_length", "tiebreak", "dice")


def load_game(name: str, options: dict[str, Any], others: tuple[str, ...] = ()) -> Game:
    """`others` are further options that the caller handles."""
    dice = own_dice(one_of("game", name, GAMES))
    for option in options:
        one_of("option", option, (*OPTIONS, *others))
    half_length = options.get("half_length", HALF_LENGTH)
    half_length = whole_number("half_length", half_length, 1, MAX_HALF_LENGTH)
    tiebreak = options.get("tiebreak", False)
    if not isinstance(tiebreak, bool | np.bool_):
        raise InputError(f"tiebreak must be True or False, not {tiebreak!r}.")
    if options.get("dice") is not None:
        dice = load_dice(options["dice"], name)
    return built_in_game(name, dice, half_length, bool(tiebreak))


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
