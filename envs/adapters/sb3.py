"""Stable-Baselines3's VecEnv, on the batch engine."""

import time
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from dicefootball.envs.adapters.vector import rows_of
from dicefootball.envs.engines.versus import Versus
from dicefootball.envs.errors import InputError
from dicefootball.envs.grid import Ints
from dicefootball.envs.policy import FindOpponent
from dicefootball.envs.rendering.renderer import METADATA, Renderer
from dicefootball.envs.rendering.scene import scenes_of
from dicefootball.envs.tables import Flags


class SB3Football(VecEnv):
    """There are no envs inside it, so attributes and methods are those of the whole batch."""

    def __init__(self, engine: Versus, find: FindOpponent, render_mode: str | None = None) -> None:
        self.engine, self.render_mode, self._renderer = engine, render_mode, Renderer(render_mode)
        super().__init__(engine.size, engine.observer.space(engine.encoding), spaces.Discrete(2))
        self.metadata = dict(METADATA)
        self._next_seed: int | None = None
        self._find, self._began = find, time.time()
        self._returns, self._lengths = np.zeros(engine.size, np.float32), np.zeros(engine.size, int)

    def set_opponent(self, opponent: Any) -> None:
        self.engine.set_opponent(self._find(opponent))

    def action_masks(self) -> Flags:
        """No action is ever illegal."""
        return np.ones((self.num_envs, 2), np.bool_)

    def seed(self, seed: int | None = None) -> list[int | None]:
        """Seeds the next reset. The stock method would let neighbouring seeds share their dice."""
        self._next_seed = seed
        return [seed] * self.num_envs

    def reset(self) -> Any:
        self.engine.reset(self._next_seed)
        self._next_seed, self._returns[:], self._lengths[:] = None, 0, 0
        return self.engine.observe(0, self.engine.everyone)

    def step_async(self, actions: np.ndarray) -> None:
        self.engine.choose(actions)

    def step_wait(self) -> VecEnvStepReturn:
        engine = self.engine
        engine.play(engine.everyone)
        rewards, dones = engine.settle()
        finished = dones.nonzero()[0]
        self._returns += rewards
        self._lengths += 1
        infos = self._infos(finished)
        self._returns[finished] = self._lengths[finished] = 0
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
        self._check_everyone(attr_name, indices)
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks":
            return list(self.action_masks()[: self._count(indices)])
        self._check_everyone(method_name, indices)
        return [getattr(self, method_name)(*args, **kwargs)] * self._count(indices)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False] * self._count(indices)

    def _infos(self, finished: Ints) -> list[dict[str, Any]]:
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        finals = rows_of(self.engine.observe(0, finished))
        returns, lengths = self._returns[finished].tolist(), self._lengths[finished].tolist()
        seconds = round(time.time() - self._began, 6)
        for row, final, paid, steps in zip(
            finished.tolist(), finals, returns, lengths, strict=True
        ):
            infos[row] = {
                "terminal_observation": final,
                "TimeLimit.truncated": False,
                "episode": {"r": paid, "l": steps, "t": seconds},
            }
        return infos

    def _check_everyone(self, name: str, indices: VecEnvIndices) -> None:
        if {i % self.num_envs for i in self._get_indices(indices)} != set(range(self.num_envs)):
            raise InputError(
                f"{name} is the whole batch's, and cannot apply to only some envs. Leave out "
                "indices, or make a batch for each group."
            )

    def _count(self, indices: VecEnvIndices) -> int:
        return len(list(self._get_indices(indices)))
