"""The options of `reset`, by which a single env may choose a level or a state to start from."""

from typing import Any
from warnings import warn

import numpy as np

from dicefootball.envs.model.clock import ASK
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.levels import LEVELS, checked_level, find_level
from dicefootball.envs.model.state import State
from dicefootball.envs.observations import observer_of
from dicefootball.support.arrays import Vectors
from dicefootball.support.errors import InputError


def start_of(
    game: Game, options: dict[str, Any], encoding: str, rng: np.random.Generator
) -> tuple[State | None, int | None]:
    """The state to start from, unless it is the kick-off, and the match's level."""
    warn_of_unknown(options, ("observation", "level") if game.wild else ("observation",))
    start, level = None, options.get("level") if game.wild else None
    level = None if level is None else checked_level(level)
    if options.get("observation") is not None:
        start = _state(game, options["observation"], level)
        level = start.level
    elif level is None and game.levels:
        level = game.levels[rng.integers(len(game.levels))]
    if (encoding == "index" or not game.levels) and level != game.first_level:
        raise InputError(f"This env of {game} keeps its dice, and takes no other level.")
    return start, level


def warn_of_unknown(options: dict[str, Any], known: tuple[str, ...]) -> None:
    """They are not refused, since wrappers and PettingZoo's tests pass options of their own."""
    for name in options.keys() - known:
        warn(f"reset ignores the option {name!r}. It takes {' and '.join(known)}.", stacklevel=1)


def _state(game: Game, observation: Any, level: int | None) -> State:
    """From player_0's vector. Unless its `level` is given, a wild game's dice are searched for."""
    observer, vector = observer_of(game), _vector(game, observation)
    chances, plain = observer.columns.chances, vector.copy()
    if game.levels and level is None:
        dice: Any = (vector[chances].reshape(-1, 6) + 1) / 6
        found = (find_level(dice, among) for among in (game.levels, LEVELS))
        if (level := next((x for x in found if x is not None), None)) is None:
            raise InputError("No level has this observation's dice. Make the env with dice=FILE.")
    plain[chances] = observer.templates[0, 0, chances]
    if found_at := observer.locate(plain[None]):
        fields = found_at.period, found_at.clock, found_at.lead, found_at.node
        period, clock, lead, node = (int(field[0]) for field in fields)
        state = State(game, period, clock, lead, node, level)
        is_asked = game.tables.moves.due[int(clock > 0), node] == ASK
        is_over = period == len(game.clock.after)
        if is_asked and not is_over and abs(observer.one(state) - vector).max() < 1e-4:
            return state
    raise InputError(
        f"This observation is of no decision in {game}"
        + (f" on level {level}" if level is not None else "")
        + ". It may be of a finished match, or of an env with other options."
    )


def _vector(game: Game, observation: Any) -> Vectors:
    width = len(observer_of(game).columns.index)
    try:
        vector = np.array(observation, np.float32)
    except (TypeError, ValueError):
        vector = np.zeros(0, np.float32)
    if vector.shape != (width,) or not np.isfinite(vector).all():
        raise InputError(
            f"The option observation takes player_0's vector, which is {width} finite numbers, "
            + (f"not the shape {vector.shape}." if vector.ndim > 1 else f"not {observation!r:.60}.")
        )
    return vector
