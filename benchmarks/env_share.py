"""The share of a default training run that is spent in the env, its opponent included."""

import tempfile
import time
from collections.abc import Callable
from typing import Any

from measure import GAMES, table

import dicefootball
from dicefootball.envs.adapters.sb3 import SB3Football

spent = 0.0


def timed(method: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(*arguments: Any) -> Any:
        global spent
        start = time.perf_counter()
        result = method(*arguments)
        spent += time.perf_counter() - start
        return result

    return wrapper


def row(game: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        before, start = spent, time.perf_counter()
        dicefootball.train(game, folder)
        seconds = time.perf_counter() - start
    return [game, f"{seconds:.0f} s", f"{(spent - before) / seconds:.1%}"]


SB3Football.step, SB3Football.reset = timed(SB3Football.step), timed(SB3Football.reset)
table(["Game", "Default train", "In the env"], map(row, GAMES))
