"""Many 2×2 zero-sum games at once, in closed form.

The payoff is a·x + b·y + c·x·y. We pick x and they pick y, each -1 for action 0 or +1 for action 1.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def best_mean(a: Array, b: Array, c: Array) -> Array:
    """The mean of x that does best against the worst reply, and 0 if all do equally well."""
    level = -b / np.where(c == 0, np.inf, c)  # where both replies are equally good
    return np.where(abs(a) > abs(c), np.sign(a), level.clip(-1, 1))


def assured(a: Array, b: Array, c: Array, mean: Array) -> Array:
    """The payoff of that mean, against the worst reply."""
    return np.asarray(a * mean - abs(b + c * mean))
