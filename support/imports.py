"""Gives an agent's code the modules that it would have as a program of its own.

Two versions of an agent may each have a model.py beside them, and the caller may have a third.
So while the agent runs, the path is that of a fresh Python in its folder, and every module that
is not an installed library is put away. One rule then says what an import gives:

1. If that path has the module in one of the agent's own places, the agent gets a copy of its own.
2. Anything else is shared with the caller, who lends it if the agent cannot find it.
"""

import json
import os
import site
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

Modules = dict[str, ModuleType]
NEVER_PUT_AWAY = {*sys.stdlib_module_names, "__main__", "dicefootball"}
INSTALLED = (
    *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
)
_ONE_AT_A_TIME = threading.RLock()


class Imports:
    def __init__(self, folder: Path, shares_folder: bool) -> None:
        """With `shares_folder`, what the caller has imported from that same folder is shared."""
        self.modules: Modules = {}  # its own
        self._folder, self._shares_folder = str(folder), shares_folder
        self._path = [self._folder, *_fresh_path()]
        self._shared = set[str]()  # the names of the modules that need not be put away
        self._callers = dict[str, list[str]]()  # the others, and where each of them is
        self._seen: tuple[int, str] | None = None  # sys.modules, when those two were last right

    @contextmanager
    def in_place(self) -> Iterator[None]:
        with _ONE_AT_A_TIME:
            if _stamp() != self._seen:
                self._sort_callers_modules()
            put_away = {
                name: sys.modules.pop(name) for name in self._callers if name in sys.modules
            }
            lender = _Lender(self, put_away, sys.path)
            sys.modules.update(self.modules)
            sys.meta_path.insert(0, lender)
            sys.path, before, length = self._path, _stamp(), len(self._path)
            try:
                yield
            finally:
                self._path = sys.path  # it may have made a new list
                if has_imported := _stamp() != before:
                    self._keep_own_modules()
                sys.path = lender.path
                sys.meta_path.remove(lender)
                if len(self._path) != length:
                    self._hand_over_library_places()
                for name in self.modules:
                    sys.modules.pop(name, None)
                sys.modules.update(put_away)
                self._seen = None if has_imported else _stamp()

    def is_own(self, places: Sequence[str]) -> bool:
        """Whether a top-level module that is in these places is the agent's."""
        others = {os.path.abspath(place) for place in _fresh_path()} - {self._folder}  # noqa: PTH100
        own = {os.path.abspath(place) for place in self._path} - others  # noqa: PTH100
        return any(_parent(place) in own and not place.startswith(INSTALLED) for place in places)

    def lends(self, name: str, found: ModuleSpec | None) -> bool:
        """Whether the agent, whose own path gives `found`, is to have the caller's module."""
        places = _places(found)
        if found is not None and (places != self._callers[name] or self.is_own(places)):
            return False
        self._shared.update(other for other in self._callers if _top(other) == name)
        return True

    def _sort_callers_modules(self) -> None:
        self._callers = {}
        for name in sorted(sys.modules.keys() - self._shared):  # a package before its parts
            if _top(name) in self._shared or self._is_shared(name):
                self._shared.add(name)
            else:
                self._callers[name] = _places_of(sys.modules[name])

    def _is_shared(self, name: str) -> bool:
        if "." in name:  # it goes with its package
            return _top(name) not in sys.modules
        if name in NEVER_PUT_AWAY or sys.modules[name] is None:
            return True
        places = _places_of(sys.modules[name])
        if not places:  # compiled libraries keep such modules of their own
            return name.startswith("_")
        if self._shares_folder and all(_parent(place) == self._folder for place in places):
            return True
        is_installed = all(place.startswith(INSTALLED) for place in places)
        return is_installed and not self._folder_has(name)

    def _folder_has(self, name: str) -> bool:
        if PathFinder.find_spec(name, [self._folder]) is None:
            return False
        # A bare folder with a library's name, such as wandb/, does not hide the library.
        return self.is_own(_places(PathFinder.find_spec(name, self._path)))

    def _keep_own_modules(self) -> None:
        new = sys.modules.keys() - self._shared - self.modules.keys()
        tops = set(self.modules)
        for name in new:
            if "." not in name and self.is_own(_places_of(sys.modules[name])):
                tops.add(name)
        self.modules |= {name: sys.modules[name] for name in new if _top(name) in tops}

    def _hand_over_library_places(self) -> None:
        """A library that it was the first to import may have added to the path, for everyone."""
        for place in self._path:
            if str(place).startswith(INSTALLED) and place not in [*sys.path, *_fresh_path()]:
                sys.path.append(place)


class _Lender:
    """The first finder while an agent runs. It is the loader of whatever it lends, too."""

    def __init__(self, imports: Imports, put_away: Modules, path: list[str]) -> None:
        self._imports, self._put_away, self.path = imports, put_away, path

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if "." in name or name in NEVER_PUT_AWAY:
            return None
        found = PathFinder.find_spec(name)
        if name in self._put_away and self._imports.lends(name, found):
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        return None if found else PathFinder.find_spec(name, self.path)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        """An import gives whatever this leaves in sys.modules under the name."""
        for name, lent in self._put_away.items():
            if _top(name) == module.__name__:
                sys.modules[name] = lent


@cache
def _fresh_path() -> list[str]:
    """What sys.path has in a new process, before any program has added to it."""
    command = sys.executable, "-P", "-c", "import json, sys; print(json.dumps(sys.path))"
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    return json.loads(printed.splitlines()[-1])  # type: ignore[no-any-return]


def _stamp() -> tuple[int, str]:
    """It changes whenever a module is imported."""
    return len(sys.modules), next(reversed(sys.modules))


def _places_of(module: object) -> list[str]:
    return _places(getattr(module, "__dict__", {}).get("__spec__"))


def _places(spec: ModuleSpec | None) -> list[str]:
    """A package's folders, or a module's file."""
    if spec is None:
        return []
    file = spec.origin if spec.has_location else None
    places = spec.submodule_search_locations or ([file] if file else [])
    return [os.path.abspath(place) for place in places]  # noqa: PTH100 (Path is slow)


def _parent(place: str) -> str:
    return os.path.dirname(place)  # noqa: PTH120


def _top(name: str) -> str:
    return name.partition(".")[0]
