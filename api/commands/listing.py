"""What there is to play."""

from pathlib import Path
from typing import Any

from dicefootball.agents.baselines import built_in_names
from dicefootball.envs.columns import columns_of
from dicefootball.envs.games import IDS, built_in_spec
from dicefootball.envs.games.built_in import BuiltIn
from dicefootball.envs.games.dice import with_weights
from dicefootball.envs.model.options import load_family
from dicefootball.envs.model.specs import spec_of
from dicefootball.rules import GameSpec
from dicefootball.support import storage
from dicefootball.support.errors import InputError
from dicefootball.support.storage import PathLike


def games() -> dict[str, dict[str, Any]]:
    """Each game's registry id, a line about it, its kinds of decision and its built-in agents."""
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
    """The game's dice as a commented file to edit, also written to `out` if that is given.

    For a wild game, `level` fills in that level's weights.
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
    """The place of each named column in the game's vector observation."""
    return dict(columns_of(load_family(game, {}).first).index)
