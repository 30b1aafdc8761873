"""What a critic estimates: a policy's true values in an env."""

from functools import cached_property
from typing import Any

import numpy as np

from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State
from dicefootball.evaluation.audits.audit import Audit, audit
from dicefootball.evaluation.audits.inputs import checked_samples
from dicefootball.evaluation.audits.rollout import Rollout, Truth
from dicefootball.evaluation.solutions.solution import Rows
from dicefootball.solver import exact
from dicefootball.solver.exact import Strategy
from dicefootball.support.arrays import Floats


class Evaluation(Rows):
    """A policy's true values. Against an opponent, it has the same rows as a `Solution`.

    A value is the expected reward from a step on, discounted at each step. With `seats="both"`, a
    seat that is not asked has a row too, in which both actions are worth the same.

    Attributes:
        value: The expected return of an episode.
        states: The number of rows.
        policy: The policy that was evaluated.
    """

    def __init__(
        self, game: Game, policy: Floats | None, opponent: Floats | None, reward: str, gamma: float
    ) -> None:
        # With no policy, it is the best one. With no opponent, the policy plays both seats.
        self._both_seats, self._by_goals, self._gamma = opponent is None, reward == "goals", gamma
        if opponent is None:
            assert policy is not None
            policy, opponent = exact.widened(game, policy), policy
        self._opponent = opponent
        strategy = exact.returns(game, policy, opponent, self._by_goals, gamma)
        super().__init__(game, strategy, self._both_seats)

    @cached_property
    def action_values(self) -> Floats:
        """The value of each action, `[states, 2]`."""
        return self._by_action(self._best)

    @cached_property
    def visits(self) -> Floats:
        """How often a seat meets each state in an average match, with no discount, `[states]`."""
        return self._visits(1.0)

    @cached_property
    def discounted_visits(self) -> Floats:
        """The same, but a visit at step t counts gamma to the power t, `[states]`.

        The policy gradient is the sum of these, times `action_values`, times the gradient of
        `probabilities`.
        """
        return self._visits(self._gamma)

    def audit(self, observations: Any, actions: Any, advantages: Any, mask: Any = None) -> Audit:
        """Tests a learner's rollout for bias. Its advantages must come from `critic`.

        Each array is `[steps, envs]`, or `[steps, envs, 2]` for both seats. Several rollouts go
        side by side, as more envs. They may be arrays of NumPy, torch or JAX.

        Args:
            observations: The vector at which each action was taken, along one more axis.
            actions: What the policy played.
            advantages: As the learner computed them, before any normalising.
            mask: True for the samples that the learner trains on. The default is all of them.

        Raises:
            InputError: If the arrays do not fit, or hold too few samples to tell.
        """
        arrays = observations, actions, advantages, mask
        samples = checked_samples(*arrays, rows_of=self.rows, both_seats=self._both_seats)
        return audit(Rollout(self._truth, samples))

    @cached_property
    def _truth(self) -> Truth:
        game, table = self._game, self._best.table
        endings = exact.endings(game, table, self._opponent)
        rewards = exact.returns(game, table, self._opponent, self._by_goals, gamma=0)
        return Truth(
            states=State.at(game, *self._states),
            chances=self.probabilities[:, 1],
            values=self.values,
            action_values=self.action_values,
            rewards=self._by_action(rewards),
            endings=self._by_action(endings),
            starts=self._visits(gamma=0.0),
            never_asked=endings.value,
            by_goals=self._by_goals,
            gamma=self._gamma,
        )

    def _by_action(self, strategy: Strategy) -> Floats:
        return np.asarray(strategy.payoffs[self._states][..., 0])

    def _visits(self, gamma: float) -> Floats:
        table = exact.visits(self._game, self._best.table, self._opponent, gamma)
        return np.asarray(table[self._states])
