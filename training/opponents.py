"""What a learner trains against: a policy, itself, or a weighted mix."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dicefootball.agents.asking import as_opponent
from dicefootball.agents.fingerprints import Fingerprint, fingerprint
from dicefootball.agents.reading import Hints
from dicefootball.agents.sources import load_policy
from dicefootball.envs.engines.opponent import Opponent
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy
from dicefootball.support.arrays import Vectors
from dicefootball.training.config import SELF, Config


def load_rivals(
    game: Game, config: Config, sources: dict[str, Any], trust: bool
) -> tuple[dict[str, Policy], list[Fingerprint]]:
    """The opponents but `self`, and every opponent's fingerprint."""
    agents = {name: sources.get(name, name) for name in config.opponent if name != SELF}
    rivals = {name: load_policy(game, agent, Hints(trust)) for name, agent in agents.items()}
    return rivals, [
        Fingerprint(SELF) if name == SELF else fingerprint(game, agents[name], rivals[name])
        for name in config.opponent
    ]


class Latest:
    """`self` as an opponent: the learner as its round began."""

    policy: Policy

    def __call__(self, observations: Vectors) -> ArrayLike:
        return self.policy(observations)


def opponent_of(game: Game, config: Config, rivals: dict[str, Policy], latest: Latest) -> Opponent:
    members = [rivals.get(name, latest) for name in config.opponent]
    if len(members) == len(rivals) == 1:
        return as_opponent(game, *members)
    weights = np.array(list(config.opponent.values()))
    return Opponent(members, (weights / weights.sum()).tolist())
