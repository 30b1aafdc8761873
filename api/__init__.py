"""Two-player dice football environments whose agents can be graded exactly.

Importing this registers the games with Gymnasium, PettingZoo and OpenSpiel if that is installed.
The names below load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dicefootball import registration
from dicefootball.support.errors import InputError, require
from dicefootball.support.version import VERSION as _VERSION

if TYPE_CHECKING:
    from dicefootball import rules as rules
    from dicefootball.arguments import AgentLike, GameOptions
    from dicefootball.commands.authoring import check, register
    from dicefootball.commands.benchmarking import benchmark
    from dicefootball.commands.learning import train
    from dicefootball.commands.listing import columns, dice, games
    from dicefootball.commands.loading import best_response, load_agent, mix
    from dicefootball.commands.measuring import evaluate, grade, skill, solve
    from dicefootball.commands.ranking import match, tournament
    from dicefootball.commands.showing import play, watch
    from dicefootball.commands.sweeping import sweep
    from dicefootball.environments import (
        batch_env,
        env,
        jax_env,
        openspiel_game,
        parallel_env,
        sb3_vec_env,
    )
    from dicefootball.envs.adapters.both_seats import BatchFootball, BatchStep
    from dicefootball.envs.adapters.in_jax import JaxFootball as JaxFootball
    from dicefootball.envs.adapters.in_jax import JaxState as JaxState
    from dicefootball.envs.mix import Mix
    from dicefootball.envs.policy import Policy
    from dicefootball.evaluation.checking import Check
    from dicefootball.evaluation.grades import Against, Grade, Level
    from dicefootball.evaluation.matches import MatchResult
    from dicefootball.evaluation.mistakes import Mistake
    from dicefootball.evaluation.playing import Review
    from dicefootball.evaluation.records import Record
    from dicefootball.evaluation.solution import Solution
    from dicefootball.evaluation.tournament.standings import Rating, Standings
    from dicefootball.evaluation.true_values import Evaluation
    from dicefootball.training.benchmark.results import Scorecard
    from dicefootball.training.benchmark.task import Task as Task
    from dicefootball.training.callback import GradeCallback as GradeCallback
    from dicefootball.training.run import Run
    from dicefootball.training.sweep.summary import Sweep

__version__ = _VERSION
_HOMES = {
    "arguments": ["AgentLike", "GameOptions"],
    "commands.authoring": ["check", "register"],
    "commands.benchmarking": ["benchmark"],
    "commands.learning": ["train"],
    "commands.listing": ["columns", "dice", "games"],
    "commands.loading": ["best_response", "load_agent", "mix"],
    "commands.measuring": ["evaluate", "grade", "skill", "solve"],
    "commands.ranking": ["match", "tournament"],
    "commands.showing": ["play", "watch"],
    "commands.sweeping": ["sweep"],
    "environments": [
        "batch_env",
        "env",
        "jax_env",
        "openspiel_game",
        "parallel_env",
        "sb3_vec_env",
    ],
    "envs.adapters.both_seats": ["BatchFootball", "BatchStep"],
    "envs.adapters.in_jax": ["JaxFootball", "JaxState"],
    "envs.mix": ["Mix"],
    "envs.policy": ["Policy"],
    "evaluation.checking": ["Check"],
    "evaluation.grades": ["Against", "Grade", "Level"],
    "evaluation.matches": ["MatchResult"],
    "evaluation.mistakes": ["Mistake"],
    "evaluation.playing": ["Review"],
    "evaluation.records": ["Record"],
    "evaluation.solution": ["Solution"],
    "evaluation.tournament.standings": ["Rating", "Standings"],
    "evaluation.true_values": ["Evaluation"],
    "training.benchmark.results": ["Scorecard"],
    "training.benchmark.task": ["Task"],
    "training.callback": ["GradeCallback"],
    "training.run": ["Run"],
    "training.sweep.summary": ["Sweep"],
}
# These are public too, but are left out of __all__ so that `import *` needs no extra.
_EXTRAS = {"GradeCallback": "train", "Task": "train", "JaxFootball": "jax", "JaxState": "jax"}
__all__ = [
    "Against",
    "AgentLike",
    "BatchFootball",
    "BatchStep",
    "Check",
    "Evaluation",
    "GameOptions",
    "Grade",
    "InputError",
    "Level",
    "MatchResult",
    "Mistake",
    "Mix",
    "Policy",
    "Rating",
    "Record",
    "Review",
    "Run",
    "Scorecard",
    "Solution",
    "Standings",
    "Sweep",
    "batch_env",
    "benchmark",
    "best_response",
    "check",
    "columns",
    "dice",
    "env",
    "evaluate",
    "games",
    "grade",
    "jax_env",
    "load_agent",
    "match",
    "mix",
    "openspiel_game",
    "parallel_env",
    "play",
    "register",
    "sb3_vec_env",
    "skill",
    "solve",
    "sweep",
    "tournament",
    "train",
    "watch",
]


def _load(name: str) -> Any:
    if name == "rules":
        return import_module("dicefootball.rules")
    if name in _EXTRAS:
        require(_EXTRAS[name])
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"dicefootball.{home}"), name)
    raise AttributeError(f"module 'dicefootball' has no attribute {name!r}")


if not TYPE_CHECKING:  # or a type checker would accept any name
    __getattr__ = _load


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


registration.register_built_ins()
