"""Checks a game's name and options, as a user gives them or as a file of ours holds them."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import model_validator

from dicefootball.envs.games import IDS
from dicefootball.envs.games.built_in import BuiltIn
from dicefootball.envs.games.dice_files import Dice
from dicefootball.envs.model.clock import HALF_LENGTH, MAX_HALF_LENGTH
from dicefootball.envs.model.family import Family
from dicefootball.envs.model.game import Game, built_in_game, users_game
from dicefootball.envs.model.levels import LEVEL_OPTIONS, TEST, chosen_levels
from dicefootball.envs.model.specs import spec_of
from dicefootball.rules import GameSpec
from dicefootball.support.errors import InputError, flag, one_of, whole_number
from dicefootball.support.stored import Stored

OPTIONS = ("half_length", "tiebreak", "dice")


def load_family(
    game: str | GameSpec,
    options: Mapping[str, Any],
    others: tuple[str, ...] = (),
    usual: range = TEST,
) -> Family:
    """`others` are further options that the caller handles.

    A wild game has the `usual` levels, unless its options choose levels or dice.
    """
    spec = spec_of(game)
    is_wild = isinstance(spec, BuiltIn) and bool(spec.wild)
    known = (*OPTIONS, *others, *LEVEL_OPTIONS) if is_wild else (*OPTIONS, *others)
    not_given = {name for name in (*OPTIONS, *LEVEL_OPTIONS) if options.get(name) is None}
    options = {name: value for name, value in options.items() if name not in not_given}
    for option in options:
        if option in LEVEL_OPTIONS and not is_wild:
            raise InputError(
                f"{spec.name} has the same dice in every match, and takes no {option}."
            )
        one_of("option", option, known)
    half_length = options.get("half_length", HALF_LENGTH)
    half_length = whole_number("half_length", half_length, 1, MAX_HALF_LENGTH)
    tiebreak = flag("tiebreak", options.get("tiebreak", False))

    if not isinstance(spec, BuiltIn):
        if "dice" in options:
            raise InputError(f"{spec.name} has no dice file. Change its dice in its own code.")
        if tiebreak and not spec.rules.shoot_out_kick:
            raise InputError(f"{spec.name} has no tiebreak: its rulebook has no shoot_out_kick.")
        return Family.of(users_game(spec, half_length, tiebreak))

    levels, dice = chosen_levels(options), spec.dice_file
    if "dice" in options:
        dice = spec.load_dice(options["dice"])
        if is_wild:
            _check_wild(spec, dice, levels)
    elif is_wild and levels is None:
        levels = usual
    first = built_in_game(spec.name, dice, half_length, tiebreak, spec.wild)
    return Family.on(first, levels) if levels else Family.of(first)


def _check_wild(spec: BuiltIn, dice: Dice, levels: range | None) -> None:
    name, own = spec.name, spec.dice_file
    if levels and dice != own:
        raise InputError("Give dice or levels, but not both: each sets the weights.")
    then, now = (x.unshown(spec.wild) for x in (own, dice))
    if changed := [key for key in then if then[key] != now.get(key)]:
        raise InputError(
            f"{name} shows an agent only weights, so its dice cannot differ from its own in "
            f"{', '.join(changed)}. Start from the file that `dicefootball dice {name}` gives."
        )


def naming(family: Family) -> dict[str, Any]:
    """The fields of a StoredGame."""
    game = family.first
    fields = {"game": game.name, "options": family.options}
    return fields if game.digest is None else fields | {"digest": game.digest}


class StoredGame(Stored):
    """A file that names its game, and holds the options and the dice.

    Of a user's game it holds only a digest, so that reading a file never imports code.
    """

    game: str
    options: dict[str, Any]
    digest: str | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        needed = OPTIONS if self.digest is None else ("half_length", "tiebreak")
        if missing := [option for option in needed if self.options.get(option) is None]:
            raise InputError(f"Its options lack {', '.join(missing)}.")
        if self.digest is None:
            if not isinstance(self.options["dice"], dict):
                raise InputError("Its dice are not a table.")
            self.load()
        return self

    def load(self) -> Family:
        """One of our own games."""
        return load_family(one_of("game", self.game, IDS), self.options)

    def load_as(self, game: Game, source: object) -> Family:
        """If it is of a user's game, that must be the one that the user has named now."""
        if self.digest is None:
            return self.load()
        if self.digest == game.digest:
            return load_family(game.spec, self.options)
        if self.game == game.name:
            raise InputError(
                f"The rules of {self.game} have changed since {source} was made. "
                "Restore them, or start afresh."
            )
        raise InputError(f"{source} is of {self.game}, and not of {game.name}.")
