"""Runs a Stable-Baselines3 model a round at a time, with its state as plain tensors."""

import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import FlattenExtractor

from dicefootball.agents.network import Network
from dicefootball.agents.sources import load_opponent
from dicefootball.agents.tensors import Tensors, are_finite
from dicefootball.envs.adapters.sb3 import SB3Football
from dicefootball.envs.engines.batch import Batch
from dicefootball.support.arrays import Ints, Vectors
from dicefootball.support.errors import InputError
from dicefootball.training.config import NetworkConfig, between

ACTIVATIONS = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}
DIVERGED = (
    "Training diverged: the network's numbers are no longer finite. Lower learning_rate, "
    "lead_scale, clock_scale or the weight of a bonus. The last good checkpoint, if any, is kept."
)


@contextmanager
def borrowed_globals(threads: int) -> Iterator[None]:
    """Stable-Baselines3 draws from the global generators. This puts them back afterwards."""
    python, numpy, before = random.getstate(), np.random.get_state(), torch.get_num_threads()  # noqa: NPY002
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002
        torch.set_num_threads(before)


class NoInfos(list[dict[str, Any]]):
    """Empty, but for any env it has an empty info."""

    def __getitem__(self, index: Any) -> Any:
        return {}


class WithoutInfos(SB3Football):
    """Our learners need no infos, and making and searching them would take a tenth of a run."""

    def _infos(self, finished: Ints) -> list[dict[str, Any]]:
        return NoInfos()


class Scaled(FlattenExtractor):
    """Multiplies each column by a constant, which a saved agent has folded into its first layer."""

    def __init__(self, observation_space: Any, scale: Vectors) -> None:
        super().__init__(observation_space)
        self.scale = torch.from_numpy(scale)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return observations * self.scale


def model_arguments(engine: Batch, config: NetworkConfig) -> dict[str, Any]:
    columns = engine.observer.columns.index
    scale = np.ones(len(columns), np.float32)
    with np.errstate(over="ignore"):  # the first round then reports it
        scale[[columns["lead"], columns["clock"]]] = config.lead_scale, config.clock_scale
    network = {
        "net_arch": list(config.layers),
        "activation_fn": ACTIVATIONS[config.activation],
        "features_extractor_class": Scaled,
        "features_extractor_kwargs": {"scale": scale},
    }
    return {
        "env": WithoutInfos(engine, partial(load_opponent, engine.game)),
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
        if not are_finite(self.state()):
            raise InputError(DIVERGED)

    def state(self) -> Tensors:
        policy = self.model.policy
        tensors = {f"policy/{name}": value for name, value in policy.state_dict().items()}
        for number, moments in policy.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{number}/{name}": value for name, value in moments.items()}
        return {name: value.numpy() for name, value in tensors.items()}

    def restore(self, state: Tensors) -> None:
        policy = self.model.policy
        policy.load_state_dict(_under("policy/", state))
        optimizer = policy.optimizer.state_dict()
        for number in optimizer["param_groups"][0]["params"]:
            optimizer["state"][number] = _under(f"optimizer/{number}/", state)
        policy.optimizer.load_state_dict(optimizer)

    def _network(self, modules: Iterable[torch.nn.Module], greedy: bool = False) -> Network:
        linear = [module for module in modules if isinstance(module, torch.nn.Linear)]
        layers = [
            (m.weight.detach().numpy().copy(), m.bias.detach().numpy().copy()) for m in linear
        ]
        layers[0][0][:] *= self.model.policy_kwargs["features_extractor_kwargs"]["scale"]
        return Network(layers, self._config.activation, greedy)


def _under(prefix: str, state: Tensors) -> dict[str, torch.Tensor]:
    return {
        k.removeprefix(prefix): torch.tensor(v) for k, v in state.items() if k.startswith(prefix)
    }
