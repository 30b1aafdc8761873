"""The dice of each rulebook, as a dice file holds them."""

import re
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dicefootball.envs.errors import InputError, one_of
from dicefootball.envs.schema import PathLike, Schema, known_version, plain, read_toml, word

VARIANTS = Path(__file__).parent / "variants"
STAR = " *"
# A shoot-out needs both goals and misses. Rarer than this, sudden death all but hangs.
RAREST_KICK = 0.001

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


def _six(faces: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(faces) != 6:
        raise InputError(f"A die has six faces, not {len(faces)}.")
    return faces


def _rollable(weights: tuple[float, ...]) -> tuple[float, ...]:
    if not any(weights):
        raise InputError("The weights are all zero. Give at least one face a positive weight.")
    return weights


def _positional_face(text: object) -> str:
    face, stars = re.subn(r"[*★☆]", "", str(text))
    return one_of("face", plain(face), POSITIONAL_FACES) + (STAR if stars else "")


Face = TypeVar("Face")
Die = Annotated[tuple[Face, ...], AfterValidator(_six)]
Weight = Annotated[float, Field(ge=0, le=1e12, strict=True)]
Weights = Annotated[Die[Weight], AfterValidator(_rollable)]
PositionalDie = Die[Annotated[str, BeforeValidator(_positional_face)]]


class DiceFile(Schema):
    item_name = "face"

    version: Annotated[int, known_version(1)]
    rulebook: Annotated[str, BeforeValidator(plain)]


class TorinoDice(DiceFile):
    opening: Weights
    shot: Weights
    other_shot: Weights | None = None
    shot_dice: Annotated[str, word("use of the shot dice", "shared", "dealt", "aimed")] = "shared"

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if (self.other_shot is None) != (self.shot_dice == "shared"):
            raise InputError("Give other_shot if, and only if, shot_dice is 'dealt' or 'aimed'.")
        for name, weights in zip(("shot", "other_shot"), self.shots, strict=False):
            if min(sum(weights[0::2]), sum(weights[1::2])) < RAREST_KICK * sum(weights):
                raise InputError(
                    f"With the {name} die a shoot-out might never end. Odd faces and even faces "
                    f"each need at least {RAREST_KICK:.1%} of its weight."
                )
        return self

    @property
    def shots(self) -> tuple[tuple[float, ...], ...]:
        return (self.shot, self.other_shot) if self.other_shot else (self.shot,)


class PocketDice(DiceFile):
    defence: PositionalDie
    midfield: PositionalDie
    wing: PositionalDie
    forward: PositionalDie
    shoot: Die[Annotated[str, word("face", *SHOOT_FACES)]]
    highlights: Die[Annotated[str, word("face", *HIGHLIGHTS_FACES)]]
    goalie: Die[Annotated[str, word("face", *GOALIE_FACES)]]
    tackle: Die[Annotated[str, word("face", *TACKLE_FACES)]]

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if len({face in ("goal", "penalty goal") for face in self.goalie}) == 1:
            raise InputError(
                "With the goalie die a shoot-out could never end. "
                "It needs a face on which a penalty scores, and one on which it is saved."
            )
        return self


Dice = TorinoDice | PocketDice
_SCHEMAS: dict[str, type[Dice]] = {"torino": TorinoDice, "pocket": PocketDice}


def load_dice(source: PathLike | dict[str, Any] | Dice) -> Dice:
    """Dice from a dice file, or from the table that a run folder or a result holds."""
    if isinstance(source, Dice):
        return source
    if isinstance(source, dict):
        table, name = source, "dice"
    elif isinstance(source, str) or hasattr(source, "__fspath__"):
        table, name = read_toml(source), str(source)
    else:
        raise InputError(f"dice must be the path of a dice file, not {source!r}.")
    rulebook = plain(str(table.get("rulebook")))
    if rulebook not in _SCHEMAS:
        raise InputError(f'{name} must say rulebook = "torino" or rulebook = "pocket".')
    return _SCHEMAS[rulebook].parse({**table, "rulebook": rulebook}, name)
