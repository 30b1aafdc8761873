"""Seats a config's learner at its matches, opposite its opponent."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from dicefootball.agents.agent import Agent
from dicefootball.envs.engines.batch import Batch
from dicefootball.envs.mix import Mix
from dicefootball.envs.model.family import Family
from dicefootball.training.config import (
    SELF,
    Config,
    DQNConfig,
    MinimaxConfig,
    NetworkConfig,
    PPOConfig,
    QConfig,
)
from dicefootball.training.learners.learner import Learner
from dicefootball.training.learners.tabular import QLearner
from dicefootball.training.opponents import Latest


@dataclass(frozen=True)
class Rounds:
    config: Config
    learner: Learner
    latest: Latest | None  # the opponent `self`, if it has one

    def learn(self, done: float, seed: int | None = None) -> None:
        """Plays one round and learns from it, on new matches if given a `seed`."""
        if self.latest:
            self.latest.policy = self.learner.current()
        if seed is not None:
            self.learner.start(seed)  # after the line above, as kicking off asks the opponent
        self.learner.learn(done)


@contextmanager
def rounds_of(
    family: Family,
    config: Config,
    opponent: Mix[Agent | None],
    engine: Callable[..., Batch] = Batch,
) -> Iterator[Rounds]:
    latest, plays_both_seats = Latest(), isinstance(config, MinimaxConfig)
    players = None if plays_both_seats else opponent.map(lambda member: member or latest)
    batch = engine(
        family, config.num_envs, players, reward=config.reward, observation=config.observation
    )
    with _learner(batch, config) as learner:
        yield Rounds(config, learner, latest if players and SELF in config.opponent else None)


@contextmanager
def _learner(batch: Batch, config: Config) -> Iterator[Learner]:
    # The matrices are small: more BLAS threads would only fight with torch's and with other runs.
    with threadpool_limits(1, "blas"):
        if isinstance(config, QConfig):
            yield QLearner(batch, config)
            return
        from dicefootball.training.learners.torch_state import borrowed_globals

        assert isinstance(config, NetworkConfig)
        with borrowed_globals(config.threads):
            if isinstance(config, MinimaxConfig):
                from dicefootball.training.learners.minimax import MinimaxLearner

                yield MinimaxLearner(batch, config)
                return
            from dicefootball.training.learners import dqn, ppo  # these import Stable-Baselines3

            if isinstance(config, PPOConfig):
                yield ppo.PPOLearner(batch, config)
            elif isinstance(config, DQNConfig):
                yield dqn.DQNLearner(batch, config)
