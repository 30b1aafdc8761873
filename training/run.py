"""The training loop: rounds of learning, with a checkpoint and a grade every so often."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dicefootball.agents.mixes import Mix
from dicefootball.envs.engines.batch import Batch
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy
from dicefootball.support.errors import require
from dicefootball.support.progress import progress
from dicefootball.training.config import (
    SELF,
    Config,
    DQNConfig,
    MinimaxConfig,
    NetworkConfig,
    PPOConfig,
    QConfig,
)
from dicefootball.training.folder import RunFolder, open_run
from dicefootball.training.learners.learner import Learner
from dicefootball.training.learners.tabular import QLearner
from dicefootball.training.measures import Row, measures
from dicefootball.training.opponents import Latest, load_rivals, opponent_of


@dataclass(frozen=True)
class Run:
    """A finished run. Its folder serves wherever an agent is asked for."""

    folder: Path
    history: list[Row]  # the rows of progress.csv
    opponents: list[str] = field(default_factory=list)

    @property
    def skill(self) -> float | None:
        """At the last checkpoint. None where no decision matters, or past the solver's limit."""
        return self.history[-1].get("skill")

    def __fspath__(self) -> str:
        return str(self.folder)


def train(
    game: Game, config: Config, out: Path, sources: dict[str, Any], *, resume: bool, trust: bool
) -> Run:
    """`sources` has the agent for any of the config's opponents that its name would not find."""
    require("train")
    # A bad opponent is refused before anything is written.
    rivals, fingerprints = load_rivals(game, config, sources, trust)
    opponent = opponent_of(game, rivals, latest := Latest())
    seated = None if isinstance(config, MinimaxConfig) else opponent  # it plays both seats
    batch = Batch(
        game, config.num_envs, seated, reward=config.reward, observation=config.observation
    )
    with (
        _learner(batch, config) as learner,
        open_run(out, game, config, fingerprints, resume) as folder,
    ):
        history = folder.restore(learner)
        _learn(latest, learner, folder, history, rivals)
        folder.finish(learner, history)
    return Run(out, history, list(config.opponent))


def _learn(
    latest: Latest,
    learner: Learner,
    folder: RunFolder,
    history: list[Row],
    against: Mix[Policy | None],
) -> None:
    game, config = folder.game, folder.config
    rounds = math.ceil(config.steps / config.round_steps)
    stretches = _split(rounds, min(config.checkpoints, rounds))
    started = time.monotonic() - ((history[-1]["seconds"] or 0) if history else 0)
    with progress(f"Training {game.name}", rounds) as update:
        for number in range(len(history), len(stretches)):
            seed = int(np.random.SeedSequence([config.seed, number]).generate_state(1)[0])
            for round_ in stretches[number]:
                if SELF in config.opponent and not isinstance(config, MinimaxConfig):
                    latest.policy = learner.current()
                if round_ == stretches[number][0]:
                    learner.start(seed)  # after the line above, as kicking off asks the opponent
                learner.learn(round_ / rounds)
                update(round_ + 1)
            # The grade is only written down. It changes nothing that the learner does.
            grade = measures(game, learner.agent(), against, is_last=number == len(stretches) - 1)
            steps, seconds = (round_ + 1) * config.round_steps, time.monotonic() - started
            history.append({"steps": steps, "seconds": round(seconds, 2), **grade})
            folder.checkpoint(learner, history)


def _split(rounds: int, parts: int) -> list[range]:
    """Evenly, with the longer parts first."""
    size, longer = divmod(rounds, parts)
    return [range(*ends) for ends in pairwise(i * size + min(i, longer) for i in range(parts + 1))]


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
