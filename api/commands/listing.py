"""What there is to play."""

from pathlib import Path
from typing import Any

from dicefootball.agents.baselines import built_in_names
from dicefootball.envs.columns import columns_of
from dicefootball.envs.games import GAMES
from dicefootball.envs.games.dice import with_weights
from dicefootball.envs.model.options import load_family
from dicefootball.support import storage
from dicefootball.support.errors import one_of
from dicefootball.support.storage import PathLike


def games() -> dict[str, dict[str, Any]]:
    """Each game's registry id, a line about it, its kinds of decision and its built-in agents."""
    listed = {}
    for name, listing in GAMES.items():
        game = load_family(name, {}).first
        listed[name] = {
            "id": listing.id,
            "about": listing.about,
            "decisions": [*game.kinds],
            "agents": built_in_names(game),
        }
    return listed


def dice(game: str, out: PathLike | None = None, *, level: int | None = None) -> str:
    """The game's dice as a commented file to edit, also written to `out` if that is given.

    For a wild game, `level` fills in that level's weights.
    """
    text = GAMES[one_of("game", game, GAMES)].dice_file.read_text("utf-8")
    if level is not None:
        weights = dict(load_family(game, {"level": level}).first.new_weights)
        text = f"# Level {level}.\n" + with_weights(text, weights)
    if out is not None:
        storage.write_new(Path(out), text)
    return text


def columns(game: str) -> dict[str, int]:
    """The place of each named column in the game's vector observation."""
    return dict(columns_of(load_family(game, {}).first).index)
