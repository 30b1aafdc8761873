"""What a critic estimates: a policy's true values in the Gymnasium env, against one opponent."""

from functools import cached_property

import numpy as np

from dicefootball.envs.model.game import Game
from dicefootball.evaluation.solutions.solution import Rows
from dicefootball.solver import exact
from dicefootball.support.arrays import Floats


class Evaluation(Rows):
    """A policy's true values against one opponent, in the same rows as a `Solution`.

    A value is the expected reward from a decision on, discounted at each step.

    Attributes:
        value: The expected return of an episode.
        states: The number of rows.
        policy: The policy that was evaluated.
    """

    def __init__(
        self, game: Game, policy: Floats | None, opponent: Floats, reward: str, gamma: float
    ) -> None:
        # With no policy, it is the best one.
        super().__init__(game, exact.returns(game, policy, opponent, reward == "goals", gamma))
        self._opponent = opponent

    @cached_property
    def action_values(self) -> Floats:
        """The value of each action, `[states, 2]`."""
        return np.asarray(self._best.payoffs[self._states][..., 0])

    @cached_property
    def visits(self) -> Floats:
        """How often each state is met in a match, on average and with no discount, `[states]`."""
        return np.asarray(exact.visits(self._game, self._best.table, self._opponent)[self._states])
