"""The two kinds of agent: policies, and agents with memory."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from dicefootball.envs.columns import Vectors, columns_of
from dicefootball.envs.game import Game
from dicefootball.envs.policy import Floats, Policy, two_actions


@runtime_checkable
class MemoryAgent(Protocol):
    """An agent with memory or its own randomness. It can only be measured by sampling."""

    def reset(self) -> None:
        """Called before each match."""

    def act(self, observation: Vectors, /) -> int:
        """Action 0 or 1, for one vector observation."""


Agent = Policy | MemoryAgent
FUNCTION = "a function that returns probabilities"


@dataclass(frozen=True)
class OnFields:
    """A policy that takes the dict or the masked encoding."""

    rulebook: str
    encoding: str
    policy: Any

    @classmethod
    def of(cls, game: Game, encoding: str, policy: Policy) -> Policy:
        return policy if encoding == "vector" else cls(game.dice.rulebook, encoding, policy)

    @property
    def reading(self) -> str:
        return f"{getattr(self.policy, 'reading', FUNCTION)}, given the {self.encoding} encoding"

    def __call__(self, observations: Vectors) -> Any:
        return self.policy(columns_of(self.rulebook).encode(self.encoding, observations))


def name_of(agent: object) -> str:
    return getattr(agent, "__name__", type(agent).__name__)


def softmax(logits: Floats) -> Floats:
    with np.errstate(invalid="ignore"):  # NaN is reported when the answer is checked
        return two_actions((1 + np.tanh((logits[:, 1] - logits[:, 0]) / 2)) / 2)


def likeliest(chance: Floats) -> Floats:
    """The chance of action 1 under the greedy policy. A tie goes to action 0, as with argmax."""
    return (chance > 0.5).astype(np.float64)
