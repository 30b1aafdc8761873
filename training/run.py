"""The training loop: rounds of learning, with a checkpoint and a grade every so often."""

import math
import time
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from dicefootball.agents.mixes import Mix
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy
from dicefootball.support.errors import require
from dicefootball.support.progress import progress
from dicefootball.training.config import Config
from dicefootball.training.folder import RunFolder, open_run
from dicefootball.training.measures import Row, measures
from dicefootball.training.opponents import load_rivals
from dicefootball.training.rounds import Rounds, rounds_of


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
    with (
        rounds_of(game, config, rivals) as rounds,
        open_run(out, game, config, fingerprints, resume) as folder,
    ):
        history = folder.restore(rounds.learner)
        _learn(rounds, folder, history, rivals)
        folder.finish(rounds.learner, history)
    return Run(out, history, list(config.opponent))


def _learn(
    rounds: Rounds, folder: RunFolder, history: list[Row], against: Mix[Policy | None]
) -> None:
    game, config, learner = folder.game, folder.config, rounds.learner
    count = math.ceil(config.steps / config.round_steps)
    stretches = _split(count, min(config.checkpoints, count))
    started = time.monotonic() - ((history[-1]["seconds"] or 0) if history else 0)
    with progress(f"Training {game.name}", count) as update:
        for number in range(len(history), len(stretches)):
            seed = int(np.random.SeedSequence([config.seed, number]).generate_state(1)[0])
            for round_ in stretches[number]:
                rounds.learn(round_ / count, seed if round_ == stretches[number][0] else None)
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
