"""Finds the statistics that a Stable-Baselines3 model's observations were normalised by.

They are checked on the model's last observation. With the right ones undone, the game can show it.
"""

import pickle
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium import spaces

from dicefootball.agents.foreign.sb3_views import View, shapes_of
from dicefootball.envs.adapters.spaces import space_of
from dicefootball.envs.columns import NUMBERS, columns_of, without_chances
from dicefootball.envs.model.relabelling import PLAIN
from dicefootball.support.arrays import Floats
from dicefootball.support.errors import InputError

STATISTICS = "vecnormalize.pkl"
ROUNDING = 1e-3
HOW_TO_SAY = (
    "Name its VecNormalize file with grade --normalization FILE, or with load_agent(..., "
    'normalization=FILE). If it trained on raw observations, give "none" in place of the file.'
)


class Normalizer(NamedTuple):
    """What a VecNormalize does to observations. It cannot be copied once it has lost its env."""

    words: str
    moments: Any = None  # a mean, a variance and a count, or those for some fields of a dict
    epsilon: float = 0
    clip: float = 0
    shapes: Any = None  # of what it takes
    latest: Any = None  # the raw observations that it saw last

    @classmethod
    def of(cls, wrapper: Any, origin: str) -> "Normalizer":
        if not wrapper.norm_obs:
            return RAW
        words, shapes = f"observations normalised by {origin}", shapes_of(wrapper.observation_space)
        normalizer = cls(words, wrapper.obs_rms, wrapper.epsilon, wrapper.clip_obs, shapes)
        if normalizer.samples < 1:
            raise InputError(
                f"The statistics of {origin} have seen no data. Load those that the model trained "
                "with, by VecNormalize.load."
            )
        return normalizer._replace(latest=wrapper.get_original_obs())

    @property
    def samples(self) -> float:
        """How many observations the statistics have seen."""
        if self.moments is None:
            return np.inf
        each = self.moments.values() if isinstance(self.moments, dict) else [self.moments]
        return float(min(moments.count for moments in each))

    def __call__(self, seen: Any) -> Any:
        if self.moments is None:
            return seen
        if isinstance(seen, dict):
            return {name: self.of_field(name)(part) for name, part in seen.items()}
        scaled = (seen - self.moments.mean) / np.sqrt(self.moments.var + self.epsilon)
        return scaled.clip(-self.clip, self.clip).astype(np.float32)

    def of_field(self, name: str) -> Self:
        if self.moments is None:
            return self
        return self._replace(moments=self.moments.get(name), latest=self.latest[name])

    def undone(self, seen: Any) -> Iterator[Any]:
        """The raw array that this may have been, with NaN where it was clipped.

        In a callback, the statistics are a step ahead of the model, so that is tried too.
        """
        if self.moments is None:
            yield seen
            return
        mean, variance, count = self.moments.mean, self.moments.var, self.moments.count
        unclipped = np.where(abs(seen) < self.clip, seen, np.nan)
        yield unclipped * np.sqrt(variance + self.epsilon) + mean
        latest = np.asarray(self.latest, np.float64)
        if (before := count - len(latest)) >= 1:
            squares = (count * (variance + mean**2) - (latest**2).sum(axis=0)) / before
            mean = (count * mean - latest.sum(axis=0)) / before
            yield unclipped * np.sqrt((squares - mean**2).clip(0) + self.epsilon) + mean


RAW = Normalizer("raw observations")


def normalizer_of(
    view: View,
    space: Any,
    model: Mapping[str, Any],
    *,
    named: Normalizer | None,
    of_its_env: Normalizer | None = None,
    zip_file: Path | None = None,
) -> Normalizer:
    """`model` has the algorithm's attributes. It is empty for a bare policy."""
    last, steps = model.get("_last_obs"), model.get("num_timesteps")
    if named is None and of_its_env is not None and of_its_env.samples >= (steps or 0):
        return of_its_env  # they have been with it throughout, and may have gone on since
    if last is None:
        if named is None and (of_its_env is not None or not _is_known_to_be_raw(space, model)):
            raise InputError(
                "The model does not show what it was normalised by, if anything. A bare policy "
                f"never does, and loading a model with a new env wipes the evidence. {HOW_TO_SAY} "
                "Under Gymnasium's NormalizeObservation, give a function that normalises and then "
                "calls the model."
            )
        return named or RAW
    given = named or of_its_env
    for normalizer in [given] if given else _candidates(view, space, zip_file):
        if _fits(view, space, normalizer, last):
            return normalizer
    if given:
        raise InputError(
            f"The model did not last train on {given.words}. Give its own statistics. To use "
            "these all the same, pass model.policy with normalization=FILE."
        )
    raise InputError(
        "The model trained on normalised observations, and no statistics that fit it were found. "
        f"Put its VecNormalize file beside the .zip as {STATISTICS}, or name it with grade "
        "--normalization FILE or load_agent(..., normalization=FILE). Under Gymnasium's "
        "NormalizeObservation, give a function that normalises and then calls the model."
    )


def load_statistics(path: Path, view: View, space: Any) -> Normalizer:
    """The caller has checked that the user trusts the file."""
    try:
        wrapper = pickle.loads(path.read_bytes())
        shapes = shapes_of(wrapper.observation_space)
    except Exception as error:
        raise InputError(f"Cannot load a VecNormalize from {path}: {error}") from error
    if shapes not in (shapes_of(space), shapes_of(space_of(view.made_for, view.encoding))):
        raise InputError(f"{path} holds the statistics of other observations than the model's.")
    return Normalizer.of(wrapper, str(path))


def _is_known_to_be_raw(space: Any, model: Mapping[str, Any]) -> bool:
    """A model fills `_last_original_obs` if it trains under VecNormalize, or with a buffer."""
    flat: Any = spaces.flatten_space(space)
    return bool(model) and model.get("_last_original_obs") is None and flat.is_bounded()


def _candidates(view: View, space: Any, path: Path | None) -> Iterator[Normalizer]:
    """None, and then where CheckpointCallback, a script or RL Baselines3 Zoo would put them."""
    yield RAW
    if path is None:
        return
    folder, (prefix, *steps) = path.parent, path.stem.rsplit("_", 2)
    places = [folder / f"{'_'.join([prefix, 'vecnormalize', *steps])}.pkl"]
    places += [folder / path.stem / STATISTICS, folder / STATISTICS]
    places += [arguments.with_name(STATISTICS) for arguments in folder.glob("*/args.yml")]
    for place in filter(Path.is_file, places):
        yield load_statistics(place, view, space)


def _fits(view: View, space: Any, normalizer: Normalizer, last: Any) -> bool:
    """Every column that the game shows, chances aside, is a whole number of its unit."""
    if view.encoding == "dict":
        return all(_is_whole(normalizer.of_field(name), last[name], 1) for name in NUMBERS)
    if view.encoding == "masked":
        normalizer, last = normalizer.of_field("observation"), last["observation"]
        space = space["observation"]
    units = _units(view, space)
    if normalizer.shapes == last.shape[1:]:
        return _is_whole(normalizer, last, np.tile(units, view.frames))
    return _is_whole(normalizer, last[:, -len(units) :], units)  # the newest of any frames


def _units(view: View, space: Any) -> Floats:
    """A column is known by its bounds, since the benchmark may have shuffled them."""
    plain = replace(view.made_for, relabelling=PLAIN)
    box: Any = space_of(plain, "vector")
    units, counted = np.zeros(box.shape), columns_of(without_chances(plain)).unit
    units[: len(counted)] = counted
    if np.array_equal(np.sort(space.high), np.sort(box.high)):
        units[np.lexsort((space.low, space.high))] = units[np.lexsort((box.low, box.high))]
    return units


def _is_whole(normalizer: Normalizer, seen: Any, units: Any) -> bool:
    counts = (raw * units for raw in normalizer.undone(seen))
    return any(not (abs(count - np.rint(count)) > ROUNDING).any() for count in counts)
