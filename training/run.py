"""The training loop: rounds of learning, with a checkpoint and a grade every so often."""

import math
import time
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from dicefootball.agents.agent import Agent
from dicefootball.envs.mix import Mix
from dicefootball.envs.model.family import Family
from dicefootball.support.errors import require
from dicefootball.support.progress import progress
from dicefootball.training.config import Config
from dicefootball.training.folder import RunFile, RunFolder, open_run
from dicefootball.training.measures import (
    Row,
    check_for_training,
    columns_by_kind,
    levels_to_grade,
    measures,
)
from dicefootball.training.opponents import AssumedFrozen, load_opponent
from dicefootball.training.rounds import Rounds, rounds_of


@dataclass(frozen=True)
class Run:
    """A finished run of training. You can pass it wherever an agent is asked for.

    Attributes:
        folder: The run folder.
        history: The rows of `progress.csv`, one for each checkpoint.
        opponents: The names of the opponents that it trained against.
        learned: At the last checkpoint, by kind of decision, as in a `Grade` against them.
    """

    folder: Path
    history: list[Row]
    opponents: list[str] = field(default_factory=list)
    learned: dict[str, float | None] = field(default_factory=dict)

    @property
    def skill(self) -> float | None:
        """The last checkpoint's skill. None if no decision matters, or past the solver's limit.

        In a wild game it is on the levels of the setting `final_split`.
        """
        skill: float | None = self.history[-1].get("skill")
        return skill

    def __fspath__(self) -> str:
        return str(self.folder)


def train(
    family: Family, config: Config, out: Path, objects: dict[str, Any], *, resume: bool, trust: bool
) -> Run:
    """`objects` has the agent for any of the config's opponents that its name would not find."""
    require("train")
    if not (resume and RunFile.found_in(out)):  # a stored run goes on as it began
        check_for_training(family)
    # A bad opponent is refused before anything is written.
    opponent, fingerprints = load_opponent(family, config, objects, trust)
    with (
        rounds_of(family, config, opponent.map(AssumedFrozen.of)) as rounds,
        open_run(out, family, config, fingerprints, resume) as folder,
    ):
        history = folder.restore(rounds.learner)
        _learn(rounds, folder, history, opponent)
        folder.finish(rounds.learner, history)
    columns = columns_by_kind(family.first, "learned")
    learned = {kind: history[-1].get(column) for kind, column in columns.items()}
    return Run(out, history, list(config.opponent), learned)


def _learn(
    rounds: Rounds, folder: RunFolder, history: list[Row], opponent: Mix[Agent | None]
) -> None:
    family, config, learner = folder.family, folder.config, rounds.learner
    count = math.ceil(config.steps / config.round_steps)
    stretches = _split(count, min(config.checkpoints, count))
    started = time.monotonic() - (history[-1]["seconds"] if history else 0)

    def seconds() -> float:
        return round(time.monotonic() - started, 2)

    def grade_last() -> None:
        """The grade is only written down. It changes nothing that the learner does."""
        is_last = len(history) == len(stretches)
        curve_split = "test" if history[0].get("split") == "test" else "tuning"  # as it began
        levels = levels_to_grade(config.final_split if is_last else curve_split, is_last)
        if grade := measures(family, learner.agent(), opponent, levels):
            history[-1] |= {"seconds": seconds(), **grade}
            folder.save_snapshot(learner, history[-1])
        folder.publish(history)

    if history and history[-1].keys() == {"steps", "seconds"}:  # it was saved before its grade
        grade_last()
    with progress(f"Training {family.first.name}", count) as update:
        for number in range(len(history), len(stretches)):
            stretch = stretches[number]
            seed = int(np.random.SeedSequence([config.seed, number]).generate_state(1)[0])
            for round_ in stretch:
                rounds.learn(round_ / count, seed if round_ == stretch.start else None)
                update(round_ + 1)
            history.append({"steps": stretch.stop * config.round_steps, "seconds": seconds()})
            folder.save(learner, history)  # first, so that no fate of the grade can lose it
            grade_last()


def _split(rounds: int, parts: int) -> list[range]:
    """Evenly, with the longer parts first."""
    size, longer = divmod(rounds, parts)
    return [range(*ends) for ends in pairwise(i * size + min(i, longer) for i in range(parts + 1))]
