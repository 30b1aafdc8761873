"""Compiles a function with Numba, and keeps the result between runs."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

F = TypeVar("F", bound=Callable[..., Any])


def _digest_of_sources() -> str:
    """Of the packages whose functions and constants are built into compiled code."""
    root = Path(__file__).parents[1]
    files = sorted([*root.glob("envs/**/*.py"), *root.glob("solver/*.py")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]


_SOURCES = _digest_of_sources()


def compiled(function: F) -> F:
    """Numba's cache watches only the function's own file, so an upgrade could leave old code.

    It files the code under the function's name, so that name is made to change with the sources.
    """
    renamed = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
    renamed.__qualname__ = f"{function.__qualname__}_{_SOURCES}"
    try:
        return cast(F, numba.njit(renamed, nogil=True, cache=True))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(F, numba.njit(renamed, nogil=True))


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
