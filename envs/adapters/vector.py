"""Gymnasium's vector environment, on the batch engine."""

from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from dicefootball.envs.engines.batch import Seed
from dicefootball.envs.engines.versus import Versus
from dicefootball.envs.errors import InputError, one_of, whole_number
from dicefootball.envs.policy import FindOpponent
from dicefootball.envs.rendering.renderer import METADATA, Renderer
from dicefootball.envs.rendering.scene import scenes_of
from dicefootball.envs.tables import Flags

MODES = (AutoresetMode.NEXT_STEP.value, AutoresetMode.SAME_STEP.value)


def rows_of(observations: Any) -> list[Any]:
    """A batch of observations in any encoding, as a list of single ones."""
    if isinstance(observations, dict):
        rows = zip(*observations.values(), strict=True)
        return [dict(zip(observations, row, strict=True)) for row in rows]
    return list(observations)


class VectorFootball(VectorEnv[Any, Any, Any]):
    def __init__(
        self,
        engine: Versus,
        find: FindOpponent,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        name = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        mode = AutoresetMode(one_of("autoreset_mode", name, MODES))
        self.metadata = {**METADATA, "autoreset_mode": mode}
        self._same_step = mode == AutoresetMode.SAME_STEP
        self.render_mode, self._renderer = render_mode, Renderer(render_mode)
        self._engine, self._find, self.num_envs = engine, find, engine.size
        self.single_observation_space = engine.observer.space(engine.encoding)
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

    def set_opponent(self, opponent: Any) -> None:
        self._engine.set_opponent(self._find(opponent))

    def action_masks(self) -> Flags:
        """No action is ever illegal."""
        return np.ones((self.num_envs, 2), np.bool_)

    def reset(
        self, *, seed: Seed = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        engine, mask = self._engine, (options or {}).get("reset_mask")
        if mask is not None and (
            np.shape(mask) != (self.num_envs,) or np.asarray(mask).dtype != bool
        ):
            raise InputError(f"reset_mask must be an array of {self.num_envs} booleans.")
        rows = engine.everyone if mask is None else np.flatnonzero(mask)
        engine.reset(seed, None if mask is None else rows)
        super().reset(seed=int(seed) if isinstance(seed, Integral) else None)
        self._finished, self._steps[rows] = self._finished[~np.isin(self._finished, rows)], 0
        self._show()
        return engine.observe(0, engine.everyone), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        engine, info = self._engine, dict[str, Any]()
        engine.choose(actions)
        engine.kick_off(self._finished)
        seen, rewards, terminated = engine.step()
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
            for row, observation in zip(
                finished, rows_of(engine.observe(0, finished)), strict=True
            ):
                final[row] = observation
            info = {"final_obs": final, "_final_obs": ended.copy()}
            info |= {"final_info": {}, "_final_info": ended.copy()}
            engine.restart(finished)
            seen = engine.observe(0, engine.everyone)
        self._show()
        return seen, rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        return self._renderer.render_all(scenes_of(self._engine))

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()
