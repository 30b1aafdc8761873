"""Torino's games, with their ids. Each has its dice in NAME.toml."""

VARIANTS = {
    "torino": ("dicefootball/Torino-v0", "As printed. No decision matters, so it is the control."),
    "torino_loaded": (
        "dicefootball/TorinoLoaded-v0",
        "Each side is dealt a loaded die. Read the dice.",
    ),
    "torino_aimed": (
        "dicefootball/TorinoAimed-v0",
        "The shooter aims in secret. Mix your strategy.",
    ),
}
