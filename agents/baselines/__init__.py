"""The simplest policies, against which the others are measured."""

from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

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
    def __init__(self, policy: Policy, made_for: Game | None) -> None:
        self._policy, self.__name__, self.made_for = policy, name_of(policy), made_for
        self.stationary = isinstance(policy, Stationary)

    def __call__(self, observations: Vectors) -> ArrayLike:
        return self._policy(observations)


def baseline_names(game: Game) -> list[str]:
    return ["random", *game.spec.baselines]


def baseline(game: Game, name: str) -> Policy:
    """A user's own policy is given as it is, to be read and checked like any other of theirs."""
    given = 0.5 if name == "random" else game.spec.baselines[name]
    if isinstance(given, str):
        reads_chances = name == "heuristic"
        return Handwritten(resolve_name(given), game if reads_chances else without_chances(game))
    if callable(given):
        return cast(Policy, given)
    return Handwritten(Stationary(partial(always, float(given))), None)


def built_in_names(game: Game) -> list[str]:
    pretrained = ["pretrained"] if (PRETRAINED / game.name).is_dir() else []
    return [*baseline_names(game), *pretrained, "optimal"]
