"""The simplest policies, against which the others are measured."""

from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from dicefootball.agents.agent import Own, name_of
from dicefootball.envs.columns import without_chances
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy
from dicefootball.support.arrays import Floats, Vectors


def always(chance: float, observations: Vectors) -> Floats:
    return np.full((len(observations), 2), (1 - chance, chance))


PRETRAINED = Path(__file__).parent.with_name("pretrained")


class Handwritten(Own):
    def __init__(self, policy: Policy, made_for: Game | None, stationary: bool) -> None:
        self._policy, self.__name__, self.made_for = policy, name_of(policy), made_for
        self.stationary = stationary

    def __call__(self, observations: Vectors) -> ArrayLike:
        return self._policy(observations)


def constant(chance: float) -> Handwritten:
    return Handwritten(partial(always, chance), None, stationary=True)


def baseline_names(game: Game) -> list[str]:
    return ["random", *game.spec.baselines]


def baseline(game: Game, name: str) -> Policy:
    """A user's own policy is given as it is, to be read and checked like any other of theirs."""
    given = 0.5 if name == "random" else game.spec.baselines[name]
    if isinstance(given, str):
        if name == "heuristic":
            return Handwritten(resolve_name(given), game, stationary=False)
        return Handwritten(resolve_name(given), without_chances(game), stationary=True)
    if callable(given):
        return cast(Policy, given)
    return constant(float(given))


def built_in_names(game: Game) -> list[str]:
    pretrained = ["pretrained"] if (PRETRAINED / game.name).is_dir() else []
    return [*baseline_names(game), *pretrained, "optimal"]
