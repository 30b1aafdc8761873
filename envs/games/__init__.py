"""One folder for each rulebook. Listing the games loads none of their rules."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from dicefootball.envs.games.rulebook import Rules

RULEBOOKS = ("torino", "pocket")


class Listing(NamedTuple):
    rulebook: str
    dice_file: Path
    id: str
    about: str
    wild: tuple[str, ...] = ()  # the dice that a level weights


def rules_of(rulebook: str) -> "Rules":
    return import_module(f"{__name__}.{rulebook}.rules").RULES  # type: ignore[no-any-return]


GAMES = {
    name: Listing(rulebook, Path(__file__).parent / rulebook / f"{name}.toml", *variant)
    for rulebook in RULEBOOKS
    for name, variant in import_module(f"{__name__}.{rulebook}").VARIANTS.items()
}
