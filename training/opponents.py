"""What a learner trains against: a policy, itself, or a weighted mix."""

import os
from collections import defaultdict
from typing import Any

from numpy.typing import ArrayLike

from dicefootball.agents.agent import Agent, Wrapper, name_of
from dicefootball.agents.fingerprints import Fingerprint, fingerprint
from dicefootball.agents.foreign.hints import Hints
from dicefootball.agents.loading import Loader, without_memory
from dicefootball.agents.sources import members_of
from dicefootball.envs.mix import Mix, weighted
from dicefootball.envs.model.family import Family
from dicefootball.support.arrays import Vectors
from dicefootball.training.config import SELF, Config


def load_opponent(
    family: Family, config: Config, objects: dict[str, Any], trust: bool
) -> tuple[Mix[Agent | None], list[Fingerprint]]:
    """Its members, among which `self` is None, and their fingerprints."""
    members, fingerprints = list[tuple[Agent | None, float]](), []
    loader = Loader(family, Hints(trust))
    for name, weight in config.opponent.items():
        given = objects.get(name, name)
        policy = None if name == SELF else without_memory(loader.load(given))
        members.append((policy, weight))
        fingerprints.append(fingerprint(family, given, policy) if policy else Fingerprint(SELF))
    return weighted(members), fingerprints


class Latest(Agent):
    """`self` as an opponent: the learner as its round began."""

    policy: Agent

    def __call__(self, observations: Vectors) -> ArrayLike:
        return self.policy(observations)


class AssumedFrozen(Wrapper):
    """A user's live opponent. They wait while a run trains, so they cannot change it."""

    def __init__(self, inner: Agent) -> None:
        super().__init__(inner)
        self.frozen = True

    @classmethod
    def of(cls, member: Agent | None) -> Agent | None:
        return member if member is None or member.frozen else cls(member)


def named(opponent: Any) -> tuple[Any, dict[str, Any]]:
    """An opponent as a config holds it, and the Python objects that stand behind its names."""
    if isinstance(opponent, str | os.PathLike | dict | None):
        return opponent, {}
    weights, objects = defaultdict[str, float](float), dict[str, Any]()
    mix = members_of(opponent)
    for number, (member, weight) in enumerate(mix, 1):
        name = name_of(member)
        if not isinstance(member, str | os.PathLike):  # to resume, pass it again
            name = f"<Python object {name} {number}>" if len(mix) > 1 else f"<Python object {name}>"
            objects[name] = member
        weights[name] += weight
    return dict(weights), objects
