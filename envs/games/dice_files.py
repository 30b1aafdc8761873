"""What the dice files of all rulebooks share."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

from dicefootball.support.errors import InputError
from dicefootball.support.schema import Schema, known_version, plain

FAIR = (1.0,) * 6
# A shoot-out needs both goals and misses. Rarer than this, sudden death all but hangs.
RAREST_KICK = 0.001


def _six(faces: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(faces) != 6:
        raise InputError(f"A die has six faces, not {len(faces)}.")
    return faces


def _rollable(weights: tuple[float, ...]) -> tuple[float, ...]:
    if not any(weights):
        raise InputError("The weights are all zero. Give at least one face a positive weight.")
    return weights


Face = TypeVar("Face")
Die = Annotated[tuple[Face, ...], AfterValidator(_six)]
Weight = Annotated[float, Field(ge=0, le=1e12, strict=True)]
Weights = Annotated[Die[Weight], AfterValidator(_rollable)]


class Dice(Schema):
    item_name = "face"

    version: Annotated[int, known_version(1)]
    rulebook: Annotated[str, BeforeValidator(plain)]

    @property
    def all_weights(self) -> dict[str, tuple[float, ...]]:
        """Of each die that a Roll may name. A die that lists its faces in words is fair."""
        dice = {name: die for name, die in self if isinstance(die, tuple)}
        return {name: FAIR if isinstance(die[0], str) else die for name, die in dice.items()}

    def unshown(self, shown: tuple[str, ...]) -> dict[str, Any]:
        """All that these dice are, but for the weights of those that are `shown`."""
        words = {k: v for k, v in self if isinstance(v, str | tuple) and isinstance(v[0], str)}
        hidden = {k: die for k, die in self.all_weights.items() if k not in shown}
        return words | {k: [round(w / sum(die), 12) for w in die] for k, die in hidden.items()}


def with_weights(text: str, weights: dict[str, tuple[float, ...]]) -> str:
    """One of our own dice files, with other weights."""
    for name, die in weights.items():
        text = re.sub(rf"(?m)^{name} = \[\d.*", f"{name} = {list(map(int, die))}", text)
    return text
