"""Pocket Sports Football's games, with their ids. Each has its dice in NAME.toml."""

VARIANTS = {
    "pocket": ("dicefootball/Pocket-v0", "As printed, with reconstructed dice. Tackling pays."),
    "pocket_strict": (
        "dicefootball/PocketStrict-v0",
        "A strict referee. Judge position, cards, score and clock.",
    ),
}
