"""Finds the game that a GAME argument names."""

import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from dicefootball.envs.games import IDS, built_in_spec
from dicefootball.envs.games.built_in import BuiltIn
from dicefootball.envs.model.declarations import RulebookError, check_declarations
from dicefootball.envs.model.portable import portable
from dicefootball.envs.model.symmetry import check_seats_alike
from dicefootball.envs.model.tables import compile_tables
from dicefootball.rules import GameSpec
from dicefootball.support.code import NamedCode
from dicefootball.support.errors import InputError, unknown
from dicefootball.support.processes import Process


def spec_of(game: object) -> GameSpec:
    """A user's game is compiled here, so that any mistake in it comes out at once."""
    if isinstance(game, GameSpec):
        return game if isinstance(game, BuiltIn) else _checked(game)
    word = os.fspath(game) if isinstance(game, os.PathLike) else game
    if isinstance(word, str) and word in IDS:
        return built_in_spec(word)
    if isinstance(word, str) and word.endswith(".py"):
        raise InputError(f"Say which game in the file you mean, as {word}:NAME.")
    if not (isinstance(word, str) and ":" in word):
        raise unknown("game", word, [*IDS, "file.py:NAME", "module:NAME"])
    code = NamedCode.of(word)
    process = Process(__name__, label=word)
    try:
        return process.call(_as_data, code)
    finally:
        process.close()


def anchored(word: str, folder: Path) -> str:
    """The same word, but a file's path no longer depends on the working folder."""
    place, _, name = word.rpartition(":")
    return f"{(folder / place).resolve()}:{name}" if place.endswith(".py") else word


def _as_data(code: NamedCode) -> GameSpec:
    """In the process that runs the user's file. A baseline that is code comes back as its name."""
    spec = code.load()
    if not isinstance(spec, GameSpec):
        raise InputError(f"It is a {type(spec).__name__}, and not a GameSpec.")
    baselines = {
        name: replace(code, name=f"{code.name}.baselines", key=name) if callable(given) else given
        for name, given in _checked(spec).baselines.items()
    }
    return replace(portable(spec), baselines=baselines)


@lru_cache(maxsize=16)
def _checked(spec: GameSpec) -> GameSpec:
    check_declarations(spec)
    tables = compile_tables(spec)
    if not tables.n_asked:
        raise RulebookError(f"The rules of {spec.name} never lead to a decision.")
    if tables.n_observed == len(tables.nodes):
        raise RulebookError(f"The rules of {spec.name} never lead to a roll.")
    check_seats_alike(tables)
    return spec
