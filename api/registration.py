"""Puts the games in other libraries' registries."""

import re
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import gymnasium
import pettingzoo

from dicefootball.envs.games import IDS
from dicefootball.support.errors import InputError

HOME = "dicefootball.environments"


def register_built_ins() -> None:
    for game, registry_id in IDS.items():
        add_to_registries(game, registry_id)
    if find_spec("pyspiel"):
        import_module("dicefootball.envs.adapters.openspiel_registry")


def check_id(registry_id: object) -> None:
    """Refuses one that any registry would, or that would replace an env of someone else's."""
    if not isinstance(registry_id, str) or not re.fullmatch(r"([\w.-]+/)?[\w.-]+", registry_id):
        raise InputError(
            f"{registry_id!r:.80} cannot be the id. Use letters, digits, '.', '-' and '_', with a "
            "'/' after any namespace, as in 'me/Bag-v0'."
        )
    zoo_id = pettingzoo.EnvSpec(registry_id).id  # it takes Bag_v0 for Bag-v0
    taken = [
        gymnasium.registry.get(registry_id),
        pettingzoo.aec_registry.get(zoo_id),
        pettingzoo.parallel_registry.get(zoo_id),
    ]
    is_free = all(spec is None for spec in taken)
    is_users = all(spec and str(spec.entry_point).startswith(HOME) for spec in taken)
    if zoo_id in IDS.values() or not (is_free or is_users):
        raise InputError(f"The id {zoo_id!r:.80} is taken. Choose a new one, such as 'me/Bag-v0'.")


def add_to_registries(game: Any, registry_id: str) -> None:
    try:  # it comes first, since only Gymnasium can still refuse the id
        gymnasium.register(
            registry_id,
            f"{HOME}:SoloEnv",
            vector_entry_point=f"{HOME}:vector_env",
            kwargs={"game": game},
        )
    except gymnasium.error.Error as error:
        raise InputError(str(error)) from None
    pettingzoo.register("aec", registry_id, f"{HOME}:env", kwargs={"game": game})
    pettingzoo.register("parallel", registry_id, f"{HOME}:parallel_env", kwargs={"game": game})
