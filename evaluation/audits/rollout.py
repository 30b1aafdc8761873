"""A learner's samples in the order of play, each beside what is true of it."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicefootball.envs.model.clock import EXTRA_HALVES, HALVES, SHOOT_OUT
from dicefootball.envs.model.state import State
from dicefootball.evaluation.audits.inputs import Samples
from dicefootball.support.arrays import Flags, Floats, Ints
from dicefootball.support.errors import InputError

STAGES = (*HALVES, *EXTRA_HALVES, SHOOT_OUT)
FEWEST_DECISIONS, FEWEST_MATCHES = 4096, 100


class Truth(NamedTuple):
    """The arrays have an evaluation's rows."""

    states: State
    chances: Floats  # of action 1
    values: Floats
    action_values: Floats
    rewards: Floats  # [row, action] that the step is expected to pay
    endings: Floats  # [row, action] the chance that the step ends the match
    visits: Floats
    never_asked: float  # the chance that a match is over before its first step
    by_goals: bool
    gamma: float


class Rollout:
    """Arrays are [step, seat], or [step, 1] where the seats agree.

    Each env's steps follow the last env's. Those at full time are left out.
    """

    def __init__(self, truth: Truth, samples: Samples) -> None:
        self.truth, self.samples, game = truth, samples, truth.states.game
        playing = samples.rows[..., 0] >= 0
        self.env, self.step = (x[:, None] for x in np.nonzero(playing))
        rows, self.action = samples.rows[playing], samples.actions[playing]
        self.advantage, self.trained = samples.advantages[playing], samples.trained[playing]

        stages = np.array([STAGES.index(period.name) for period in game.periods[:-1]])
        stage, clock = stages[truth.states.period], truth.states.clock
        elapsed = stage * (game.half_length + 1) - clock
        _check_order(elapsed[samples.rows], playing)
        self.stage, self.lead = stage[rows[:, :1]], truth.states.lead[rows]
        self.asked = truth.states.node[rows] < game.tables.n_asked

        self.chance, self.value = truth.chances[rows], truth.values[rows]
        self.reward = truth.rewards[rows, self.action]
        self.ending = truth.endings[rows, self.action]
        action_value = truth.action_values[rows, self.action]
        self.bootstrap = action_value - self.reward  # the expected discounted next value
        self.true_advantage = action_value - self.value
        self.error = self.trained * (self.advantage - self.true_advantage)

        # Time runs back only as a match starts. If we miss a start, two matches count as one.
        time = elapsed[rows[:, :1]]
        self.continues = (following(self.step) == self.step + 1) & (following(time) >= time)
        self.continues &= following(self.env) == self.env
        self.match = np.cumsum(~previous(self.continues)) - 1
        self._check_size()
        self._check_clock(clock[rows[:, :1]], stage == 0)

    @cached_property
    def paid(self) -> Floats:
        """Each step's reward. That of a match's last step is not observed, and is estimated."""
        if not self.truth.by_goals:
            return np.asarray(~self.continues * (self.ending > 0.01) * np.sign(self.lead), float)
        goals = self.lead * (self.stage < STAGES.index(SHOOT_OUT))
        return np.where(self.continues, following(goals) - goals, self.reward)

    @cached_property
    def td_error(self) -> Floats:
        """As it should be, where the next observation shows it. Elsewhere it is 0."""
        target = self.paid + self.truth.gamma * following(self.value)
        return np.asarray(self.continues * (target - self.value))

    @cached_property
    def at_time_limit(self) -> Flags:
        """The steps after which a time limit, if there seems to be one, cuts matches short."""
        age = (np.arange(len(self.match)) - np.searchsorted(self.match, self.match))[:, None]
        trained = np.asarray(self.trained.any(axis=1, keepdims=True))
        counted = trained & ~self.at_rollout_end
        went_on, would_go_on = self.continues & following(trained), 1 - self.ending[:, :1]
        cut_short = np.bincount(age[counted], (would_go_on - went_on)[counted], minlength=1)
        limit = counted & (age == cut_short.argmax())
        return np.asarray(limit & (went_on[limit].sum() < would_go_on[limit].sum() / 2))

    @cached_property
    def at_rollout_end(self) -> Flags:
        return np.asarray(self.step == self.samples.rows.shape[1] - 1)

    def _check_size(self) -> None:
        decisions = np.count_nonzero(self.trained & self.asked)
        ended = self.match[(~self.continues & ~self.at_rollout_end)[:, 0]]
        matches = np.isin(ended, self.match[self.trained.any(axis=1)]).sum()
        if decisions < FEWEST_DECISIONS or matches < FEWEST_MATCHES:
            raise InputError(
                f"Too few samples to tell: {decisions:,} decisions, and {matches:,} matches that "
                f"end. An audit needs at least {FEWEST_DECISIONS:,} and {FEWEST_MATCHES}. Put more "
                "rollouts side by side, as more envs, or use a shorter `half_length`."
            )

    def _check_clock(self, clock: Ints, in_first_half: Flags) -> None:
        """Every state of a short half can arise in a long one, but its start never does."""
        earlier = in_first_half & (self.truth.states.clock > clock.max())
        starts = np.count_nonzero(~previous(self.continues) & (self.step > 0))
        if starts * min(self.truth.visits[earlier].sum(), 1) > 100:
            raise InputError(
                f"No observation has more than {clock.max()} rolls left, so these are not of "
                f"{self.truth.states.game}. Give evaluate the env's `half_length`."
            )


def following(array: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([array[1:], np.zeros_like(array[:1])])


def previous(array: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([np.zeros_like(array[:1]), array[:-1]])


def _check_order(elapsed: Ints, playing: Flags) -> None:
    if (elapsed[playing] != elapsed[playing][:, :1]).any():
        raise InputError("The two seats of each step must be of one match, at one moment.")
    along_envs, along_steps = (np.sign(np.diff(elapsed, axis=axis)).sum() for axis in (0, 1))
    if along_envs > max(2 * along_steps, elapsed.size / 10):
        raise InputError("Time runs along the second axis. The arrays must be [steps, envs, ...].")
