"""Finds the files that an entrant is made of, so that a rerun can tell whether it has changed."""

import hashlib
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

LIBRARIES = (*map(sysconfig.get_path, ("stdlib", "purelib")), "/proc", "/sys", "/dev")
# Compiled code opens weights unseen, and an agent may not open them until it plays.
WEIGHTS = re.compile(r"""["']([^"'\n]{1,200}\.(?:safetensors|onnx|pth?|np[yz]|h5|ckpt|pkl))["']""")


@contextmanager
def watching_files() -> Iterator[set[Path]]:
    """Collects the user's files that are imported or read inside the block."""
    files, opened, known = set[Path](), set[str](), set(sys.modules)

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str) and arguments[1] in ("r", "rb"):
            opened.add(arguments[0])

    sys.addaudithook(note)
    yield files
    modules = (sys.modules[name] for name in set(sys.modules) - known)
    imported = [getattr(module, "__dict__", {}).get("__file__") for module in modules]
    for path in (Path(name).absolute() for name in [*opened, *imported] if name):
        if path.suffix != ".pyc" and not any(map(path.is_relative_to, LIBRARIES)):
            files.add(path)


def digests(files: set[Path], named: ModuleType | None) -> list[str]:
    """Of these files, of the `named` module even if installed, and of weights that they name."""
    paths = {*files, Path(getattr(named, "__file__", None) or "")}
    for source in [path for path in paths if path.suffix == ".py" and path.is_file()]:
        for name in WEIGHTS.findall(source.read_text("utf-8", "replace")):
            paths |= {source.parent / name, Path(name)}
    found = set()
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            found.add(hashlib.file_digest(file, "sha256").hexdigest())
    return sorted(found)
