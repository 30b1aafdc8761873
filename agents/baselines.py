"""The simplest policies, against which the others are measured."""

import numpy as np

from dicefootball.envs.columns import Vectors, columns_of
from dicefootball.envs.policy import Floats, Policy, Steady, two_actions


def random(observations: Vectors) -> Floats:
    return np.full((len(observations), 2), 0.5)


def first_action(observations: Vectors) -> Floats:
    return two_actions(np.zeros(len(observations)))


def second_action(observations: Vectors) -> Floats:
    return two_actions(np.ones(len(observations)))


def never_tackle(observations: Vectors) -> Floats:
    return two_actions(observations[:, columns_of("pocket").index["decision=free_kick"]])


RANDOM, FIRST, SECOND = Steady(random), Steady(first_action), Steady(second_action)
BASELINES: dict[str, dict[str, Policy]] = {
    "torino": {"random": RANDOM, "odds": FIRST, "evens": SECOND},
    "pocket": {"random": RANDOM, "always-tackle": SECOND, "never-tackle": Steady(never_tackle)},
}
