"""Names for the kinds of array that we pass around, and a way to group their rows."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Small = NDArray[np.int32]
Vectors = NDArray[np.float32]


def groups(keys: NDArray[np.integer]) -> Iterator[tuple[int, Ints]]:
    """Each key that occurs, lowest first, with the places that have it."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts)[1:], strict=True)
