"""Stable-Baselines3's PPO and DQN, a round at a time, with their state as plain tensors."""

import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor

from dicefootball.agents.network import Network
from dicefootball.agents.tensors import Tensors
from dicefootball.envs.adapters.sb3 import SB3Football
from dicefootball.envs.columns import Vectors
from dicefootball.envs.engines.versus import Versus
from dicefootball.envs.grid import Ints
from dicefootball.training.config import DQNConfig, NetworkConfig, PPOConfig, between

ACTIVATIONS = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}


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


class WithoutInfos(SB3Football):
    """No match is truncated, so our learners read nothing in the infos, and none are made."""

    def _infos(self, finished: Ints) -> list[dict[str, Any]]:
        return [{}] * self.num_envs


class Scaled(FlattenExtractor):
    """Multiplies each column by a constant, which a saved agent has folded into its first layer."""

    def __init__(self, observation_space: Any, scale: Vectors) -> None:
        super().__init__(observation_space)
        self.scale = torch.from_numpy(scale)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return observations * self.scale


def _arguments(engine: Versus, config: NetworkConfig) -> dict[str, Any]:
    columns = engine.observer.columns.index
    scale = np.ones(len(columns), np.float32)
    scale[[columns["lead"], columns["clock"]]] = config.lead_scale, config.clock_scale
    network = {
        "net_arch": list(config.layers),
        "activation_fn": ACTIVATIONS[config.activation],
        "features_extractor_class": Scaled,
        "features_extractor_kwargs": {"scale": scale},
    }
    return {
        "env": WithoutInfos(engine),
        "batch_size": config.batch_size,
        "gamma": config.gamma,
        "policy_kwargs": network,
        "seed": int(np.random.SeedSequence(config.seed).generate_state(1)[0]),
        "device": "cpu",
    }


class DeepLearner:
    def __init__(self, model: PPO | DQN, config: NetworkConfig) -> None:
        self.model, self._config = model, config
        model.set_logger(Logger(None, []))
        # It would search every step's infos for episode statistics, at a tenth of the run's time.
        vars(model)["_update_info_buffer"] = lambda *_: None

    def start(self, seed: int) -> None:
        self.model.set_random_seed(seed)
        self.model._last_obs = None  # makes `learn` reset the env

    def learn(self, done: float) -> None:
        config = self._config
        rate = between(config.learning_rate, config.final_learning_rate, done)
        self.model.lr_schedule = lambda _: rate
        self.model.learn(config.round_steps, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]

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


class AnchoredPolicy(ActorCriticPolicy):
    """Gives PPO, as its entropy bonus, entropy less the divergence from an earlier policy.

    Self-play circles a mixed equilibrium. The pull of the anchor turns the circle into a spiral.
    """

    anchor: Network
    anchor_weight = entropy_weight = 0.0

    def evaluate_actions(self, obs: Any, actions: torch.Tensor) -> tuple[Any, Any, Any]:
        values, log_chances, entropy = super().evaluate_actions(obs, actions)
        assert entropy is not None
        bonus = self.entropy_weight * entropy
        if self.anchor_weight:
            earlier = torch.from_numpy(self.anchor(obs.numpy())).float().clamp(min=1e-6).log()
            now: Any = self.action_dist.distribution
            bonus += self.anchor_weight * (entropy + (now.probs * earlier).sum(dim=1))
        return values, log_chances, bonus


class PPOLearner(DeepLearner):
    model: PPO

    def __init__(self, engine: Versus, config: PPOConfig) -> None:
        model = PPO(
            AnchoredPolicy,
            **_arguments(engine, config),
            n_steps=config.rollout_steps,
            n_epochs=config.epochs,
            gae_lambda=config.gae_lambda,
            clip_range=config.clip_range,
            ent_coef=1.0,  # the policy weighs its own bonus
        )
        super().__init__(model, config)
        self.config = config
        self._sums: Tensors = {}  # of the weights since averaging began

    def start(self, seed: int) -> None:
        super().start(seed)
        self._rounds = 0

    def learn(self, done: float) -> None:
        config, policy = self.config, self.model.policy
        assert isinstance(policy, AnchoredPolicy)
        policy.entropy_weight = between(config.entropy, config.final_entropy, done)
        if self._rounds % config.anchor_rounds == 0:
            policy.anchor, policy.anchor_weight = self.current(), config.anchor
        self._rounds += 1
        super().learn(done)
        if done >= config.average_from:
            terms: Tensors = {"sum/count": np.ones(1)}
            for i, (weight, bias) in enumerate(self.current().layers):
                terms |= {f"sum/{i}/weight": weight, f"sum/{i}/bias": bias}
            self._sums = {k: self._sums.get(k, 0.0) + v.astype(float) for k, v in terms.items()}

    def current(self) -> Network:
        policy = self.model.policy
        return self._network([*policy.mlp_extractor.policy_net, policy.action_net])

    def agent(self) -> Network:
        if not self._sums:
            return replace(self.current(), greedy=self.config.greedy)
        mean = {k: (v / self._sums["sum/count"]).astype(np.float32) for k, v in self._sums.items()}
        layers = [(mean[f"sum/{i}/weight"], mean[f"sum/{i}/bias"]) for i in range(len(mean) // 2)]
        return Network(layers, self.config.activation, self.config.greedy)

    def state(self) -> Tensors:
        return super().state() | self._sums

    def restore(self, state: Tensors) -> None:
        super().restore(state)
        self._sums = {name: value for name, value in state.items() if name.startswith("sum/")}


class DQNLearner(DeepLearner):
    """The replay buffer is not saved: it is emptied at each checkpoint, resumed or not."""

    model: DQN

    def __init__(self, engine: Versus, config: DQNConfig) -> None:
        model = DQN(
            "MlpPolicy",
            **_arguments(engine, config),
            buffer_size=config.buffer_size,
            learning_starts=0,
            train_freq=1,
            target_update_interval=max(config.target_update, config.num_envs),
            replay_buffer_kwargs={"handle_timeout_termination": False},
        )
        super().__init__(model, config)
        self.config = config

    def start(self, seed: int) -> None:
        super().start(seed)
        assert self.model.replay_buffer is not None
        self.model.replay_buffer.reset()
        self.model._n_calls = 0

    def learn(self, done: float) -> None:
        rate = between(self.config.exploration, self.config.final_exploration, done)
        self.model.exploration_rate, self.model.exploration_schedule = rate, lambda _: rate
        super().learn(done)

    def current(self) -> Network:
        return self._network(self.model.q_net.q_net, greedy=True)

    agent = current
