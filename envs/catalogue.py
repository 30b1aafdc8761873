"""The built-in games. Each has its dice in variants/NAME.toml."""

from typing import NamedTuple


class Listing(NamedTuple):
    id: str
    about: str


GAMES = {
    "torino": Listing(
        "dicefootball/Torino-v0", "As printed. No decision matters, so it is the control."
    ),
    "torino_loaded": Listing(
        "dicefootball/TorinoLoaded-v0", "Each side is dealt a loaded die. Read the dice."
    ),
    "torino_aimed": Listing(
        "dicefootball/TorinoAimed-v0", "The shooter aims in secret. Mix your strategy."
    ),
    "pocket": Listing(
        "dicefootball/Pocket-v0", "As printed, with reconstructed dice. Tackling pays."
    ),
    "pocket_strict": Listing(
        "dicefootball/PocketStrict-v0", "A strict referee. Judge position, cards, score and clock."
    ),
}
