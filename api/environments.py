"""Makes environments from a game's name and options. The registries point here.

Each takes `half_length`, `tiebreak`, `dice`, `reward` and `observation`, and for a wild game
`level`, or `num_levels` with `start_level` or `split`. Those that need Numba, torch, JAX or
OpenSpiel import them when called.
"""

from typing import TYPE_CHECKING, Any

from dicefootball.agents.loading import load_policies
from dicefootball.envs.adapters.multi_agent import AECFootball, ParallelFootball
from dicefootball.envs.adapters.single_agent import SoloFootball
from dicefootball.envs.model.family import Family
from dicefootball.envs.model.levels import TRAINING
from dicefootball.envs.model.options import load_family
from dicefootball.rules import GameSpec
from dicefootball.support.errors import require

if TYPE_CHECKING:
    from dicefootball.envs.adapters.both_seats import BatchFootball
    from dicefootball.envs.adapters.in_jax import JaxFootball
    from dicefootball.envs.adapters.sb3 import SB3Football
    from dicefootball.envs.adapters.vector import VectorFootball
    from dicefootball.envs.engines.batch import Batch


def env(game: str | GameSpec, **options: Any) -> AECFootball:
    """A PettingZoo AEC environment. It also takes `render_mode` and `max_cycles`."""
    family, settings = _split(game, options, "render_mode", "max_cycles")
    return AECFootball(family, **settings)


def parallel_env(game: str | GameSpec, **options: Any) -> ParallelFootball:
    """A PettingZoo Parallel environment. It also takes `render_mode` and `max_cycles`."""
    family, settings = _split(game, options, "render_mode", "max_cycles")
    return ParallelFootball(family, **settings)


class SoloEnv(SoloFootball):
    """What `gymnasium.make` gives. A class, since Gymnasium reads its render modes beforehand."""

    def __init__(self, game: str | GameSpec, **options: Any) -> None:
        family, settings = _split(game, options, "opponent", "render_mode")
        opponent = settings.pop("opponent", "random")
        super().__init__(family, opponent, load_policies, **settings)


def vector_env(game: str | GameSpec, num_envs: int = 1, **options: Any) -> "VectorFootball":
    """What `gymnasium.make_vec` gives."""
    from dicefootball.envs.adapters.vector import VectorFootball

    own = "render_mode", "autoreset_mode", "max_episode_steps"
    engine, settings = _engine(game, num_envs, options, *own)
    return VectorFootball(engine, **settings)


def sb3_vec_env(game: str | GameSpec, num_envs: int = 512, **options: Any) -> "SB3Football":
    """A Stable-Baselines3 VecEnv. It also takes `opponent`, `num_threads` and `render_mode`."""
    require("train")
    from dicefootball.envs.adapters.sb3 import SB3Football

    engine, settings = _engine(game, num_envs, options, "render_mode")
    return SB3Football(engine, **settings)


def batch_env(game: str | GameSpec, num_envs: int = 512, **options: Any) -> "BatchFootball":
    """Many matches in which the caller plays both seats. It also takes `num_threads`."""
    from dicefootball.envs.adapters.both_seats import BatchFootball
    from dicefootball.envs.engines.batch import Batch

    family, settings = _split(game, options, "num_threads")
    return BatchFootball(Batch(family, num_envs, **settings))


def jax_env(game: str | GameSpec, **options: Any) -> "JaxFootball":
    """One match as pure JAX functions. It also takes `autoreset`, but not `observation`."""
    require("jax")
    from dicefootball.envs.adapters.in_jax import JaxFootball

    own = "reward", "autoreset"
    settings = {name: options[name] for name in own if name in options}
    return JaxFootball(load_family(game, options, own, TRAINING), **settings)


def openspiel_game(
    game: str | GameSpec, *, perfect_information: bool = False, **options: Any
) -> Any:
    """A turn-based OpenSpiel game. It takes only `half_length`, `tiebreak`, `dice` and `level`.

    `perfect_information` declares it so, for the algorithms that ask. No choice may then be secret.
    """
    require("openspiel")
    from dicefootball.envs.adapters.openspiel import SpielGame

    return SpielGame(load_family(game, options).only("OpenSpiel"), perfect_information)


def _split(
    game: str | GameSpec, options: dict[str, Any], *own: str
) -> tuple[Family, dict[str, Any]]:
    """The family, and the options that are not its own."""
    others = ("reward", "observation", *own)
    settings = {name: options[name] for name in others if name in options}
    return load_family(game, options, others, TRAINING), settings


def _engine(
    game: str | GameSpec, num_envs: int, options: dict[str, Any], *own: str
) -> tuple["Batch", dict[str, Any]]:
    """The engine, and the adapter's arguments, among them its `own` options."""
    from dicefootball.envs.engines.batch import Batch

    family, settings = _split(game, options, "opponent", "num_threads", *own)
    adapters = {name: settings.pop(name) for name in own if name in settings}
    opponent = load_policies(family, settings.pop("opponent", "random"))
    return Batch(family, num_envs, opponent, **settings), {"find": load_policies, **adapters}
