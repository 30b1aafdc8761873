"""Runs a user's code that is named as `file.py:name` or `module:name`, and reports its faults."""

import importlib
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from dicefootball.support.errors import InputError
from dicefootball.support.imports import INSTALLED, Imports

MAIN = "dicefootball_agent"  # the name of the user's file as a module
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
        """Whatever it raises is a fault in that code, and is reported with its file and line."""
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
            or (frame.filename.startswith(str(self.folder)) and not is_library(frame.filename))
        ]
        where = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else self.source
        if isinstance(error, SystemExit):
            return (
                f"{where}: The code exited with status {error.code or 0}. "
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


def is_library(file: str) -> bool:
    return file.startswith((*INSTALLED, str(Path(__file__).parent.parent)))
