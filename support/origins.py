"""Tells a user's code from Python's, the libraries' and ours, and finds where it raised."""

import site
import sysconfig
import traceback
from pathlib import Path

from dicefootball.support.errors import InputError

MAX_CAUSE = 1000  # characters
LIBRARIES = (
    *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
    f"{Path(__file__).parent.parent}/",
    "<frozen ",
)


def is_users(file: str) -> bool:
    return not file.startswith(LIBRARIES)


def place_of(error: BaseException) -> str | None:
    """The file and the line at which the user's code last ran."""
    frames = [x for x in traceback.extract_tb(error.__traceback__) if is_users(x.filename)]
    return f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else None


def reason(error: BaseException, otherwise_in: str | None = None) -> str:
    """One line that says what went wrong, and where."""
    if isinstance(error, SystemExit):
        cause = (
            f"The code exited with status {error.code or 0}. "
            'Put the script\'s own work under `if __name__ == "__main__":`.'
        )
    elif isinstance(error, MemoryError):
        cause = f"It ran out of memory. {error}"
    else:
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    cause = " ".join(cause.split())[:MAX_CAUSE]
    place = place_of(error) or otherwise_in
    return f"{place}: {cause}" if place else cause
