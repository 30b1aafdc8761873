"""Works out what a Stable-Baselines3 model was shown in training, so that it is shown the same."""

import pickle
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from dicefootball.envs.adapters.spaces import space_of
from dicefootball.envs.columns import columns_of, without_chances
from dicefootball.envs.model.game import Game
from dicefootball.support.errors import InputError

STATISTICS = "vecnormalize.pkl"


class View(NamedTuple):
    made_for: Game  # with or without its chances
    encoding: str
    frames: int = 1  # that VecFrameStack laid end to end


class Normalizer(NamedTuple):
    """What a VecNormalize does to observations. It cannot be copied once it has lost its env."""

    words: str
    moments: Any = None  # a mean and a variance, or one of each for some fields of a dict
    epsilon: float = 0
    clip: float = 0
    shapes: Any = None  # of what it takes

    @classmethod
    def of(cls, wrapper: Any, origin: str) -> "Normalizer":
        if not wrapper.norm_obs:
            return RAW
        words, shapes = f"observations normalised by {origin}", _shapes(wrapper.observation_space)
        return cls(words, wrapper.obs_rms, wrapper.epsilon, wrapper.clip_obs, shapes)

    def __call__(self, seen: Any) -> Any:
        if self.moments is None:
            return seen
        if isinstance(seen, dict):
            return {k: self._replace(moments=self.moments.get(k))(v) for k, v in seen.items()}
        scaled = (seen - self.moments.mean) / np.sqrt(self.moments.var + self.epsilon)
        return scaled.clip(-self.clip, self.clip).astype(np.float32)


RAW = Normalizer("raw observations")
ASSUMED_RAW = Normalizer(
    "raw observations (assumed: if it trained under VecNormalize, pass normalization=FILE)"
)


def view_of(game: Game, space: Any) -> View:
    games = game, without_chances(game)
    for made_for, encoding in product(games, ("vector", "dict", "masked")):
        if _shapes(space) == _shapes(space_of(made_for, encoding)):
            return View(made_for, encoding)
    for made_for in games:
        # VecFrameStack repeats each bound in place, which tells it from anything else as wide.
        one: Any = space_of(made_for, "vector")
        frames = space.shape[0] // one.shape[0] if isinstance(space, spaces.Box) else 0
        if frames > 1 and np.array_equal(space.high, one.high.repeat(frames)):
            return View(made_for, "vector", frames)
    raise InputError(
        f"The model was trained on observations other than {game.name}'s vector, dict or masked "
        f"encoding: their shape is {_shapes(space)}, and the vector's is "
        f"{space_of(game, 'vector').shape}. Give a function that makes those and calls the model."
    )


def normalizer_without_statistics(
    view: View, space: Any, model: Mapping[str, Any]
) -> Normalizer | None:
    """None if it was trained on normalised observations. `model` has the algorithm's attributes."""
    seen = model.get("_last_obs")
    if seen is None:
        # An off-policy learner fills `_last_original_obs` with or without VecNormalize.
        was_wrapped = model.get("_last_original_obs") is not None and "buffer_size" not in model
        flat: Any = spaces.flatten_space(space)
        return None if was_wrapped or not flat.is_bounded() else ASSUMED_RAW

    # Every raw column, chances aside, is a whole number of its unit.
    if view.encoding == "dict":
        counts = np.concatenate(
            [np.ravel(part) for name, part in seen.items() if name != "chances"]
        )
    else:
        vectors = seen["observation"] if view.encoding == "masked" else seen
        newest = vectors[..., -len(columns_of(view.made_for).index) :]
        unit = columns_of(without_chances(view.made_for)).unit
        counts = newest[..., : len(unit)] * unit
    return RAW if np.allclose(counts, np.rint(counts), rtol=0, atol=1e-3) else None


def find_statistics(path: Path) -> Path | None:
    """Where CheckpointCallback, a plain script or RL Baselines3 Zoo would have put them."""
    folder = path.parent
    prefix, *steps = path.stem.rsplit("_", 2)
    places = [folder / f"{'_'.join([prefix, 'vecnormalize', *steps])}.pkl"]
    places += [folder / path.stem / STATISTICS, folder / STATISTICS]
    if len(zoo := list(folder.glob("*/args.yml"))) == 1:
        places.append(zoo[0].with_name(STATISTICS))
    return next((place for place in places if place.is_file()), None)


def load_statistics(path: Path, view: View, space: Any) -> Normalizer:
    """The caller has checked that the user trusts the file."""
    try:
        wrapper = pickle.loads(path.read_bytes())
        shapes, normalizer = _shapes(wrapper.observation_space), Normalizer.of(wrapper, str(path))
    except Exception as error:
        raise InputError(f"Cannot load a VecNormalize from {path}: {error}") from error
    if shapes not in (_shapes(space), _shapes(space_of(view.made_for, view.encoding))):
        raise InputError(f"{path} holds the statistics of other observations than the model's.")
    return normalizer


def _shapes(space: Any) -> Any:
    if isinstance(space, spaces.Dict):
        return {name: _shapes(part) for name, part in space.items()}
    return int(space.n) if isinstance(space, spaces.Discrete) else space.shape
