"""The arguments and flags that several commands take."""

import re
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from dicefootball.envs.games import IDS

AGENT = "A built-in name, a run folder, file.py:name, module:name or mix:A@3,B."

Game = Annotated[
    str, Argument(metavar="GAME", help=f"{', '.join(IDS)}, file.py:NAME or module:NAME.")
]
Trust = Annotated[
    bool, Option("--trust", help="Load Stable-Baselines3 .zip files, which can run any code.")
]
Sample = Annotated[int | None, Option(metavar="N", help="Play N real matches instead of solving.")]
Seed = Annotated[int, Option(metavar="N", help="Fixes the dice.")]
AnySeed = Annotated[int | None, Option(metavar="N", help="Fixes the dice.", show_default="random")]
Level = Annotated[int | None, Option(metavar="N", help="One level of a wild game.")]
FinalSplit = Annotated[
    str | None,
    Option(metavar="tuning|test", help="A wild run's last grade.", show_default="tuning"),
]
Folder = Annotated[Path, Option(metavar="DIR", help="The folder to write.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")]
Workers = Annotated[
    int | None, Option(metavar="N", min=1, help="Runs at once, here.", show_default="one a core")
]


def _number(text: str) -> int | str:
    """Anything else is passed on, to be refused with the range."""
    return int(text) if re.fullmatch(r"\d{1,99}", text) else text


def _pace(context: Context, delay: float | None) -> float | None:
    """A flag that is not given is read after those that are, so --out is known by now."""
    is_live = delay is None and sys.stdout.isatty() and not context.params.get("out")
    return 0.6 if is_live else delay


Delay = Annotated[
    float | None,
    Option(metavar="SECONDS", help="Between rolls.", show_default="0.6 if live", callback=_pace),
]
JSON_FLAG = {
    "json": Annotated[bool, Option("--json", help="Print one JSON document, and nothing else.")]
}
GAME_FLAGS = {
    "half_length": Annotated[
        Any, Option(parser=_number, metavar="N", help="Rolls in a half.", show_default="60")
    ],
    "tiebreak": Annotated[bool | None, Option("--tiebreak", help="Settle a drawn match.")],
    "level": Level,
    "num_levels": Annotated[
        int | None, Option(metavar="N", help="So many levels. 0 is all for training.")
    ],
    "start_level": Annotated[int | None, Option(metavar="N", help="The first of those.")],
    "split": Annotated[
        str | None, Option(metavar="train|tuning|test", help="Take the levels from these.")
    ],
    "dice": Annotated[Path | None, Option(metavar="FILE", help="A file from the dice command.")],
}
