"""Imports the code of an agent named as `file.py:name` or `module:name`."""

import hashlib
import importlib
import sys
from pathlib import Path
from types import ModuleType

_neighbours: set[str] = set()  # the modules that the last file imported from its own folder


def import_source(source: str) -> ModuleType:
    """Finds imports as `python file.py` or `python -m module` would."""
    path = Path(source).resolve()
    is_file = source.endswith(".py")
    folder = path.parent if is_file else Path.cwd()
    sys.path.insert(0, str(folder))
    try:
        return _run(path) if is_file else importlib.import_module(source)
    finally:
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # for what it imports later


def _run(path: Path) -> ModuleType:
    # Two versions of an agent may each have a model.py beside them, and must not share one.
    while _neighbours:
        sys.modules.pop(_neighbours.pop(), None)
    code, before = path.read_bytes(), set(sys.modules)
    name = f"dicefootball_agent_{hashlib.sha256(bytes(path) + code).hexdigest()[:16]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        # From the source, not from cached bytecode, which misses an edit within the same second.
        exec(compile(code, path, "exec"), vars(module))
    finally:
        _neighbours.update(n for n in set(sys.modules) - before if _is_in(path.parent, n))
    return module


def _is_in(folder: Path, module: str) -> bool:
    top = module.partition(".")[0]
    if (folder / f"{top}.py").is_file():
        return True
    return str(folder / top) in getattr(sys.modules.get(top), "__path__", ())
