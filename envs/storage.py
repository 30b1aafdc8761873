"""Writes files whole or not at all, and reads back the versioned JSON that we wrote."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dicefootball.envs.errors import InputError

LOCK = ".lock"


def write(path: Path, content: bytes | str) -> None:
    """A kill or a full disk leaves the old file as it was."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_new(path: Path, content: bytes | str) -> None:
    check_new(path)
    write(path, content)


def check_new(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} already exists, and is never overwritten. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)


def write_json(path: Path, document: dict[str, Any]) -> None:
    write(path, json.dumps(document, indent=2, allow_nan=False) + "\n")


def read_json(path: Path, kind: str, latest: int) -> dict[str, Any]:
    try:
        return versioned(json.loads(path.read_bytes()), path, kind, latest)
    except (OSError, json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None


def versioned(document: object, source: object, kind: str, latest: int) -> dict[str, Any]:
    if not isinstance(document, dict) or document.get("format") != kind:
        raise InputError(f"{source} is damaged, or is not a {kind} file.")
    if document.get("version") not in range(1, latest + 1):
        raise InputError(
            f"{source} has format version {document.get('version')}, and this release reads up "
            f"to {latest}. Upgrade dicefootball."
        )
    return document


def is_empty(folder: Path) -> bool:
    """Whether it holds nothing but what a killed start can leave."""
    return all(p.name == LOCK or p.match(".*.part") for p in folder.glob("*"))


@contextmanager
def claim(folder: Path, marker: str) -> Iterator[None]:
    """Holds a folder that is new, empty or has our `marker` file, against other processes."""
    if folder.is_file() or not (is_empty(folder) or (folder / marker).exists()):
        raise InputError(f"{folder} already holds other files. Choose a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another process is using {folder}. Wait, or choose another.") from None
    with held:
        yield
