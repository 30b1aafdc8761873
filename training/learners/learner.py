"""What the training loop asks of an algorithm."""

from typing import Protocol

from dicefootball.agents.saved import Trained
from dicefootball.agents.tensors import Tensors

REPLAY = "replay/"  # how the names of a replay buffer's tensors start


class Learner(Protocol):
    def start(self, seed: int) -> None:
        """Starts new matches and reseeds. Done at every checkpoint, so a resume goes the same."""

    def learn(self, done: float) -> None:
        """Plays one round and learns from it. `done` is the fraction of the run that is over."""

    def current(self) -> Trained:
        """The policy as it stands, which is the opponent in self-play."""

    def agent(self) -> Trained:
        """The policy that is saved and graded."""

    def state(self) -> Tensors:
        """All that a resumed run needs."""

    def restore(self, state: Tensors) -> None: ...
