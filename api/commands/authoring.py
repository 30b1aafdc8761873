"""For the author of a game."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium

from dicefootball.envs.games import IDS
from dicefootball.envs.model.options import load_family
from dicefootball.envs.model.specs import anchored, spec_of
from dicefootball.registration import add_to_registries
from dicefootball.rules import GameSpec
from dicefootball.support.errors import InputError, whole_number

if TYPE_CHECKING:
    from dicefootball.evaluation.checking import Check


def check(game: str | GameSpec, *, seed: int = 0, **options: Any) -> "Check":
    """Compiles a game, says how large it is, and checks each engine against the solver by play.

    A wild game is checked on the first of its levels.
    """
    from dicefootball.evaluation import checking  # `register` can do without Numba

    return checking.check(load_family(game, options).first, whole_number("seed", seed, 0))


def register(game: str | GameSpec, id: str) -> None:
    """Puts a game in Gymnasium's and PettingZoo's registries, under an id such as "me/Bag-v0"."""
    if not isinstance(id, str) or id in IDS.values():
        raise InputError(f"{id!r:.80} cannot be the id. Choose a new one, such as 'me/Bag-v0'.")
    spec_of(game)
    try:
        add_to_registries(anchored(game, Path.cwd()) if isinstance(game, str) else game, id)
    except gymnasium.error.Error as error:
        raise InputError(str(error)) from None
