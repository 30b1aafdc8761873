"""Our own entries, and their results as they ship."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from dicefootball.agents.agent import Agent
from dicefootball.agents.baselines import always
from dicefootball.envs.policy import Policy
from dicefootball.support.toml import read_toml
from dicefootball.training.benchmark.meter import BudgetSpentError
from dicefootball.training.benchmark.metered import MeteredEngine
from dicefootball.training.benchmark.results import Results
from dicefootball.training.benchmark.task import Task, family_and_meter
from dicefootball.training.config import Config, load_config
from dicefootball.training.opponents import load_opponent
from dicefootball.training.rounds import rounds_of

SETTINGS, SHIPPED = Path(__file__).with_name("settings"), Path(__file__).with_name("shipped")
PRIORS = "Settings for each task and budget. The seats are alike. The lead and clock are ignored."


class Ours(NamedTuple):
    learn: Callable[[Task], Any]
    division: str | None = None  # a reference line does not learn, and has none
    priors: str | None = None


def config_for(algorithm: str, task: Task) -> Config:
    """The game's defaults for `train`, under the file's settings, the more particular on top."""
    file = read_toml(SETTINGS / f"{algorithm}.toml")
    settings = {"algorithm": algorithm, "seed": task.seed}
    for game in "all", task.game.partition("_")[0], task.game:
        for budget in "all", str(task.budget):
            settings |= file.get(game, {}).get(budget, {})
    return load_config(task.game, settings)


def learned(config: Config, task: Task) -> Agent:
    family, meter = family_and_meter(task)
    opponent, _ = load_opponent(family, config, {}, trust=False)
    with rounds_of(family, config, opponent, partial(MeteredEngine, meter)) as rounds:
        with suppress(BudgetSpentError):  # in the middle of a round, which is then lost
            rounds.learn(0, config.seed)
            while meter.left:
                rounds.learn(meter.used / meter.budget)
        return rounds.learner.agent()


def _learner(algorithm: str, task: Task) -> Policy:
    """As a plain function, since a run may not return an agent of ours."""
    return learned(config_for(algorithm, task), task).__call__


def _fixed(agent: Any, task: Task) -> Any:
    return agent


ENTRIES = {
    "always-1": Ours(partial(_fixed, partial(always, 1))),
    "heuristic": Ours(partial(_fixed, "heuristic")),
    **{name: Ours(partial(_learner, name), "open", PRIORS) for name in ("ppo", "dqn", "minimax-q")},
}


def shipped() -> list[Results]:
    """Each has the runs of both the official and the quick seeds."""
    return [Results.read(file) for file in sorted(SHIPPED.glob("*.json"))]
