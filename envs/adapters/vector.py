"""Gymnasium's vector environment, on the batch engine."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from dicefootball.envs.engines.versus import Versus
from dicefootball.envs.errors import InputError, one_of, whole_number
from dicefootball.envs.policy import Policy
from dicefootball.envs.rendering.renderer import METADATA, Renderer
from dicefootball.envs.rendering.scene import scenes_of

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
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
    ) -> None:
        name = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        mode = AutoresetMode(one_of("autoreset_mode", name, MODES))
        self.metadata = {**METADATA, "autoreset_mode": mode}
        self._same_step = mode == AutoresetMode.SAME_STEP
        self.render_mode, self._renderer = render_mode, Renderer(render_mode)
        self._engine, self.num_envs = engine, engine.size
        self.single_observation_space = engine.observer.space(engine.encoding)
        self.single_action_space = spaces.Discrete(2)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._finished = engine.everyone[:0]

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        # Made on demand: its bounds take more memory than all the matches.
        return batch_space(self.single_observation_space, self.num_envs)

    def set_opponent(self, opponent: Policy) -> None:
        self._engine.set_opponent(opponent)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise InputError("reset_mask is not supported: finished matches restart by themselves.")
        seed = None if seed is None else whole_number("seed", seed, 0)
        super().reset(seed=seed)
        self._engine.reset(seed)
        self._finished = self._engine.everyone[:0]
        self._show()
        return self._engine.observe(0, self._engine.everyone), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        engine, info = self._engine, dict[str, Any]()
        engine.choose(actions)
        engine.kick_off(self._finished)
        seen, rewards, terminated = engine.step()
        finished = terminated.nonzero()[0]
        if not self._same_step:
            self._finished = finished
        elif len(finished):
            final = np.full(self.num_envs, None)
            for row, observation in zip(
                finished, rows_of(engine.observe(0, finished)), strict=True
            ):
                final[row] = observation
            info = {"final_obs": final, "_final_obs": terminated.copy()}
            info |= {"final_info": {}, "_final_info": terminated.copy()}
            engine.restart(finished)
            seen = engine.observe(0, engine.everyone)
        self._show()
        return seen, rewards, terminated, np.zeros(self.num_envs, np.bool_), info

    def render(self) -> tuple[Any, ...] | None:
        return self._renderer.render_all(scenes_of(self._engine))

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()
