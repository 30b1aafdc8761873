"""The arguments and flags that several commands take."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dicefootball.envs.catalogue import GAMES

AGENT = "A built-in name, a run folder, file.py:name or module:name."

Game = Annotated[str, Argument(metavar="GAME", help=", ".join(GAMES))]
HalfLength = Annotated[
    str | None, Option(metavar="N", help="Rolls in a half, 1 to 10,000.", show_default="60")
]
Tiebreak = Annotated[bool, Option("--tiebreak", help="Settle a level match.")]
Dice = Annotated[Path | None, Option(metavar="FILE", help="A dice file. See the dice command.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document, and nothing else.")]
Trust = Annotated[
    bool, Option("--trust", help="Load Stable-Baselines3 .zip files, which can run any code.")
]
Sample = Annotated[int | None, Option(metavar="N", help="Play N real matches instead of solving.")]
Seed = Annotated[int, Option(metavar="N", help="Fixes the dice.")]
AnySeed = Annotated[int | None, Option(metavar="N", help="Fixes the dice.", show_default="random")]
Folder = Annotated[Path, Option(metavar="DIR", help="The folder to write.")]


def options(half_length: str | None, tiebreak: bool, dice: Path | None) -> dict[str, Any]:
    """Only those given. A length that is no number is passed on, to be refused with the range."""
    length = (
        int(half_length) if half_length and re.fullmatch(r"\d{1,99}", half_length) else half_length
    )
    given = {"half_length": length, "tiebreak": tiebreak or None, "dice": dice}
    return {name: value for name, value in given.items() if value is not None}
