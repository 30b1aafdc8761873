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
    from dicefootball.commands.authoring import *
    from dicefootball.commands.benchmarking import *
    from dicefootball.commands.learning import *
    from dicefootball.commands.listing import *
    from dicefootball.commands.loading import *
    from dicefootball.commands.measuring import *
    from dicefootball.commands.ranking import *
    from dicefootball.commands.showing import *
    from dicefootball.commands.sweeping import *
    from dicefootball.environments import *
    from dicefootball.training.callback import GradeCallback as GradeCallback

__version__ = _VERSION
_HOMES = {
    "environments": (
        "env",
        "parallel_env",
        "batch_env",
        "sb3_vec_env",
        "jax_env",
        "openspiel_game",
    ),
    "commands.listing": ("games", "dice", "columns"),
    "commands.loading": ("load_agent", "mix", "best_response"),
    "commands.measuring": ("solve", "evaluate", "grade", "skill"),
    "commands.ranking": ("match", "tournament"),
    "commands.authoring": ("check", "register"),
    "commands.learning": ("train",),
    "commands.sweeping": ("sweep",),
    "commands.benchmarking": ("benchmark",),
    "commands.showing": ("watch", "play"),
}
# GradeCallback is public too, but is left out so that `import *` does not need torch.
__all__ = [
    "InputError",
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


def __getattr__(name: str) -> Any:
    if name == "GradeCallback":
        require("train")
        return import_module("dicefootball.training.callback").GradeCallback
    if name == "rules":
        return import_module("dicefootball.rules")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"dicefootball.{home}"), name)
    raise AttributeError(f"module 'dicefootball' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


registration.register_built_ins()
