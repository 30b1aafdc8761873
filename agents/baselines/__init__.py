"""The simplest policies, against which the others are measured."""

from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from dicefootball.envs.columns import columns_of
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy, Stationary
from dicefootball.support.arrays import Floats, Vectors


def always(chance: float, observations: Vectors) -> Floats:
    return np.full((len(observations), 2), (1 - chance, chance))


def named(rulebook: str, observations: Vectors) -> dict[str, Vectors]:
    return {name: observations[:, i] for name, i in columns_of(rulebook).index.items()}


PRETRAINED = Path(__file__).parent.with_name("pretrained")
RANDOM, FIRST, SECOND = (Stationary(partial(always, chance)) for chance in (0.5, 0.0, 1.0))


def handwritten(game: Game) -> dict[str, Policy]:
    """`random`, and what RULEBOOK.py in this folder has for the game, if there is such a file."""
    if not find_spec(name := f"{__name__}.{game.dice.rulebook}"):
        return {"random": RANDOM}
    own = import_module(name)
    heuristic = {"heuristic": own.HEURISTICS[game.name]} if game.name in own.HEURISTICS else {}
    return {"random": RANDOM, **own.BASELINES, **heuristic}


def built_in_names(game: Game) -> list[str]:
    pretrained = ["pretrained"] if (PRETRAINED / game.name).is_dir() else []
    return [*handwritten(game), *pretrained, "optimal"]
