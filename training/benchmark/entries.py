"""An entry: the function that learns, in a form that any worker can load afresh."""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.machinery import PathFinder
from operator import attrgetter
from pathlib import Path
from typing import Any

from dicefootball.agents.agent import name_of
from dicefootball.support.by_value import packed
from dicefootball.support.code import Code, Program
from dicefootball.support.errors import InputError, unknown
from dicefootball.support.imports import INSTALLED
from dicefootball.training.benchmark import functions, ours
from dicefootball.training.parcels import Parcel

Learn = Callable[[Any], Any]


@dataclass(frozen=True)
class Entry:
    label: str
    identity: str  # all that settles what it does, but for the files that it imports
    parcel: Parcel  # the code in its folder
    place: str = ""  # the file or the module, if it is named as `place:name`
    name: str = ""
    function: bytes = b""  # if it is not

    def load(self, spare: Path) -> tuple[Program, Learn]:
        folder = self.parcel.unpack(spare)
        if self.function:
            program = Program(self.label, folder)
            return program, program.run(pickle.loads, self.function)
        code = Code(self.place, folder, shares_folder=False)
        return code, code.run(attrgetter(self.name), code.module)


def entry_of(given: Any) -> Entry:
    if callable(given):
        return _of_function(given)
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"An entry is a function that takes a task, not {given!r:.60}.")
    word = os.fspath(given)
    if word in ours.ENTRIES:
        learn = pickle.dumps(ours.ENTRIES[word].learn)
        return Entry(word, ours.identity(word), Parcel(Path(__file__).parent, {}), function=learn)
    if word.endswith(".py"):
        raise InputError(f"Say which function in the file you mean, as {word}:name.")
    if ":" not in word:
        raise unknown("entry", word, [*ours.ENTRIES, "file.py:name", "module:name"])
    return _of_code(word)


def digests(folder: Path, files: list[Path]) -> dict[str, str]:
    """By each file's path from the folder. One that has gone is left out."""
    return {
        Path(os.path.relpath(file, folder)).as_posix(): hashlib.sha256(
            file.read_bytes()
        ).hexdigest()
        for file in files
        if file.is_file() and not str(file).startswith(INSTALLED)
    }


def _of_code(word: str) -> Entry:
    """It is loaded once here, so that a fault in it gets one error, and not one for each run."""
    place, _, name = word.rpartition(":")
    if place.endswith(".py"):
        file = Path(place).resolve()
        if not file.is_file():
            raise InputError(f"There is no file {place}.")
        folder, place = file.parent, file.name
    else:
        folder = _folder_of(place)
    code = Code(str(folder / place) if place.endswith(".py") else place, folder, False)
    if not callable(code.run(attrgetter(name), code.module)):
        raise InputError(f"{word} is not a function. An entry takes a task, and returns an agent.")
    source = Path(vars(code.module).get("__file__") or os.devnull).read_bytes()
    identity = f"{name} {hashlib.sha256(source).hexdigest()}"
    return Entry(f"{place}:{name}", identity, Parcel.of_code(folder), place, name)


def _of_function(function: Learn) -> Entry:
    inner = function.func if isinstance(function, partial) else function
    folder = _folder_of(getattr(inner, "__module__", None) or "__main__")
    whole = packed(function, "The entry")
    return Entry(name_of(inner), functions.digest(function), Parcel.of_code(folder), function=whole)


def _folder_of(module: str) -> Path:
    """The folder that the user's module is imported from, or else the working one."""
    if module == "__main__":
        script = getattr(sys.modules[module], "__file__", None)
        return Path(script).resolve().parent if script else Path.cwd()
    path = [str(Path.cwd()), *sys.path]
    spec = PathFinder.find_spec(module.partition(".")[0], path)
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    place = next(iter(places), None)
    return Path(place).resolve().parent if place and not place.startswith(INSTALLED) else Path.cwd()
