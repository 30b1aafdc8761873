"""Runs a Stable-Baselines3 model a round at a time, with its state as plain tensors."""

import random
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import FlattenExtractor

from dicefootball.agents.loading import load_policies
from dicefootball.agents.network import Network
from dicefootball.agents.tensors import Tensors
from dicefootball.envs.adapters.sb3 import SB3Football
from dicefootball.envs.engines.batch import Batch
from dicefootball.support.arrays import Ints, Vectors
from dicefootball.support.errors import InputError
from dicefootball.training.config import DQNConfig, NetworkConfig, PPOConfig, between
from dicefootball.training.learners.torch_state import (
    ACTIVATIONS,
    DIVERGED,
    column_scales,
    layers_of,
    load_state,
    state_of,
)


class NoInfos(list[dict[str, Any]]):
    """Empty, but for any env it has an empty info."""

    def __getitem__(self, index: Any) -> Any:
        return {}


class WithoutInfos(SB3Football):
    """Our learners need no infos, and making and searching them would take a tenth of a run."""

    def _infos(self, finished: Ints) -> list[dict[str, Any]]:
        return NoInfos()


class SeedsOnlyTheCPU(BaseAlgorithm):
    """Stable-Baselines3 would seed every GPU too, and nothing puts those generators back."""

    def set_random_seed(self, seed: int | None = None) -> None:
        assert seed is not None
        assert self.env is not None
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        torch.default_generator.manual_seed(seed)
        self.action_space.seed(seed)
        self.env.seed(seed)


class Scaled(FlattenExtractor):
    """Multiplies each column by a constant, which a saved agent has folded into its first layer."""

    def __init__(self, observation_space: Any, scale: Vectors) -> None:
        super().__init__(observation_space)
        self.scale = torch.from_numpy(scale)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return observations * self.scale


def model_arguments(engine: Batch, config: PPOConfig | DQNConfig) -> dict[str, Any]:
    network = {
        "net_arch": list(config.layers),
        "activation_fn": ACTIVATIONS[config.activation],
        "features_extractor_class": Scaled,
        "features_extractor_kwargs": {"scale": column_scales(engine, config)},
    }
    return {
        "env": WithoutInfos(engine, load_policies),
        "batch_size": config.batch_size,
        "gamma": config.gamma,
        "policy_kwargs": network,
        "seed": int(np.random.SeedSequence(config.seed).generate_state(1)[0]),
        "device": "cpu",
    }


class DeepLearner:
    def __init__(self, build: Callable[[], PPO | DQN], config: NetworkConfig) -> None:
        self.model, self._build, self._config = build(), build, config

    def start(self, seed: int) -> None:
        """A new model takes over the state, just as after a resume."""
        state, self.model = self.state(), self._build()
        self.restore(state)
        self.model.set_logger(Logger(None, []))
        self.model.set_random_seed(seed)

    def learn(self, done: float) -> None:
        config = self._config
        rate = between(config.learning_rate, config.final_learning_rate, done)
        self.model.lr_schedule = lambda _: rate
        try:
            self.model.learn(config.round_steps, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        except ValueError as error:
            if "invalid values" not in str(error):  # as torch says of logits that are NaN
                raise
            raise InputError(DIVERGED) from error
        if not all(weights.isfinite().all() for weights in self.model.policy.parameters()):
            raise InputError(DIVERGED)

    def state(self) -> Tensors:
        return state_of(self.model.policy, self.model.policy.optimizer)

    def restore(self, state: Tensors) -> None:
        load_state(self.model.policy, self.model.policy.optimizer, state)

    def _network(self, modules: Iterable[torch.nn.Module], greedy: bool = False) -> Network:
        scales = self.model.policy_kwargs["features_extractor_kwargs"]["scale"]
        return Network(layers_of(modules, scales), self._config.activation, greedy)
