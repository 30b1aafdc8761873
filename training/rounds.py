"""Seats a config's learner at its matches, opposite its opponent."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from dicefootball.agents.mixes import Mix
from dicefootball.envs.engines.batch import Batch
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy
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
from dicefootball.training.opponents import Latest, opponent_of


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
def rounds_of(game: Game, config: Config, rivals: Mix[Policy | None]) -> Iterator[Rounds]:
    latest, both_seats = Latest(), isinstance(config, MinimaxConfig)
    opponent = None if both_seats else opponent_of(game, rivals, latest)
    batch = Batch(
        game, config.num_envs, opponent, reward=config.reward, observation=config.observation
    )
    with _learner(batch, config) as learner:
        yield Rounds(config, learner, latest if opponent and SELF in config.opponent else None)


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
