"""The batch engine for a caller who plays both seats."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from dicefootball.envs.adapters.chosen_levels import ChosenLevels
from dicefootball.envs.adapters.options import reset_options
from dicefootball.envs.adapters.spaces import space_of
from dicefootball.envs.engines.batch import Batch
from dicefootball.support.arrays import Flags, Vectors


class BatchStep(NamedTuple):
    observations: Any  # [n, 2, d] for vectors, each seat from its own side
    asked: Flags  # [n, 2] the seats whose actions count in the next step
    rewards: Vectors  # [n, 2] paid to both seats, asked or not
    terminated: Flags  # [n] the match ended, and the observations are of a new one


class BatchFootball(ChosenLevels):
    """A step is a decision point in every match. A finished match restarts in the same step."""

    def __init__(self, engine: Batch) -> None:
        self.engine, self.num_envs = engine, engine.size
        self.single_observation_space = space_of(engine.game, engine.encoding)
        self.single_action_space = spaces.Discrete(2)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> BatchStep:
        engine = self.engine
        levels = self._levels_to_start(reset_options(engine.game, options), engine.everyone)
        engine.reset(seed, levels=levels)
        return self._report(np.zeros(self.num_envs, np.float32), np.zeros(self.num_envs, np.bool_))

    def step(self, actions: ArrayLike) -> BatchStep:
        """Takes integer actions, [n, 2]. That of a seat which is not asked is ignored."""
        rewards, terminated = self.engine.step(actions)
        self.engine.restart(terminated.nonzero()[0])
        return self._report(rewards, terminated)

    def _report(self, rewards: Vectors, terminated: Flags) -> BatchStep:
        first, second = map(self.engine.observe, (0, 1))
        both: Any
        if isinstance(first, dict):
            both = {name: np.stack([first[name], second[name]], axis=1) for name in first}
        else:
            both = np.stack([first, second], axis=1)
        return BatchStep(both, self.engine.asked(), np.stack([rewards, -rewards], 1), terminated)
