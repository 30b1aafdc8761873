"""Stable-Baselines3's PPO, with an anchor and weight averaging."""

from functools import partial
from typing import Any

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.policies import ActorCriticPolicy

from dicefootball.agents.network import Network
from dicefootball.agents.tensors import Tensors
from dicefootball.envs.engines.batch import Batch
from dicefootball.training.config import PPOConfig, between
from dicefootball.training.learners.deep import DeepLearner, SeedsOnlyTheCPU, model_arguments
from dicefootball.training.learners.torch_state import Average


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


class Model(PPO, SeedsOnlyTheCPU):
    pass


class PPOLearner(DeepLearner):
    model: PPO

    def __init__(self, engine: Batch, config: PPOConfig) -> None:
        build = partial(
            Model,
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
        self.average = Average()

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
            self.average.add(self.current().layers)

    def current(self) -> Network:
        policy = self.model.policy
        return self._network([*policy.mlp_extractor.policy_net, policy.action_net])

    def agent(self) -> Network:
        layers = self.average.layers() or self.current().layers
        return Network(layers, self.config.activation, self.config.greedy)

    def state(self) -> Tensors:
        return super().state() | self.average.sums

    def restore(self, state: Tensors) -> None:
        super().restore(state)
        self.average = Average(state)
