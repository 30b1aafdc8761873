"""Training."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dicefootball.envs.model.levels import TRAINING
from dicefootball.envs.model.options import load_family
from dicefootball.envs.model.specs import spec_of
from dicefootball.rules import GameSpec
from dicefootball.support.storage import PathLike
from dicefootball.support.toml import read_toml
from dicefootball.training import run
from dicefootball.training.config import load_config
from dicefootball.training.folder import carried_over
from dicefootball.training.opponents import named


def train(
    game: str | GameSpec,
    out: PathLike,
    *,
    config: PathLike | Mapping[str, Any] | None = None,
    algorithm: str | None = None,
    opponent: Any = None,
    seed: int | None = None,
    steps: int | None = None,
    resume: bool = False,
    trust: bool = False,
    **options: Any,
) -> run.Run:
    """Trains an agent into the run folder `out`.

    Arguments go before `config`, a TOML file or a dict, and that before the game's defaults.
    With `resume`, the folder's own settings and options stand in for the defaults.
    `opponent` is a policy, a mix, "self", or a dict from names to weights.
    """
    folder, spec = Path(out), spec_of(game)
    settings, options = carried_over(folder, spec.name, options) if resume else ({}, options)
    family = load_family(spec, options, usual=TRAINING)
    if config is not None:
        settings |= config if isinstance(config, Mapping) else read_toml(config)
    opponent, objects = named(opponent)
    flags = {"algorithm": algorithm, "opponent": opponent, "seed": seed, "steps": steps}
    settings |= {name: value for name, value in flags.items() if value is not None}
    source = "settings" if config is None or isinstance(config, Mapping) else config
    checked = load_config(spec, settings, source)
    return run.train(family, checked, folder, objects, resume=resume, trust=trust)
