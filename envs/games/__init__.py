"""Our own games, with a folder for each rulebook. Listing them loads none of their rules."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dicefootball.envs.games.built_in import OurGame

IDS = {
    "torino": "dicefootball/Torino-v0",
    "torino_loaded": "dicefootball/TorinoLoaded-v0",
    "torino_aimed": "dicefootball/TorinoAimed-v0",
    "torino_wild": "dicefootball/TorinoWild-v0",
    "pocket": "dicefootball/Pocket-v0",
    "pocket_strict": "dicefootball/PocketStrict-v0",
    "pocket_wild": "dicefootball/PocketWild-v0",
}
ABOUT = {
    "torino": "As printed. No decision matters, so it is the control.",
    "torino_loaded": "Each side is dealt a loaded die. Read the dice.",
    "torino_aimed": "The shooter aims in secret. Mix your strategy.",
    "torino_wild": "Every match has its own shot dice. Read them, and mix.",
    "pocket": "As printed, with reconstructed dice. Tackling pays.",
    "pocket_strict": "A strict referee. Judge position, cards, score and clock.",
    "pocket_wild": "Every match has its own weights on every die. Read them.",
}


def our_game(name: str) -> "OurGame":
    rulebook = name.partition("_")[0]
    game: OurGame = import_module(f"{__name__}.{rulebook}.games").GAMES[name]
    return game
