"""Pocket Sports Football's games, each with its id, and any dice that a level weights.

Each has its dice in NAME.toml.
"""

from typing import Any

VARIANTS: dict[str, tuple[Any, ...]] = {
    "pocket": ("dicefootball/Pocket-v0", "As printed, with reconstructed dice. Tackling pays."),
    "pocket_strict": (
        "dicefootball/PocketStrict-v0",
        "A strict referee. Judge position, cards, score and clock.",
    ),
    "pocket_wild": (
        "dicefootball/PocketWild-v0",
        "Every match has its own weights on every die. Read them.",
        ("defence", "midfield", "wing", "forward", "shoot", "highlights", "goalie", "tackle"),
    ),
}
