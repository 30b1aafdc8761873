"""Finds the game that a GAME argument names."""

import os
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from dicefootball.envs.games import IDS, built_in_spec
from dicefootball.envs.games.built_in import BuiltIn
from dicefootball.envs.model.declarations import RulebookError, check_declarations
from dicefootball.envs.model.portable import portable
from dicefootball.envs.model.symmetry import check_seats_alike
from dicefootball.envs.model.tables import compile_tables
from dicefootball.rules import GameSpec
from dicefootball.support.code import Code
from dicefootball.support.errors import InputError, unknown


class Loaded(NamedTuple):
    spec: GameSpec
    sources: dict[Path, bytes]

    @property
    def is_current(self) -> bool:
        return all(x.is_file() and x.read_bytes() == then for x, then in self.sources.items())


_LOADED = dict[tuple[Path, str], Loaded]()  # by the working folder and the word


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
    key = Path.cwd(), word
    if key not in _LOADED or not _LOADED[key].is_current:
        _LOADED[key] = _load(word)
    return _LOADED[key].spec


def anchored(word: str, folder: Path) -> str:
    """The same word, but a file's path no longer depends on the working folder."""
    place, _, name = word.rpartition(":")
    return f"{(folder / place).resolve()}:{name}" if place.endswith(".py") else word


def _load(word: str) -> Loaded:
    place, _, name = word.rpartition(":")
    if place.endswith(".py") and not Path(place).is_file():
        raise InputError(f"There is no file {place}.")
    code = Code(place)
    spec = code.run(attrgetter(name), code.module)
    if not isinstance(spec, GameSpec):
        raise InputError(f"{word} is a {type(spec).__name__}, and not a GameSpec.")
    # Its rules may import their own modules, so they run here once and never again.
    spec = code.run(lambda: portable(_checked(spec)))
    return Loaded(spec, {file: file.read_bytes() for file in code.files if file.is_file()})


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
