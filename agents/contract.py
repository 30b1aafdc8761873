"""The two kinds of agent: policies, and agents with memory."""

from typing import Protocol, runtime_checkable

import numpy as np

from dicefootball.envs.columns import Vectors
from dicefootball.envs.policy import Floats, Policy


@runtime_checkable
class MemoryAgent(Protocol):
    """An agent with memory or its own randomness. It can only be measured by sampling."""

    def reset(self) -> None:
        """Called before each match."""

    def act(self, observation: Vectors, /) -> int:
        """Action 0 or 1, for one vector observation."""


Agent = Policy | MemoryAgent


def likeliest(chance: Floats) -> Floats:
    """The chance of action 1 under the greedy policy. A tie goes to action 0, as with argmax."""
    return (chance > 0.5).astype(np.float64)
