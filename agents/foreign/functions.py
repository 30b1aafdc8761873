"""Anything that can be called, and that no other file claims."""

from typing import Any

from numpy.typing import ArrayLike

from dicefootball.agents.agent import Agent, name_of
from dicefootball.agents.foreign.hints import Hints, doubt_logits, with_encoding
from dicefootball.envs.columns import columns_of
from dicefootball.envs.model.family import Family
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy, Stationary, rows, softmax
from dicefootball.support.arrays import Vectors
from dicefootball.support.errors import InputError


def read(family: Family, given: Any, hints: Hints) -> Agent:
    if not callable(given):
        raise InputError(
            f"{given!r:.80} is not an agent. Give a name, a run folder, a policy function, a torch "
            "module, a Stable-Baselines3 model, an [n, 2] table, or an object with reset and act."
        )
    if hints.describe_calls:
        return HintedFunction(given, family.first, hints)
    return Function(given)


class Function(Agent):
    """It keeps the policy contract as it is."""

    reading = "a function that returns probabilities"

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.stationary = self.repeatable = isinstance(policy, Stationary)

    def __call__(self, observations: Vectors) -> ArrayLike:
        return self._policy(observations)

    def public(self) -> Policy:
        return self._policy


class HintedFunction(Agent):
    """It takes another encoding, or returns logits."""

    def __init__(self, function: Any, game: Game, hints: Hints) -> None:
        self._function, self._hints, self.__name__ = function, hints, name_of(function)
        self.made_for = None if hints.observation == "vector" else game
        outputs = "logits" if hints.logits else "probabilities"
        self.reading = with_encoding(f"a function that returns {outputs}", hints.observation)

    def __call__(self, observations: Vectors) -> Any:
        if self.made_for is not None:
            observations = columns_of(self.made_for).encode(self._hints.observation, observations)
        outputs = self._function(observations)
        if not self._hints.logits:
            return outputs
        logits = rows(outputs)
        doubt_logits(logits)
        return softmax(logits)
