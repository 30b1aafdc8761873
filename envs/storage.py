"""Reads files up to a limit, and writes them whole or not at all."""

import os
from pathlib import Path

from dicefootball.envs.errors import InputError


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


def read(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is over the limit of {limit // 1_000_000} MB.")
    return content
