"""2×2 zero-sum games in closed form: one, or arrays of them.

The payoff is a·x + b·y + c·x·y. We pick x and they pick y, each -1 for action 0 or +1 for action 1.
Nothing branches, so that Numba can solve several at once.
"""

from typing import Any

import numpy as np


def best_mean(a: Any, b: Any, c: Any) -> Any:
    """The mean of x that does best against the worst reply, and 0 if all do equally well."""
    level = -b * (c != 0) / (c + (c == 0))  # where both replies are equally good
    mixed = np.minimum(np.maximum(level, -1), 1)
    return (abs(a) > abs(c)) * np.sign(a) + (abs(a) <= abs(c)) * mixed


def assured(a: Any, b: Any, c: Any, mean: Any) -> Any:
    """The payoff of that mean, against the worst reply."""
    return a * mean - abs(b + c * mean)
