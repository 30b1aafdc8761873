"""What a learner trains against: a policy, itself, or a weighted mix."""

import os
from collections import defaultdict
from typing import Any

from numpy.typing import ArrayLike

from dicefootball.agents.asking import as_opponent
from dicefootball.agents.contract import name_of
from dicefootball.agents.fingerprints import Fingerprint, fingerprint
from dicefootball.agents.mixes import Mix, weighted
from dicefootball.agents.reading import Hints
from dicefootball.agents.sources import load_policy, members_of
from dicefootball.envs.engines.opponent import Opponent
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy
from dicefootball.support.arrays import Vectors
from dicefootball.training.config import SELF, Config


def load_rivals(
    game: Game, config: Config, sources: dict[str, Any], trust: bool
) -> tuple[Mix[Policy | None], list[Fingerprint]]:
    """The opponents, among which `self` is None, and their fingerprints."""
    agents = {name: sources.get(name, name) for name in config.opponent if name != SELF}
    rivals = {name: load_policy(game, agent, Hints(trust)) for name, agent in agents.items()}
    return weighted((rivals.get(name), weight) for name, weight in config.opponent.items()), [
        Fingerprint(SELF) if name == SELF else fingerprint(game, agents[name], rivals[name])
        for name in config.opponent
    ]


class Latest:
    """`self` as an opponent: the learner as its round began."""

    policy: Policy

    def __call__(self, observations: Vectors) -> ArrayLike:
        return self.policy(observations)


def opponent_of(game: Game, rivals: Mix[Policy | None], latest: Latest) -> Opponent:
    opponent = as_opponent(game, rivals.map(lambda rival: latest if rival is None else rival))
    return opponent._replace(tabulate=None) if opponent.members[0] is latest else opponent


def named(opponent: Any) -> tuple[Any, dict[str, Any]]:
    """An opponent as a config holds it, and the Python objects that stand behind its names."""
    if isinstance(opponent, str | os.PathLike | dict | None):
        return opponent, {}
    weights, objects = defaultdict[str, float](float), dict[str, Any]()
    for number, (member, share) in enumerate(mix := members_of(opponent), 1):
        name = name_of(member)
        if not isinstance(member, str | os.PathLike):  # to resume, pass it again
            name = f"<Python object {name}{f' {number}' * (len(mix) > 1)}>"
            objects[name] = member
        weights[name] += share
    return dict(weights), objects
