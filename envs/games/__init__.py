"""Our own games, with a folder for each rulebook. Listing them loads none of their rules."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dicefootball.envs.games.built_in import BuiltIn

IDS = {
    "torino": "dicefootball/Torino-v0",
    "torino_loaded": "dicefootball/TorinoLoaded-v0",
    "torino_aimed": "dicefootball/TorinoAimed-v0",
    "torino_wild": "dicefootball/TorinoWild-v0",
    "pocket": "dicefootball/Pocket-v0",
    "pocket_strict": "dicefootball/PocketStrict-v0",
    "pocket_wild": "dicefootball/PocketWild-v0",
}


def built_in_spec(name: str) -> "BuiltIn":
    rulebook = name.partition("_")[0]
    spec: BuiltIn = import_module(f"{__name__}.{rulebook}.games").GAMES[name]
    return spec
