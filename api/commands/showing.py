"""Watching and playing."""

from pathlib import Path
from typing import Any

from dicefootball.envs.model.options import load_family
from dicefootball.evaluation import playing, watching
from dicefootball.evaluation.records import Record
from dicefootball.rules import GameSpec
from dicefootball.support.storage import PathLike


def watch(
    game: str | GameSpec,
    a: Any = None,
    b: Any = None,
    *,
    out: PathLike | None = None,
    replay: PathLike | None = None,
    seed: int | None = None,
    delay: float = 0,
    trust: bool = False,
    **options: Any,
) -> Record:
    """Prints one match roll by roll, `delay` seconds apart, and saves it as a .gif or a .jsonl.

    With `replay`, a saved .jsonl takes the place of the agents.
    """
    family = load_family(game, options)
    path = None if out is None else watching.checked_out(Path(out))
    if replay is None:
        record = watching.new_match(family, a, b, seed, trust)
    else:
        record = watching.saved_match(Path(replay), family.first, others=(a, b, seed, *options))
    if path is not None:
        watching.save(record, path)
    watching.show(record, delay)
    return record


def play(
    game: str | GameSpec,
    against: Any = None,
    *,
    seed: int | None = None,
    trust: bool = False,
    **options: Any,
) -> playing.Review | None:
    """Lets a person play a match in the terminal, then reviews it. None if they leave early.

    The opponent is `heuristic` unless another is given, or `optimal` in a game that has none.
    """
    return playing.host_match(load_family(game, options), against, seed, trust)
