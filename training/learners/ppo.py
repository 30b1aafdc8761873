"""Stable-Baselines3's PPO, with an anchor and weight averaging."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.policies import ActorCriticPolicy

from dicefootball.agents.network import Network
from dicefootball.agents.tensors import Tensors
from dicefootball.envs.engines.batch import Batch
from dicefootball.training.config import PPOConfig, between
from dicefootball.training.learners.deep import DeepLearner, model_arguments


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

    def __init__(self, engine: Batch, config: PPOConfig) -> None:
        build = partial(
            PPO,
            AnchoredPolicy,
            **model_arguments(engine, config),
            n_steps=config.rollout_steps,
            n_epochs=config.epochs,
            gae_lambda=config.gae_lambda,
            clip_range=config.clip_range,
            ent_coef=1.0,  # the policy weighs its own bonus
        )
        super().__init__(build, config)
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
