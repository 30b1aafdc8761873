"""Pocket's dice file."""

import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from dicefootball.envs.games.dice import Dice, Die
from dicefootball.support.errors import InputError, one_of
from dicefootball.support.schema import plain, plain_keys, word

STAR = " *"
POSITIONAL_FACES = (
    *("to defence", "to midfield", "to wing", "to forward"),
    *("set play to midfield", "set play to wing"),
    *("shoot", "cross", "offside", "inside the area", "tackle"),
)
SHOOT_FACES = ("woodwork", "saved", "wide", "over the bar", "goal", "good strike")
HIGHLIGHTS_FACES = (
    *("short ball", "taken by keeper", "half volley"),
    *("bicycle kick", "header", "give and go"),
)
GOALIE_FACES = ("goal", "tipped away", "save", "penalty goal")
TACKLE_FACES = ("pressure", "good tackle", "play on", "foul", "yellow card")


def _british(text: str) -> str:
    return plain(text).replace("defense", "defence")


def _positional_face(text: object) -> str:
    face, stars = re.subn(r"[*★☆]", "", str(text))
    return one_of("face", _british(face), POSITIONAL_FACES) + (STAR if stars else "")


PositionalDie = Die[Annotated[str, BeforeValidator(_positional_face)]]


class PocketDice(Dice):
    defence: PositionalDie
    midfield: PositionalDie
    wing: PositionalDie
    forward: PositionalDie
    shoot: Die[Annotated[str, word("face", *SHOOT_FACES)]]
    highlights: Die[Annotated[str, word("face", *HIGHLIGHTS_FACES)]]
    goalie: Die[Annotated[str, word("face", *GOALIE_FACES)]]
    tackle: Die[Annotated[str, word("face", *TACKLE_FACES)]]

    @model_validator(mode="before")
    @classmethod
    def _british_keys(cls, table: dict[str, Any]) -> dict[str, Any]:
        return plain_keys(table, _british)

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if len({face in ("goal", "penalty goal") for face in self.goalie}) == 1:
            raise InputError(
                "With the goalie die a shoot-out could never end. "
                "It needs a face on which a penalty scores, and one on which it is saved."
            )
        return self
