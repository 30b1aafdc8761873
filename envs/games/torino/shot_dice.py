"""Torino's dice file."""

from typing import Annotated, Self

from pydantic import model_validator

from dicefootball.envs.games.dice_files import RAREST_KICK, FacesFile, Weights
from dicefootball.support.errors import InputError
from dicefootball.support.schema import word


class TorinoDice(FacesFile):
    opening: Weights
    shot: Weights
    other_shot: Weights | None = None
    shot_dice: Annotated[str, word("use of the shot dice", "shared", "dealt", "aimed")] = "shared"

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if (self.other_shot is None) != (self.shot_dice == "shared"):
            raise InputError("Give other_shot if, and only if, shot_dice is 'dealt' or 'aimed'.")
        for name, weights in self.all_weights.items():
            rarer = min(sum(weights[0::2]), sum(weights[1::2]))
            if name != "opening" and rarer < RAREST_KICK * sum(weights):
                raise InputError(
                    f"With the {name} die a shoot-out might never end. Odd faces and even faces "
                    f"each need at least {RAREST_KICK:.1%} of its weight."
                )
        return self
