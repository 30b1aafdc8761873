"""Checks a game's name and options, as a user gives them or as a file of ours holds them."""

from typing import Any, Self

from pydantic import model_validator

from dicefootball.envs.games import GAMES
from dicefootball.envs.games.dice import Dice, load_dice
from dicefootball.envs.model.clock import HALF_LENGTH, MAX_HALF_LENGTH
from dicefootball.envs.model.family import Family
from dicefootball.envs.model.game import built_in_game, own_dice
from dicefootball.envs.model.levels import LEVEL_OPTIONS, TEST, chosen_levels
from dicefootball.support.errors import InputError, flag, one_of, whole_number
from dicefootball.support.stored import Stored

OPTIONS = ("half_length", "tiebreak", "dice")


def load_family(
    name: str, options: dict[str, Any], others: tuple[str, ...] = (), usual: range = TEST
) -> Family:
    """`others` are further options that the caller handles.

    A wild game has the `usual` levels, unless its options choose levels or dice.
    """
    own = own_dice(one_of("game", name, GAMES))
    is_wild = bool(GAMES[name].wild)
    known = (*OPTIONS, *others, *LEVEL_OPTIONS) if is_wild else (*OPTIONS, *others)
    for option in options:
        if option in LEVEL_OPTIONS and not is_wild:
            raise InputError(f"{name} has the same dice in every match, and takes no {option}.")
        one_of("option", option, known)
    half_length = options.get("half_length", HALF_LENGTH)
    half_length = whole_number("half_length", half_length, 1, MAX_HALF_LENGTH)
    tiebreak = flag("tiebreak", options.get("tiebreak", False))

    levels, dice = chosen_levels(options), own
    if options.get("dice") is not None:
        dice = load_dice(options["dice"], name)
        if is_wild:
            _check_wild(name, own, dice, levels)
    elif is_wild and levels is None:
        levels = usual
    game = built_in_game(name, dice, half_length, tiebreak)
    return Family.on(game, levels) if levels else Family.of(game)


def _check_wild(name: str, own: Dice, dice: Dice, levels: range | None) -> None:
    if levels and dice != own:
        raise InputError("Give dice or levels, but not both: each sets the weights.")
    then, now = (x.unshown(GAMES[name].wild) for x in (own, dice))
    if changed := [key for key in then if then[key] != now.get(key)]:
        raise InputError(
            f"{name} shows an agent only weights, so its dice cannot differ from its own in "
            f"{', '.join(changed)}. Start from the file that `dicefootball dice {name}` gives."
        )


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

    def load(self) -> Family:
        return load_family(self.game, self.options)
