"""Compiles a function with Numba, and keeps the result between runs."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Numba's cache watches only the function's own file, and not what that imports."""
    try:
        return cast(F, numba.njit(function, nogil=True, cache=True))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(F, numba.njit(function, nogil=True))
