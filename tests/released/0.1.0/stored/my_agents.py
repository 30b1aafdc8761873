"""A user's own file of agents, begun as a copy of agents/heuristics.py, imports and all."""

import numpy as np

from dicefootball.envs.columns import Vectors, columns_of
from dicefootball.envs.policy import Floats, Policy, two_actions


def named(rulebook: str, observations: Vectors) -> dict[str, Vectors]:
    return {name: observations[:, i] for name, i in columns_of(rulebook).index.items()}


def tackle_until_late(observations: Vectors) -> Floats:
    see = named("pocket", observations)
    return two_actions(~((see["clock"] < 0.04) & (see["position=wing"] > 0)))


def keep_them_guessing(observations: Vectors) -> Floats:
    see = named("torino", observations)
    return two_actions(np.where(see["decision=keeper"] > 0, 0.75, 0.25))


def moody(observations):
    """Plays any game, and heeds every column, so a wrong view of the match changes its answer."""
    counts = np.rint(observations * 60).astype(int)
    chance = (counts * np.arange(1, counts.shape[1] + 1)).sum(axis=1) % 17 / 16
    return np.stack([1 - chance, chance], axis=1)


class Restless:
    def reset(self):
        self.turns = 0

    def act(self, observation):
        self.turns += 1
        return (self.turns + int(observation[-2] > 0)) % 2


HEURISTICS: dict[str, Policy] = {"pocket": tackle_until_late, "torino": keep_them_guessing}
