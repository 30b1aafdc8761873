"""Carries a function from a script or a notebook to a worker, and says whether it has changed."""

import hashlib
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from dicefootball.agents.imports import INSTALLED
from dicefootball.support.errors import InputError


def packed(function: Callable[..., Any]) -> bytes:
    """With all that it uses of the user's own modules, so that each run has a fresh copy."""
    with ExitStack() as stack:
        already = cloudpickle.list_registry_pickle_by_value()
        for name, module in list(sys.modules.items()):
            if _is_users(name) and name not in already and module.__name__ == name:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(function))
        except Exception as error:
            raise InputError(
                f"The entry cannot be sent to a worker ({error}). Make such things inside the "
                "function, or give it as file.py:name."
            ) from error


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
        if not _is_users(home):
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


def _is_users(module: str | None) -> bool:
    """Whether it is neither Python's, nor ours, nor an installed library."""
    if module is None or module == "__main__":
        return True
    if module.partition(".")[0] in (*sys.stdlib_module_names, "dicefootball"):
        return False
    spec = getattr(sys.modules.get(module), "__dict__", {}).get("__spec__")
    file = str(getattr(spec, "origin", None))
    return file.endswith(".py") and not file.startswith(INSTALLED)
