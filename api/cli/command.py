"""Makes a command of a list of flags: it calls the library, and prints the answer."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import asdict
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any

from typer import Exit

import dicefootball
from dicefootball.cli.flags import GAME_FLAGS, JSON_FLAG

COMMANDS: dict[str, Callable[..., None]] = {}
FOR_PRINTING = ("json", "full")  # the flags that the library does not take


def command(
    show: Callable[..., None] | None,
    *,
    document: Callable[[Any], object] | None = asdict,
    game_flags: bool = True,
    if_stopped: str = "",
    status: Callable[[Any], int] = lambda _: 0,
) -> Callable[[Callable[..., None]], None]:
    """`show` prints the answer, given it and the flags, unless the function prints for itself.

    `document` is the answer for --json, and `if_stopped` says how to go on.
    """

    def register(declared: Callable[..., None]) -> None:
        @wraps(declared)
        def call(**flags: Any) -> None:
            given = {k: v for k, v in flags.items() if v is not None and k not in FOR_PRINTING}
            try:
                with _interruptible(), _diverted() if show else nullcontext():
                    answer = getattr(dicefootball, declared.__name__)(**given)
            except (KeyboardInterrupt, OSError):
                if if_stopped:
                    print(f"Stopped. What was saved is safe. {if_stopped}", file=sys.stderr)
                raise
            if document and flags["json"]:
                print(json.dumps(document(answer), default=os.fspath))
            elif show:
                show(answer, **flags)
            raise Exit(int(status(answer)))

        shared = (GAME_FLAGS if game_flags else {}) | (JSON_FLAG if document else {})
        added = [
            Parameter(k, Parameter.KEYWORD_ONLY, default=None, annotation=v)
            for k, v in shared.items()
        ]
        vars(call)["__signature__"] = Signature([*signature(declared).parameters.values(), *added])
        COMMANDS[declared.__name__] = call

    return register


@contextmanager
def _diverted() -> Iterator[None]:
    """Sends whatever an agent prints, from Python or from C, to standard error."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Ctrl-C that lands as a Numba kernel returns comes out as the cause of a SystemError."""
    try:
        yield
    except SystemError as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            raise cause from None
        raise
