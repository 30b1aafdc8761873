"""Stable-Baselines3's VecEnv, on the batch engine."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from dicefootball.envs.adapters.vector import rows_of
from dicefootball.envs.engines.versus import Versus
from dicefootball.envs.grid import Ints
from dicefootball.envs.policy import Policy
from dicefootball.envs.rendering.renderer import METADATA, Renderer
from dicefootball.envs.rendering.scene import scenes_of


class SB3Football(VecEnv):
    """There are no envs inside it, so attributes and methods are those of the whole batch."""

    def __init__(self, engine: Versus, render_mode: str | None = None) -> None:
        self.engine, self.render_mode, self._renderer = engine, render_mode, Renderer(render_mode)
        super().__init__(engine.size, engine.observer.space(engine.encoding), spaces.Discrete(2))
        self.metadata = dict(METADATA)
        self._next_seed: int | None = None

    def set_opponent(self, opponent: Policy) -> None:
        self.engine.set_opponent(opponent)

    def seed(self, seed: int | None = None) -> list[int | None]:
        """Seeds the next reset. The stock method would let neighbouring seeds share their dice."""
        self._next_seed = seed
        return [seed] * self.num_envs

    def reset(self) -> Any:
        self.engine.reset(self._next_seed)
        self._next_seed = None
        return self.engine.observe(0, self.engine.everyone)

    def step_async(self, actions: np.ndarray) -> None:
        self.engine.choose(actions)

    def step_wait(self) -> VecEnvStepReturn:
        engine = self.engine
        engine.play(engine.everyone)
        rewards, dones = engine.settle()
        finished = dones.nonzero()[0]
        infos = self._infos(finished)
        engine.restart(finished)
        return engine.observe(0, engine.everyone), rewards, dones, infos

    def get_images(self) -> list[Any]:
        return list(self._renderer.render_all(scenes_of(self.engine)) or ())

    def render(self, mode: str | None = None) -> Any:
        if self.render_mode == "rgb_array":
            return super().render(mode)
        return self._renderer.render_all(scenes_of(self.engine))

    def close(self) -> None:
        self._renderer.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * self._count(indices)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        return [getattr(self, method_name)(*args, **kwargs)] * self._count(indices)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False] * self._count(indices)

    def _infos(self, finished: Ints) -> list[dict[str, Any]]:
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        finals = rows_of(self.engine.observe(0, finished))
        for row, final in zip(finished.tolist(), finals, strict=True):
            infos[row] = {"terminal_observation": final, "TimeLimit.truncated": False}
        return infos

    def _count(self, indices: VecEnvIndices) -> int:
        return len(list(self._get_indices(indices)))
