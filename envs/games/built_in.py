"""One of our own games is a GameSpec whose rules follow from a dice file."""

import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from dicefootball.envs.games.dice_files import Dice
from dicefootball.rules import GameSpec, Rulebook
from dicefootball.support.errors import InputError
from dicefootball.support.schema import plain
from dicefootball.support.toml import read_toml


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BuiltIn(GameSpec):
    """A baseline of ours may also be "module:name", which is imported when it is first needed."""

    about: str
    questions: Mapping[str, str]  # a report's heading for each kind of decision
    path: Path  # of its own dice file
    dice_file: Dice  # the content of that, or of the user's
    rulebook_for: Callable[[Any], Rulebook[Any]]
    wild: tuple[str, ...] = ()  # the dice that a level weights

    @classmethod
    def read(
        cls,
        path: Path,
        schema: type[Dice],
        rulebook_for: Callable[[Any], Rulebook[Any]],
        **parts: Any,
    ) -> Self:
        """From NAME.toml, with the settings in training/NAME.toml and NAME.ALGORITHM.toml."""
        name, folder = path.stem, path.with_name("training")
        dice = schema.parse(_read_own(path), path)
        configs = map(_read_own, [folder / path.name, *sorted(folder.glob(f"{name}.*.toml"))])
        return cls(
            name,
            rulebook_for(dice),
            dice=dice.all_weights,
            training={config["algorithm"]: config for config in configs},
            path=path,
            dice_file=dice,
            rulebook_for=rulebook_for,
            **parts,
        )

    def with_dice(self, dice: Dice) -> Self:
        if dice == self.dice_file:
            return self
        return replace(self, rules=self.rulebook_for(dice), dice=dice.all_weights, dice_file=dice)

    def load_dice(self, source: object) -> Dice:
        """From a dice file, or from the table that a run folder or a result holds."""
        if isinstance(source, dict):
            table, name = source, "The dice table"
        elif isinstance(source, str | os.PathLike):
            table, name = read_toml(source), str(source)
        else:
            raise InputError(f"dice must be the path of a dice file, not {source!r}.")
        if plain(str(table.get("rulebook"))) != (wanted := self.dice_file.rulebook):
            raise InputError(
                f'{name} must say rulebook = "{wanted}": {self.name} needs {wanted} dice.'
            )
        return self.dice_file.parse(table, name)


def _read_own(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))
