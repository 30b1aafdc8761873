"""Says whether a function from a script or a notebook has changed."""

import hashlib
import io
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from dicefootball.support.by_value import is_users


def digest(thing: object) -> str:
    """Of its code, its bound arguments, and whatever of the user's own it refers to."""
    stream = io.BytesIO()
    _Describer(stream).dump(thing)
    return hashlib.sha256(stream.getvalue()).hexdigest()


class _Describer(cloudpickle.Pickler):  # type: ignore[misc]
    """A plain pickle would differ with each process, by its file names, addresses and hashes."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self._met = dict[int, int]()

    def persistent_id(self, thing: Any) -> Any:
        if isinstance(thing, set | frozenset):
            return sorted(map(digest, thing))
        if isinstance(thing, CodeType):
            return thing.co_code, thing.co_consts, thing.co_names
        if not isinstance(thing, type | np.ndarray) and hasattr(type(thing), "__dlpack__"):
            return np.asarray(thing.tolist())  # a tensor
        if not isinstance(thing, FunctionType | type | ModuleType):
            return None
        home = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
        if not is_users(home):
            return None
        if id(thing) in self._met:
            return self._met[id(thing)]
        self._met[id(thing)] = len(self._met)
        return _parts(thing)


def _parts(thing: FunctionType | type | ModuleType) -> Any:
    if isinstance(thing, FunctionType):
        names = set(_names(thing.__code__)) & thing.__globals__.keys()
        used = {name: thing.__globals__[name] for name in sorted(names)}
        return thing.__code__, thing.__defaults__, thing.__kwdefaults__, thing.__closure__, used
    members = {
        name: member
        for name, member in vars(thing).items()
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
    }
    return getattr(thing, "__bases__", ()), members


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
