"""Torino's games, each with its id, and any dice that a level weights.

Each has its dice in NAME.toml.
"""

from typing import Any

VARIANTS: dict[str, tuple[Any, ...]] = {
    "torino": ("dicefootball/Torino-v0", "As printed. No decision matters, so it is the control."),
    "torino_loaded": (
        "dicefootball/TorinoLoaded-v0",
        "Each side is dealt a loaded die. Read the dice.",
    ),
    "torino_aimed": (
        "dicefootball/TorinoAimed-v0",
        "The shooter aims in secret. Mix your strategy.",
    ),
    "torino_wild": (
        "dicefootball/TorinoWild-v0",
        "Every match has its own shot dice. Read them, and mix.",
        ("shot", "other_shot"),
    ),
}
