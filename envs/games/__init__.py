"""One folder for each rulebook. Listing the games loads none of their rules."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from dicefootball.envs.games.rulebook import Rules

RULEBOOKS = ("torino", "pocket")


class Listing(NamedTuple):
    id: str
    about: str
    rulebook: str
    dice_file: Path


def rules_of(rulebook: str) -> "Rules":
    return import_module(f"{__name__}.{rulebook}.rules").RULES  # type: ignore[no-any-return]


GAMES = {
    name: Listing(id_, about, rulebook, Path(__file__).parent / rulebook / f"{name}.toml")
    for rulebook in RULEBOOKS
    for name, (id_, about) in import_module(f"{__name__}.{rulebook}").VARIANTS.items()
}
