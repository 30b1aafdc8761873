"""JAX compiles a function again for each new shape, and a batch's opponent meets very many."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from dicefootball.support.arrays import Floats, Vectors

SIZES = (1, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096)


class Shapes:
    """Once a function is seen to make JAX compile, it is asked only in batches of the SIZES.

    Any other is asked just as it would be, since the rows that pad a batch cost time.
    """

    def __init__(self) -> None:
        self._compiles = False

    def answer(self, answer: Callable[[Vectors], Floats], observations: Vectors) -> Floats:
        if self._compiles:
            starts = range(0, len(observations), SIZES[-1])
            return np.concatenate(
                [_padded(answer, observations[i : i + SIZES[-1]]) for i in starts]
            )
        if sys.modules.get("jax") is None:
            return answer(observations)
        before = _compilations().count
        answers = answer(observations)
        self._compiles = _compilations().count > before
        return answers


def _padded(answer: Callable[[Vectors], Floats], observations: Vectors) -> Floats:
    """The added rows repeat real ones, so that it is shown only states that can arise."""
    count = len(observations)
    size = next(size for size in SIZES if size >= count)
    return answer(observations[np.arange(size) % count])[:count]


class _Compilations:
    count = 0

    def note(self, event: str, *_: Any, **__: Any) -> None:
        self.count += "compile" in event


@cache
def _compilations() -> _Compilations:
    import jax

    counter = _Compilations()
    jax.monitoring.register_event_duration_secs_listener(counter.note)
    return counter
