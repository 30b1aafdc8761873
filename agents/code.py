"""Runs an agent named as `file.py:name` or `module:name`, apart from any other.

Two versions of an agent may each have a model.py beside them. So an agent's own modules, and its
own places on `sys.path`, are there only while it is loading or being called.
"""

import copy
import importlib
import os
import pickle
import pkgutil
import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any, Self, TypeVar

import cloudpickle

from dicefootball.agents.agent import Agent, Wrapper, name_of
from dicefootball.envs.model.family import Family
from dicefootball.support.errors import InputError

MAIN = "dicefootball_agent"  # the name of an agent's file as a module
NEVER_HIDDEN = {*sys.stdlib_module_names, "__main__", "dicefootball"}
LIBRARIES = tuple(map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
T = TypeVar("T")
_ONE_AT_A_TIME = threading.RLock()


class Code:
    """Imports `source` as `python file.py` or `python -m module` would."""

    def __init__(self, source: str, folder: Path | None = None) -> None:
        self.source, is_file = source, source.endswith(".py")
        self.folder = folder or (Path(source).resolve().parent if is_file else Path.cwd())
        self._path, self._modules = [str(self.folder)], dict[str, ModuleType]()
        importlib.invalidate_caches()
        self._names = {module.name for module in pkgutil.iter_modules(self._path)} - NEVER_HIDDEN
        if is_file:
            self.module = self._modules[MAIN] = ModuleType(MAIN)
            self.module.__file__ = file = str(self.folder / Path(source).resolve().name)
            self.run(
                lambda: exec(compile(Path(file).read_bytes(), file, "exec"), vars(self.module))
            )
        else:
            self.module = self.run(importlib.import_module, source)

    @property
    def files(self) -> list[Path]:
        """Those of its own that it has imported so far."""
        modules = {self.module, *self._modules.values()}
        return [Path(file) for module in modules if (file := vars(module).get("__file__"))]

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """Whatever it raises is a fault in the agent, and is reported with its file and line."""
        with _ONE_AT_A_TIME:
            hidden = {name: sys.modules.pop(name) for name in self._namesakes()}
            sys.modules.update(self._modules)
            last, outer = next(reversed(sys.modules)), (sys.path, sys.argv, sys.dont_write_bytecode)
            # Cached bytecode would miss an edit within the same second.
            sys.path, sys.argv, sys.dont_write_bytecode = self._path + sys.path, [self.source], True
            try:
                return function(*arguments)
            except (Exception, SystemExit) as error:
                raise InputError(self._blame(error)) from error
            finally:
                if sys.path != self._path + outer[0] or next(reversed(sys.modules)) != last:
                    self._keep_imports(last, outer[0])
                for name in self._modules:
                    sys.modules.pop(name, None)
                sys.modules.update(hidden)
                sys.path, sys.argv, sys.dont_write_bytecode = outer

    def _namesakes(self) -> list[str]:
        """Modules from elsewhere that have the names of its own."""
        taken = sys.modules.keys() & {*self._names, *self._modules}
        tops = {name for name in taken if name in self._modules or not self._holds(name)}
        return [name for name in sys.modules if name.partition(".")[0] in tops] if tops else []

    def _keep_imports(self, last: str, outer_path: list[str]) -> None:
        for place in sys.path:
            if place not in self._path + outer_path:
                (outer_path if str(place).startswith(LIBRARIES) else self._path).append(place)
        new = set(takewhile(last.__ne__, reversed(sys.modules)))
        tops = {*self._modules, *(name for name in new if "." not in name and self._holds(name))}
        self._modules |= {name: sys.modules[name] for name in new if name.partition(".")[0] in tops}

    def _holds(self, name: str) -> bool:
        facts = getattr(sys.modules[name], "__dict__", {})
        places = facts.get("__path__") or [facts.get("__file__") or ""]
        own = {os.path.abspath(place) for place in self._path}  # noqa: PTH100 (Path is slow)
        return any(place and str(Path(place).absolute().parent) in own for place in places)

    def _blame(self, error: BaseException) -> str:
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == getattr(getattr(self, "module", None), "__file__", None)
            or (frame.filename.startswith(str(self.folder)) and not _is_library(frame.filename))
        ]
        where = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else self.source
        if isinstance(error, SystemExit):
            return (
                f"{where}: The agent exited with status {error.code or 0}. "
                'Put the script\'s own work under `if __name__ == "__main__":`.'
            )
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        return f"{where}: {kind}{error}".replace(MAIN, self.source)


def _is_library(file: str) -> bool:
    return file.startswith((*LIBRARIES, str(Path(__file__).parent.parent)))


class Coded(Wrapper):
    """An agent that runs inside its own Code."""

    def __init__(self, code: Code, inner: Agent) -> None:
        super().__init__(inner)
        self.code, self.__name__ = code, name_of(inner.public())

    def guard(self, method: Callable[..., T], *arguments: Any) -> T:
        return self.code.run(method, *arguments)

    @property
    def source_files(self) -> list[Path]:
        return self.code.files

    def fitted(self, family: Family) -> Agent:
        inner = self.guard(self.inner.fitted, family)
        return self if inner is self.inner else Coded(self.code, inner)

    def snapshot(self) -> Agent | None:
        inner = self.guard(self.inner.snapshot)
        return inner and Coded(self.code, inner)

    def public(self) -> Self:
        return self

    def __getattr__(self, name: str) -> Any:
        """It stands in for the user's own object."""
        found = getattr(self.inner.public(), name)
        return partial(self.code.run, found) if name in ("reset", "act") else found

    def __deepcopy__(self, memo: dict[int, Any]) -> "Coded":
        return Coded(self.code, self.code.run(copy.deepcopy, self.inner, memo))

    def __reduce__(self) -> tuple[Any, ...]:
        code = self.code
        return _reload, (code.source, code.folder, code.run(cloudpickle.dumps, self.inner))


def _reload(source: str, folder: Path, agent: bytes) -> Coded:
    code = Code(source, folder)
    return Coded(code, code.run(pickle.loads, agent))
