"""Runs an agent that is named as `file.py:name` or `module:name`, and reports its faults."""

import copy
import importlib
import pickle
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, Self, TypeVar

import cloudpickle

from dicefootball.agents.agent import Agent, Wrapper, name_of
from dicefootball.agents.imports import INSTALLED, Imports
from dicefootball.envs.model.family import Family
from dicefootball.support.errors import InputError

MAIN = "dicefootball_agent"  # the name of an agent's file as a module
T = TypeVar("T")


class Program:
    """A user's code, which runs with the modules that it would have if started in its folder."""

    def __init__(self, source: str, folder: Path, shares_folder: bool = False) -> None:
        self.source, self.folder = source, folder
        importlib.invalidate_caches()
        self._imports = Imports(folder, shares_folder)
        self._named_files = set[str]()  # which may be outside the folder

    @property
    def files(self) -> list[Path]:
        """Those of its own that it has imported so far."""
        own = {vars(module).get("__file__") for module in self._imports.modules.values()}
        return [Path(file) for file in own | self._named_files if file]

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """Whatever it raises is a fault in the agent, and is reported with its file and line."""
        with self._imports.in_place():
            callers = sys.argv, sys.dont_write_bytecode
            # Cached bytecode would miss an edit within the same second.
            sys.argv, sys.dont_write_bytecode = [self.source], True
            try:
                return function(*arguments)
            except (Exception, SystemExit) as error:
                raise InputError(self._blame(error)) from error
            finally:
                sys.argv, sys.dont_write_bytecode = callers

    def _blame(self, error: BaseException) -> str:
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename in self._named_files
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


class Code(Program):
    """Imports `source` as `python file.py` or `python -m module` would."""

    def __init__(self, source: str, folder: Path | None = None, shares_folder: bool = True) -> None:
        is_file = source.endswith(".py")
        folder = folder or (Path(source).resolve().parent if is_file else Path.cwd())
        # A module that the caller names, and has imported, may hold the network that it trained.
        super().__init__(source, folder, shares_folder and not is_file)
        if is_file:
            self.module = self._imports.modules[MAIN] = ModuleType(MAIN)
            self.run(self._execute, folder / Path(source).resolve().name)
        else:
            self.module = self.run(importlib.import_module, source)
            self._named_files.add(vars(self.module).get("__file__") or "")

    def _execute(self, file: Path) -> None:
        self.module.__file__ = str(file)
        self._named_files.add(str(file))
        exec(compile(file.read_bytes(), str(file), "exec"), vars(self.module))


def _is_library(file: str) -> bool:
    return file.startswith((*INSTALLED, str(Path(__file__).parent.parent)))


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
