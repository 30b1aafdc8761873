"""The simplest policies, against which the others are measured."""

from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from dicefootball.agents.agent import Own, name_of
from dicefootball.envs.columns import columns_of, without_chances
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy, Stationary
from dicefootball.support.arrays import Floats, Vectors


def always(chance: float, observations: Vectors) -> Floats:
    return np.full((len(observations), 2), (1 - chance, chance))


def named(rulebook: str, observations: Vectors) -> dict[str, Vectors]:
    return {name: observations[:, i] for name, i in columns_of(rulebook).index.items()}


PRETRAINED = Path(__file__).parent.with_name("pretrained")
RANDOM, FIRST, SECOND = (Stationary(partial(always, chance)) for chance in (0.5, 0.0, 1.0))


class Handwritten(Own):
    def __init__(self, policy: Policy, made_for: Game) -> None:
        self._policy, self.__name__ = policy, name_of(policy)
        self.made_for = None if policy in (RANDOM, FIRST, SECOND) else made_for
        self.stationary = isinstance(policy, Stationary)

    def __call__(self, observations: Vectors) -> ArrayLike:
        return self._policy(observations)


def handwritten(game: Game) -> dict[str, Handwritten]:
    """`random`, and what RULEBOOK.py in this folder has for the game, if there is such a file."""
    agents = {"random": Handwritten(RANDOM, game)}
    if find_spec(name := f"{__name__}.{game.dice.rulebook}"):
        own = import_module(name)
        for label, policy in own.BASELINES.items():
            agents[label] = Handwritten(policy, without_chances(game))
        if game.name in own.HEURISTICS:
            agents["heuristic"] = Handwritten(own.HEURISTICS[game.name], game)
    return agents


def built_in_names(game: Game) -> list[str]:
    pretrained = ["pretrained"] if (PRETRAINED / game.name).is_dir() else []
    return [*handwritten(game), *pretrained, "optimal"]
