"""What an entry is given: one game, one seed, and envs that count its matches."""

import os
from typing import TYPE_CHECKING, Any

from dicefootball.agents.agent import Agent
from dicefootball.agents.baselines import baseline_names
from dicefootball.agents.loading import load_policies
from dicefootball.agents.sources import members_of, source_of
from dicefootball.envs.mix import Mix
from dicefootball.envs.model.family import Family
from dicefootball.envs.model.levels import LEVEL_OPTIONS
from dicefootball.envs.model.options import OPTIONS
from dicefootball.support.errors import InputError, require, unknown
from dicefootball.training.benchmark.meter import Meter, Uncopyable
from dicefootball.training.benchmark.metered import (
    MeteredBatch,
    MeteredEngine,
    MeteredParallel,
    MeteredSB3,
    MeteredVector,
)
from dicefootball.training.benchmark.protocol import Cell

if TYPE_CHECKING:
    from dicefootball.envs.adapters.in_jax import JaxFootball

USUAL_ENVS = 512
OF_THE_ENGINE = ("reward", "observation", "num_threads")


class Task(Uncopyable):
    """Its envs are as ours, but take none of the game's options."""

    def __init__(self, cell: Cell, meter: Meter) -> None:
        self.game, self.budget, self.seed = cell
        self._family, self._meter = cell.to_train_on(), meter
        self._envs = list[object]()  # kept, so that the count owes nothing to garbage collection

    @property
    def matches_left(self) -> int:
        """Never negative. At 0, a step raises InputError."""
        return self._meter.left

    @property
    def max_envs(self) -> int:
        """For all open envs together."""
        return self._meter.max_envs

    def batch_env(self, num_envs: int | None = None, **options: Any) -> MeteredBatch:
        """Many matches in which the entry plays both seats."""
        _check_options(options, *OF_THE_ENGINE)
        env = MeteredBatch(self._engine(num_envs, None, options))
        self._open(env, env.single_action_space)
        return env

    def vector_env(self, num_envs: int = 1, **options: Any) -> MeteredVector:
        """Gymnasium's vector env, against an `opponent`."""
        own = "render_mode", "autoreset_mode", "max_episode_steps"
        env: MeteredVector = self._one_seat(MeteredVector, num_envs, options, own)
        self._open(env, env.action_space, env.single_action_space)
        return env

    def sb3_vec_env(self, num_envs: int | None = None, **options: Any) -> MeteredSB3:
        """Stable-Baselines3's VecEnv, against an `opponent`."""
        env: MeteredSB3 = self._one_seat(MeteredSB3, num_envs, options, ("render_mode",))
        self._open(env, env.action_space)
        return env

    def parallel_env(self, **options: Any) -> MeteredParallel:
        """PettingZoo's Parallel env, which is one of `max_envs`."""
        _check_options(options, "reward", "observation", "render_mode", "max_cycles")
        env = MeteredParallel(self._meter, self._family, **options)
        self._open(env, *env.action_spaces.values())
        return env

    def jax_env(self, **options: Any) -> "JaxFootball":
        """It cannot count its matches, so the entry must, with `spend`."""
        require("jax")
        from dicefootball.training.benchmark.in_jax import JaxOnOwnLevels

        _check_options(options, "reward", "autoreset")
        self._meter.is_self_counted = True
        return JaxOnOwnLevels(self._family, **options)

    def spend(self, matches: int) -> None:
        """Counts matches that were played in `jax_env`."""
        self._meter.spend(matches)

    def _engine(
        self, num_envs: int | None, opponent: Mix[Agent] | None, options: dict[str, Any]
    ) -> MeteredEngine:
        size = min(self.max_envs, USUAL_ENVS) if num_envs is None else num_envs
        how = {name: options[name] for name in OF_THE_ENGINE if name in options}
        return MeteredEngine(self._meter, self._family, size, opponent, **how)

    def _one_seat(
        self, adapter: type, num_envs: int | None, options: dict[str, Any], own: tuple[str, ...]
    ) -> Any:
        _check_options(options, "opponent", *OF_THE_ENGINE, *own)
        opponent = _allowed_opponent(self._family, options.get("opponent", "random"))
        engine = self._engine(num_envs, opponent, options)
        try:
            how = {name: options[name] for name in own if name in options}
            return adapter(engine, _allowed_opponent, **how)
        except InputError:
            engine.account.close()  # an env that was refused takes up no room
            raise

    def _open(self, env: object, *action_spaces: Any) -> None:
        self._envs.append(env)
        for space in action_spaces:  # so that `sample` repeats from run to run
            space.seed(self._meter.fresh_seed())


def family_and_meter(task: Task) -> tuple[Family, Meter]:
    """For our own learners, which step an engine directly. An entry has no need of these."""
    return task._family, task._meter


def _check_options(options: dict[str, Any], *known: str) -> None:
    for name in options:
        if name in (*OPTIONS, *LEVEL_OPTIONS):
            raise InputError(f"A task sets its own game and levels, so its envs take no {name}.")
        if name not in known:
            raise unknown("option", name, known)


def _allowed_opponent(family: Family, given: Any) -> Mix[Agent]:
    baselines = [name for name in baseline_names(family.first) if name != "heuristic"]
    for member in members_of(given).members:
        if isinstance(member, str | os.PathLike):
            kind, place, _, responses = source_of(family.first, member)
            if responses or not (kind == "code" or (kind == "built-in" and place in baselines)):
                raise InputError(
                    f"{member} knows more than this run has learned, so it cannot be the opponent. "
                    f"Use the entry's own agent, or one of {', '.join(baselines)}."
                )
    return load_policies(family, given)
