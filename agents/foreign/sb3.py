"""Stable-Baselines3 models as policies, shown observations as they saw them in training."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from dicefootball.agents.agent import FIRST_ROW, Agent
from dicefootball.agents.foreign.hints import Hints, with_encoding
from dicefootball.agents.foreign.live import Live, evaluating
from dicefootball.envs.adapters.spaces import space_of
from dicefootball.envs.columns import columns_of, without_chances
from dicefootball.envs.model.family import Family
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import checked, rows, two_actions
from dicefootball.support.arrays import Floats, Ints, Vectors
from dicefootball.support.errors import InputError, require
from dicefootball.support.storage import PathLike

TYPES = (
    "stable_baselines3.common.base_class:BaseAlgorithm",
    "stable_baselines3.common.policies:BasePolicy",
)
TAKES_NORMALIZATION = True
STATISTICS = "vecnormalize.pkl"


class Normalizer(NamedTuple):
    """What a VecNormalize does to observations. It cannot be copied once it has lost its env."""

    moments: Any  # a mean and a variance, or one of each for some fields of a dict
    epsilon: float
    clip: float
    origin: str

    @classmethod
    def of(cls, wrapper: Any, origin: str) -> "Normalizer":
        moments = wrapper.obs_rms if wrapper.norm_obs else None
        return cls(moments, wrapper.epsilon, wrapper.clip_obs, origin)

    def __str__(self) -> str:
        raw = self.moments is None
        return "raw observations" if raw else f"observations normalised by {self.origin}"

    def __call__(self, seen: Any) -> Any:
        if self.moments is None:
            return seen
        if isinstance(seen, dict):
            return {k: self._replace(moments=self.moments.get(k))(v) for k, v in seen.items()}
        scaled = (seen - self.moments.mean) / np.sqrt(self.moments.var + self.epsilon)
        return scaled.clip(-self.clip, self.clip).astype(np.float32)


RAW = Normalizer(None, 0, 0, "")


@dataclass(eq=False)
class SB3Policy(Live):
    policy: Any
    made_for: Game = field()
    encoding: str
    normalizer: Normalizer

    def __post_init__(self) -> None:
        plays = "probabilities" if hasattr(self.policy, "get_distribution") else "greedy action"
        reading = f"a Stable-Baselines3 model's {plays}, on {self.normalizer}"
        self.reading = with_encoding(reading, self.encoding)

    def __call__(self, observations: Vectors) -> Floats:
        policy, seen = self.policy, self._as_in_training(observations)
        with evaluating(policy):
            if hasattr(policy, "get_distribution"):
                tensors, _ = policy.obs_to_tensor(seen)
                return rows(policy.get_distribution(tensors).distribution.probs)
            return two_actions(policy.predict(seen, deterministic=True)[0])

    def _as_in_training(self, observations: Vectors) -> Any:
        return self.normalizer(columns_of(self.made_for).encode(self.encoding, observations))


@dataclass(eq=False)
class Recurrent(SB3Policy):
    """sb3-contrib's RecurrentPPO."""

    remembers, most_matches = True, 1024

    def __post_init__(self) -> None:
        self.reading = f"a recurrent Stable-Baselines3 model's probabilities, on {self.normalizer}"
        self.begin(1)

    def begin(self, matches: int) -> None:
        """Its memory is [hidden or cell, layer, match, unit]."""
        import torch

        layers, _, units = self.policy.lstm_hidden_state_shape
        self.memory = torch.zeros(2, layers, matches, units, device=self.policy.device)

    def answer(self, observations: Vectors, rows: Ints = FIRST_ROW) -> Floats:
        import torch

        policy = self.policy
        with evaluating(policy):
            tensors, _ = policy.obs_to_tensor(self._as_in_training(observations))
            before, none_starts = tuple(self.memory[:, :, rows]), self.memory.new_zeros(len(rows))
            answer, after = policy.get_distribution(tensors, before, none_starts)
            self.memory[:, :, rows] = torch.stack(after)
        return checked(answer.distribution.probs, len(rows))


def read(family: Family, given: Any, hints: Hints) -> Agent:
    """From a model, or from its policy alone."""
    game = family.first
    if not hasattr(given, "get_vec_normalize_env"):
        return _from_policy(game, given, hints.normalization, hints.trust, {})
    wrapper = given.get_vec_normalize_env()
    if hints.normalization is None and wrapper is not None:
        return _agent(game, given.policy, Normalizer.of(wrapper, "its env's VecNormalize"))
    return _from_policy(game, given.policy, hints.normalization, hints.trust, vars(given))


def from_zip(family: Family, path: Path, hints: Hints) -> Agent:
    game, statistics, trust = family.first, hints.normalization, hints.trust
    _check_trusted(path, trust)
    require("train")
    from stable_baselines3.common.save_util import load_from_zip_file

    try:
        # The policy alone: an algorithm's `load` would reseed the global generators.
        saved, parameters, _ = load_from_zip_file(path, device="cpu")
        assert saved is not None, "it holds no model"
        kind, settings = saved["policy_class"], saved["policy_kwargs"]
        if "n_delta" not in saved:  # ARS has no optimizer
            settings = {**settings, "lr_schedule": lambda _: 0.0}
        policy = kind(saved["observation_space"], saved["action_space"], **settings)
        policy.load_state_dict(parameters["policy"])
    except Exception as error:
        raise InputError(f"Cannot load {path}: {type(error).__name__}: {error}") from error
    if statistics is None and _was_normalised(game, policy, saved):
        statistics = _find_statistics(path)
    return _from_policy(game, policy, statistics, trust, saved)


def _from_policy(
    game: Game, policy: Any, statistics: PathLike | None, trust: bool, model: Mapping[str, Any]
) -> Agent:
    """`model` holds the attributes of the algorithm that trained it, where those are known."""
    if statistics is not None:
        return _agent(game, policy, _load_statistics(Path(statistics), policy, trust))
    if _was_normalised(game, policy, model):
        raise InputError(
            "The model was trained on normalised observations, and their statistics are missing. "
            f"Put VecNormalize's file beside the .zip as {STATISTICS}, or name it with grade "
            "--normalization FILE or load_agent(..., normalization=FILE). Under Gymnasium's "
            "NormalizeObservation, give a function that normalises and then calls the model."
        )
    return _agent(game, policy, RAW)


def _agent(game: Game, policy: Any, normalizer: Normalizer) -> Agent:
    if not all(weight.isfinite().all() for weight in policy.parameters()):
        raise InputError("The model's weights are not all finite: its training diverged.")
    made_for, encoding = _trained_on(game, policy)
    kind = Recurrent if hasattr(policy, "lstm_actor") else SB3Policy
    return kind(policy, made_for, encoding, normalizer)


def _shapes(space: Any) -> Any:
    if isinstance(space, spaces.Dict):
        return {name: _shapes(part) for name, part in space.items()}
    return space.n if isinstance(space, spaces.Discrete) else space.shape


def _trained_on(game: Game, policy: Any) -> tuple[Game, str]:
    """The game, with or without its chances, and the encoding."""
    for made_for, encoding in product((game, without_chances(game)), ("vector", "dict", "masked")):
        if _shapes(policy.observation_space) == _shapes(space_of(made_for, encoding)):
            return made_for, encoding
    raise InputError(
        f"The model was trained on observations other than {game.name}'s vector, dict or masked "
        "encoding."
    )


def _was_normalised(game: Game, policy: Any, model: Mapping[str, Any]) -> bool:
    _, encoding = _trained_on(game, policy)
    seen = model.get("_last_obs")
    if seen is None:
        # An off-policy learner fills `_last_original_obs` with or without VecNormalize.
        wrapped = model.get("_last_original_obs") is not None and "buffer_size" not in model
        flat: Any = spaces.flatten_space(policy.observation_space)
        return wrapped or not flat.is_bounded()
    # Every raw column, chances aside, is a whole number of its unit.
    if encoding == "dict":
        counts = np.concatenate(
            [np.ravel(part) for name, part in seen.items() if name != "chances"]
        )
    else:
        vectors = seen["observation"] if encoding == "masked" else seen
        unit = columns_of(without_chances(game)).unit
        counts = vectors[..., : len(unit)] * unit
    return not np.allclose(counts, np.rint(counts), rtol=0, atol=1e-3)


def _find_statistics(path: Path) -> Path | None:
    """Where CheckpointCallback, a plain script or RL Baselines3 Zoo would have put them."""
    folder, (prefix, *steps) = path.parent, path.stem.rsplit("_", 2)
    places = [folder / f"{'_'.join([prefix, 'vecnormalize', *steps])}.pkl"]
    places += [folder / path.stem / STATISTICS, folder / STATISTICS]
    if len(zoo := list(folder.glob("*/args.yml"))) == 1:
        places.append(zoo[0].with_name(STATISTICS))
    return next((place for place in places if place.is_file()), None)


def _load_statistics(path: Path, policy: Any, trust: bool) -> Normalizer:
    _check_trusted(path, trust)
    try:
        wrapper = pickle.loads(path.read_bytes())
        fits = _shapes(wrapper.observation_space) == _shapes(policy.observation_space)
        normalizer = Normalizer.of(wrapper, str(path))
    except Exception as error:
        raise InputError(f"Cannot load a VecNormalize from {path}: {error}") from error
    if not fits:
        raise InputError(f"{path} holds the statistics of other observations than the model's.")
    return normalizer


def _check_trusted(path: Path, trust: bool) -> None:
    if not trust:
        raise InputError(
            f"{path} is a pickle, and loading it can run any code. If you trust it, pass "
            "--trust, or in Python use load_agent(..., trust=True)."
        )
