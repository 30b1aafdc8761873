"""What there is to play."""

from pathlib import Path
from typing import Any

from dicefootball.agents.baselines import built_in_names
from dicefootball.envs.columns import columns_of
from dicefootball.envs.games import IDS, built_in_spec
from dicefootball.envs.games.built_in import BuiltIn
from dicefootball.envs.games.dice_files import with_weights
from dicefootball.envs.model.options import load_family
from dicefootball.envs.model.specs import spec_of
from dicefootball.rules import GameSpec
from dicefootball.support import storage
from dicefootball.support.errors import InputError
from dicefootball.support.storage import PathLike


def games() -> dict[str, dict[str, Any]]:
    """Lists our games.

    Returns:
        For each game's name, a dict with its registry `id`, a line `about` it, its kinds of
        `decisions` and its built-in `agents`.

    Example:
        >>> dicefootball.games()["torino_aimed"]["decisions"]
        ['keeper', 'pass', 'aim']
    """
    listed = {}
    for name, registry_id in IDS.items():
        game = load_family(name, {}).first
        listed[name] = {
            "id": registry_id,
            "about": built_in_spec(name).about,
            "decisions": [*game.kinds],
            "agents": built_in_names(game),
        }
    return listed


def dice(game: str | GameSpec, out: PathLike | None = None, *, level: int | None = None) -> str:
    """Gives a game's dice file, which you can edit and pass back as `dice=`.

    Args:
        game: The name of one of our games.
        out: A new file to write it to.
        level: For a wild game, the level whose weights are filled in.

    Returns:
        The text of the file, which is TOML with comments.

    Example:
        >>> text = dicefootball.dice("pocket", "house.toml")
        >>> env = dicefootball.env("pocket", dice="house.toml")
    """
    if not isinstance(spec := spec_of(game), BuiltIn):
        raise InputError(f"{spec.name} has no dice file. Its dice are in its own code.")
    text = spec.path.read_text("utf-8")
    if level is not None:
        weights = dict(load_family(game, {"level": level}).first.new_weights)
        text = f"# Level {level}.\n" + with_weights(text, weights)
    if out is not None:
        storage.write_new(Path(out), text)
    return text


def columns(game: str | GameSpec) -> dict[str, int]:
    """Names the columns of a game's vector observation.

    Args:
        game: A game's name, or a game of your own.

    Returns:
        The index of each column, by its name.

    Example:
        >>> column = dicefootball.columns("torino_aimed")
        >>> [name for name in column if name.startswith("decision")]
        ['decision=keeper', 'decision=pass', 'decision=aim']
    """
    return dict(columns_of(load_family(game, {}).first).index)
