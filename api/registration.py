"""Puts the games in other libraries' registries, without importing a library that goes unused."""

from importlib import import_module
from typing import Any

from dicefootball.envs.games import GAMES
from dicefootball.support.imports import when_imported

HOME = "dicefootball.environments"


def register() -> None:
    """At once with a library that is imported, and with any other as soon as it is."""
    when_imported("gymnasium", _with_gymnasium)
    when_imported("pettingzoo", _with_pettingzoo)
    when_imported("pyspiel", _with_openspiel)


def _with_gymnasium(gymnasium: Any) -> None:
    for game, listing in GAMES.items():
        gymnasium.register(
            listing.id,
            f"{HOME}:SoloEnv",
            vector_entry_point=f"{HOME}:vector_env",
            kwargs={"game": game},
        )


def _with_pettingzoo(pettingzoo: Any) -> None:
    for game, listing in GAMES.items():
        pettingzoo.register("aec", listing.id, f"{HOME}:env", kwargs={"game": game})
        pettingzoo.register("parallel", listing.id, f"{HOME}:parallel_env", kwargs={"game": game})


def _with_openspiel(pyspiel: Any) -> None:
    import_module("dicefootball.envs.adapters.openspiel_registry")
