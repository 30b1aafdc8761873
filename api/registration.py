"""Puts the games in other libraries' registries."""

from importlib import import_module
from importlib.util import find_spec

import gymnasium
import pettingzoo

from dicefootball.envs.games import GAMES

HOME = "dicefootball.environments"


def register() -> None:
    for game, listing in GAMES.items():
        gymnasium.register(
            listing.id,
            f"{HOME}:SoloEnv",
            vector_entry_point=f"{HOME}:vector_env",
            kwargs={"game": game},
        )
        pettingzoo.register("aec", listing.id, f"{HOME}:env", kwargs={"game": game})
        pettingzoo.register("parallel", listing.id, f"{HOME}:parallel_env", kwargs={"game": game})
    if find_spec("pyspiel"):
        import_module("dicefootball.envs.adapters.openspiel_registry")
