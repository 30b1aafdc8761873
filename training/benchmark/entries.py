"""An entry: the function that learns, and what its author says of it."""

import os
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from dicefootball.agents.agent import name_of
from dicefootball.support.code import Code, NamedCode, PickledCode
from dicefootball.support.errors import InputError, one_of, require, unknown
from dicefootball.training.benchmark import ours
from dicefootball.training.benchmark.protocol import DIVISIONS


@dataclass(frozen=True)
class Entry:
    code: Code
    division: str | None  # None if it was not stated
    priors: str | None
    is_reference: bool = False  # it does not learn, and so is in no division

    @classmethod
    def of(cls, given: Any, division: str | None, priors: str | None) -> Self:
        if division is not None:
            one_of("division", division, DIVISIONS)
        if not isinstance(priors, str | None):
            raise InputError(f"priors must be text, not {priors!r:.60}.")
        if not (isinstance(given, str) and given in ours.ENTRIES):
            return cls(_code_of(given), division, priors)
        own = ours.ENTRIES[given]
        if division not in (None, own.division):
            raise InputError(f"{given} is our own entry, and is not in the {division} division.")
        if own.division is not None:
            require("train")
        code = PickledCode.of(own.learn, given, ours.__name__)
        return cls(code, own.division, priors or own.priors, is_reference=own.division is None)


def _code_of(given: Any) -> Code:
    if callable(given):
        inner = given.func if isinstance(given, partial) else given
        return PickledCode.of(given, name_of(inner), getattr(inner, "__module__", "__main__"))
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"An entry is a function that takes a task, not {given!r:.60}.")
    word = os.fspath(given)
    if word.endswith(".py"):
        raise InputError(f"Say which function in the file you mean, as {word}:name.")
    if ":" not in word:
        raise unknown("entry", word, [*ours.ENTRIES, "file.py:name", "module:name"])
    code = NamedCode.of(word)
    return replace(code, label=f"{code.module}:{code.name}")  # its folder is no part of a result
