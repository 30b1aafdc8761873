"""Two-player dice football environments whose agents can be graded exactly.

Importing this registers the games with Gymnasium, PettingZoo and, if it is installed, OpenSpiel.
The names below load on first use.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from dicefootball.envs.games import GAMES
from dicefootball.support.errors import InputError, require

if TYPE_CHECKING:
    from dicefootball.commands import *
    from dicefootball.environments import *
    from dicefootball.training.callback import GradeCallback as GradeCallback

__version__ = "0.1.0"
# GradeCallback is public too, but is left out so that `import *` does not need torch.
__all__ = [
    "InputError",
    "batch_env",
    "best_response",
    "columns",
    "dice",
    "env",
    "evaluate",
    "games",
    "grade",
    "load_agent",
    "match",
    "mix",
    "openspiel_game",
    "parallel_env",
    "play",
    "sb3_vec_env",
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
    if name in __all__:
        environments = import_module("dicefootball.environments")
        home = (
            environments if hasattr(environments, name) else import_module("dicefootball.commands")
        )
        return getattr(home, name)
    raise AttributeError(f"module 'dicefootball' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _register() -> None:
    home = "dicefootball.environments"
    for game, listing in GAMES.items():
        pettingzoo.register("aec", listing.id, f"{home}:env", kwargs={"game": game})
        pettingzoo.register("parallel", listing.id, f"{home}:parallel_env", kwargs={"game": game})
        gymnasium.register(
            listing.id,
            f"{home}:SoloEnv",
            vector_entry_point=f"{home}:vector_env",
            kwargs={"game": game},
        )
    if find_spec("pyspiel"):
        import_module("dicefootball.envs.adapters.openspiel_registry")


_register()
