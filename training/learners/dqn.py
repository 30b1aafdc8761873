"""Stable-Baselines3's DQN."""

import sys
from functools import partial

import numpy as np
from stable_baselines3 import DQN
from stable_baselines3.common.buffers import ReplayBuffer

from dicefootball.agents.network import Network
from dicefootball.agents.tensors import Tensors
from dicefootball.envs.engines.batch import Batch
from dicefootball.training.config import DQNConfig, between
from dicefootball.training.learners.deep import DeepLearner, SeedsOnlyTheCPU, model_arguments
from dicefootball.training.learners.learner import REPLAY

BUFFER = "observations", "next_observations", "actions", "rewards", "dones"


class Model(DQN, SeedsOnlyTheCPU):
    """It times its target network by `num_timesteps`, which a checkpoint keeps."""

    target_update: int

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        if self.num_timesteps % self.target_update < self.n_envs:
            self.q_net_target.load_state_dict(self.q_net.state_dict())
        super().train(gradient_steps, batch_size)


class DQNLearner(DeepLearner):
    model: Model

    def __init__(self, engine: Batch, config: DQNConfig) -> None:
        build = partial(
            Model,
            "MlpPolicy",
            **model_arguments(engine, config),
            buffer_size=config.buffer_size,
            learning_starts=0,
            train_freq=1,
            target_update_interval=sys.maxsize,  # never, by its own count
            replay_buffer_kwargs={"handle_timeout_termination": False},
        )
        super().__init__(build, config)
        self.config = config

    def learn(self, done: float) -> None:
        rate = between(self.config.exploration, self.config.final_exploration, done)
        self.model.exploration_rate, self.model.exploration_schedule = rate, lambda _: rate
        self.model.target_update = self.config.target_update
        super().learn(done)

    def current(self) -> Network:
        return self._network(self.model.q_net.q_net, greedy=True)

    agent = current

    def state(self) -> Tensors:
        buffer, steps = self._buffer, np.array([self.model.num_timesteps])
        filled = {REPLAY + name: getattr(buffer, name)[: buffer.size()] for name in BUFFER}
        return super().state() | filled | {REPLAY + "steps": steps}

    def restore(self, state: Tensors) -> None:
        super().restore(state)
        if REPLAY + "steps" not in state:  # the run is finished, or its checkpoint is older than 3
            return
        buffer, self.model.num_timesteps = self._buffer, int(state[REPLAY + "steps"][0])
        for name in BUFFER:
            getattr(buffer, name)[: len(state[REPLAY + name])] = state[REPLAY + name]
        laps, buffer.pos = divmod(self.model.num_timesteps // buffer.n_envs, buffer.buffer_size)
        buffer.full = laps > 0

    @property
    def _buffer(self) -> ReplayBuffer:
        assert self.model.replay_buffer is not None
        return self.model.replay_buffer
