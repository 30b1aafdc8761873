"""Gymnasium's vector environment, on the batch engine."""

from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from dicefootball.envs.adapters.many_matches import ManyMatches
from dicefootball.envs.adapters.spaces import space_of
from dicefootball.envs.adapters.starts import warn_of_unknown
from dicefootball.envs.engines.batch import Batch, Seed
from dicefootball.envs.player import FindOpponent
from dicefootball.envs.rendering.renderer import METADATA
from dicefootball.support.errors import InputError, one_of, whole_number

MODES = (AutoresetMode.NEXT_STEP.value, AutoresetMode.SAME_STEP.value)


class VectorFootball(ManyMatches, VectorEnv[Any, Any, Any]):
    def __init__(
        self,
        engine: Batch,
        find: FindOpponent,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        super().__init__(engine, find, render_mode)
        name = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        mode = AutoresetMode(one_of("autoreset_mode", name, MODES))
        self.metadata = {**METADATA, "autoreset_mode": mode}
        self._same_step = mode == AutoresetMode.SAME_STEP
        self.single_observation_space = space_of(engine.game, engine.encoding)
        self.single_action_space = spaces.Discrete(2)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._finished = engine.everyone[:0]
        self._steps = np.zeros(self.num_envs, np.int64)  # counted only if there is a limit
        self._max_steps = max_episode_steps
        if max_episode_steps is not None:
            whole_number("max_episode_steps", max_episode_steps, 1)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        # Made on demand: its bounds take more memory than all the matches.
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: Seed = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        engine, given = self.engine, (options or {}).get
        mask = given("reset_mask")
        if given("observation") is not None or (engine.game.wild and given("level") is not None):
            raise InputError("Only a single env can be reset to an observation or to a level.")
        warn_of_unknown(options or {}, ("reset_mask",))
        if mask is not None and (
            np.shape(mask) != (self.num_envs,) or np.asarray(mask).dtype != bool
        ):
            raise InputError(f"reset_mask must be an array of {self.num_envs} booleans.")
        rows = engine.everyone if mask is None else np.flatnonzero(mask)
        engine.reset(seed, None if mask is None else rows)
        super().reset(seed=int(seed) if isinstance(seed, Integral) else None)
        self._finished, self._steps[rows] = self._finished[~np.isin(self._finished, rows)], 0
        if self.render_mode == "human":
            self.render()
        return engine.observe(), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        engine, info = self.engine, dict[str, Any]()
        rewards, terminated = engine.step(actions, restarting=self._finished)
        ended, truncated = terminated, np.zeros(self.num_envs, np.bool_)
        if self._max_steps:
            self._steps += 1
            self._steps[self._finished] = 0  # for these, this step was the reset
            truncated = self._steps >= self._max_steps
            ended = terminated | truncated
            self._steps[ended] = 0
        finished = ended.nonzero()[0]
        if not self._same_step:
            self._finished = finished
        elif len(finished):
            final = np.full(self.num_envs, None)
            final[finished] = np.fromiter(self._observations(finished), object)
            info = {"final_obs": final, "_final_obs": ended.copy()}
            info |= {"final_info": {}, "_final_info": ended.copy()}
            engine.restart(finished)
        if self.render_mode == "human":
            self.render()
        return engine.observe(), rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        return self._frames()

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()
