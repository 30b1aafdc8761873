"""2×2 zero-sum games. Nothing branches, so this takes NumPy's arrays and Numba's numbers alike.

Numba vectorises it as it is written: with `/` it would check for zero, and with `1 -` use integers.
"""

from typing import Any

import numpy as np

TIE = 1e-13  # values this close differ only by rounding


def matrix_game(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any]:
    """The value of [[a, b], [c, d]] to the player who picks the row, and the chance of row 1.

    If a coin does as well, that chance is a half.
    """
    top, bottom = np.minimum(a, b), np.minimum(c, d)
    of_a_row = np.maximum(top, bottom)

    # If the columns cross, the mix that leaves them equal may beat both rows.
    cross = (a - b) * (c - d) < 0
    crossing = np.divide(cross * (a - b), cross * (a - b - c + d) + (1.0 - cross))
    of_the_mix = a + crossing * (c - a)
    mixes = cross & (of_the_mix > of_a_row)

    value = mixes * of_the_mix + (1.0 - mixes) * of_a_row
    chance = mixes * crossing + (1.0 - mixes) * (bottom > top)
    coin_will_do = np.minimum(a + c, b + d) / 2 >= value - TIE
    return value, coin_will_do * 0.5 + (1.0 - coin_will_do) * chance


def payoffs_of(a: Any, b: Any, c: Any) -> tuple[Any, Any, Any, Any]:
    """The matrix of a·x + b·y + c·x·y, where x picks the row and y the column, as -1 or +1."""
    return c - a - b, b - a - c, a - b - c, a + b + c
