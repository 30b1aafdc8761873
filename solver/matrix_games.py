"""2×2 zero-sum games, in plain Python that Numba can also compile.

The solver has a game as its four payoffs, and networks have arrays of them as three terms. Where
many mixes are best, the two forms pick different ones. Seeded matches depend on both choices.
"""

from typing import Any

import numpy as np

TIE = 1e-13  # values this close differ only by rounding


def matrix_game(a: float, b: float, c: float, d: float) -> tuple[float, float]:
    """The value of [[a, b], [c, d]] to the player who picks the row, and the chance of row 1."""
    if min(a, b) >= min(c, d):
        value, chance = min(a, b), 0.0
    else:
        value, chance = min(c, d), 1.0
    if (a - b) * (c - d) < 0:
        # The columns cross, and the mix that leaves them equal may beat both rows.
        crossing = (a - b) / (a - b - c + d)
        if a + crossing * (c - a) > value:
            value, chance = a + crossing * (c - a), crossing
    by_a_coin = min(a + c, b + d) / 2
    return value, 0.5 if by_a_coin >= value - TIE else chance


def best_mean(a: Any, b: Any, c: Any) -> Any:
    """The mean of x that does best against the worst y, and 0 if all do equally well.

    The payoff is a·x + b·y + c·x·y, where x and y are -1 for action 0 and +1 for action 1. Nothing
    branches, so that it takes arrays.
    """
    crossing = -b * (c != 0) / (c + (c == 0))  # where both replies are equally good
    mixed = np.minimum(np.maximum(crossing, -1), 1)
    return (abs(a) > abs(c)) * np.sign(a) + (abs(a) <= abs(c)) * mixed


def assured(a: Any, b: Any, c: Any, mean: Any) -> Any:
    """The payoff of that mean, against the worst reply."""
    return a * mean - abs(b + c * mean)
