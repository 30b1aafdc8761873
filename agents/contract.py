"""The two kinds of agent: policies, and agents with memory."""

import os
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from typing_extensions import TypeIs

from dicefootball.envs.columns import Columns, columns_of
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy, checked_action, two_actions
from dicefootball.support.arrays import Floats, Vectors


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
    """A policy that takes the dict or the masked encoding, or only some of the columns."""

    columns: Columns
    encoding: str
    policy: Any
    blind: bool

    @classmethod
    def of(cls, game: Game, encoding: str, policy: Policy, blind: bool = False) -> Policy:
        """If `blind`, it is not shown a wild game's chances."""
        if encoding == "vector" and not blind:
            return policy
        return cls(columns_of(game, blind=blind), encoding, policy, blind)

    @property
    def reading(self) -> str:
        given = f"given the {self.encoding} encoding" + ", blind to the weights" * self.blind
        return f"{getattr(self.policy, 'reading', FUNCTION)}, {given}"

    def __call__(self, observations: Vectors) -> Any:
        return self.policy(self.columns.encode(self.encoding, observations))


def has_memory(agent: object) -> TypeIs[MemoryAgent]:
    return hasattr(agent, "reset") and hasattr(agent, "act")


def recall(agent: MemoryAgent, observation: Vectors) -> float:
    """Its chance of action 1. Ours leave the draw to the caller, whose seed then fixes it."""
    if hasattr(agent, "chance_of_action_1"):
        return float(agent.chance_of_action_1(observation))
    return checked_action(agent.act(observation))


def name_of(agent: object) -> str:
    if isinstance(agent, str | os.PathLike):
        return str(os.fspath(agent))
    return getattr(agent, "__name__", type(agent).__name__)


def softmax(logits: Floats) -> Floats:
    with np.errstate(invalid="ignore"):  # NaN is reported when the answer is checked
        return two_actions((1 + np.tanh((logits[:, 1] - logits[:, 0]) / 2)) / 2)


def likeliest(chance: Floats) -> Floats:
    """The chance of action 1 under the greedy policy. A tie goes to action 0, as with argmax."""
    return (chance > 0.5).astype(np.float64)
