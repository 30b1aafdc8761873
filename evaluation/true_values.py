"""What a critic estimates: a policy's true values in the Gymnasium env, against one opponent."""

from functools import cached_property

import numpy as np

from dicefootball.envs.model.game import Game
from dicefootball.evaluation.solution import Rows
from dicefootball.solver import exact
from dicefootball.support.arrays import Floats


class Evaluation(Rows):
    """Values are expected rewards from a decision on, discounted by step.

    `value` is an episode's expected return. It counts goals inside `reset`, which no row does.
    """

    def __init__(
        self, game: Game, policy: Floats | None, opponent: Floats, reward: str, gamma: float
    ) -> None:
        """With no policy, it is the best one."""
        super().__init__(game, exact.returns(game, policy, opponent, reward == "goals", gamma))
        self._opponent = opponent

    @cached_property
    def action_values(self) -> Floats:
        """[states, 2]"""
        return np.asarray(self._best.payoffs[self._states][..., 0])

    @cached_property
    def visits(self) -> Floats:
        """[states] expected in a match, with no discount."""
        return np.asarray(exact.visits(self._game, self._best.table, self._opponent)[self._states])
