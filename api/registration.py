"""Puts the games in other libraries' registries."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

import gymnasium
import pettingzoo

from dicefootball.envs.games import IDS

HOME = "dicefootball.environments"


def register_built_ins() -> None:
    for game, registry_id in IDS.items():
        add_to_registries(game, registry_id)
    if find_spec("pyspiel"):
        import_module("dicefootball.envs.adapters.openspiel_registry")


def add_to_registries(game: Any, registry_id: str) -> None:
    gymnasium.register(
        registry_id,
        f"{HOME}:SoloEnv",
        vector_entry_point=f"{HOME}:vector_env",
        kwargs={"game": game},
    )
    pettingzoo.register("aec", registry_id, f"{HOME}:env", kwargs={"game": game})
    pettingzoo.register("parallel", registry_id, f"{HOME}:parallel_env", kwargs={"game": game})
