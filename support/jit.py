"""Compiles a function with Numba, and keeps the result between runs."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Numba's cache watches only the function's own file, and not what that imports."""
    try:
        return cast(F, numba.njit(function, nogil=True, cache=True))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(F, numba.njit(function, nogil=True))


def inlined(function: F) -> F:
    """For a function in an inner loop, if it is too long for the compiler to inline unasked."""
    return cast(F, numba.njit(function, inline="always"))


def compiled_method(name: str) -> Callable[..., Any]:
    """Numba does not know a NamedTuple's methods. Compiled code calls one through this function."""

    def call(owner: Any, *arguments: Any) -> Any:
        return getattr(owner, name)(*arguments)

    @overload(call, strict=False)
    def method_of(owner: Any, *arguments: Any) -> Any:
        return getattr(owner.instance_class, name)

    return call
