"""Stable-Baselines3's DQN."""

from functools import partial

from stable_baselines3 import DQN

from dicefootball.agents.network import Network
from dicefootball.envs.engines.batch import Batch
from dicefootball.training.config import DQNConfig, between
from dicefootball.training.learners.deep import DeepLearner, SeedsOnlyTheCPU, model_arguments


class Model(DQN, SeedsOnlyTheCPU):
    pass


class DQNLearner(DeepLearner):
    """The replay buffer is not saved: it is emptied at each checkpoint, resumed or not."""

    model: DQN

    def __init__(self, engine: Batch, config: DQNConfig) -> None:
        build = partial(
            Model,
            "MlpPolicy",
            **model_arguments(engine, config),
            buffer_size=config.buffer_size,
            learning_starts=0,
            train_freq=1,
            target_update_interval=max(config.target_update, config.num_envs),
            replay_buffer_kwargs={"handle_timeout_termination": False},
        )
        super().__init__(build, config)
        self.config = config

    def learn(self, done: float) -> None:
        rate = between(self.config.exploration, self.config.final_exploration, done)
        self.model.exploration_rate, self.model.exploration_schedule = rate, lambda _: rate
        super().learn(done)

    def current(self) -> Network:
        return self._network(self.model.q_net.q_net, greedy=True)

    agent = current
