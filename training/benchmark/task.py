"""What an entry is given: one game, one seed, and envs that count its matches."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Never

from gymnasium.vector import AutoresetMode

from dicefootball.agents.agent import Agent
from dicefootball.arguments import AgentLike, Encoding, RenderMode, Reward, none_is_not_given
from dicefootball.envs.mix import Mix
from dicefootball.envs.model.family import Family
from dicefootball.envs.model.levels import LEVEL_OPTIONS
from dicefootball.envs.model.options import OPTIONS
from dicefootball.support.errors import InputError, require, unknown
from dicefootball.training.benchmark.allowed import opponent_of
from dicefootball.training.benchmark.meter import Meter, Uncopyable
from dicefootball.training.benchmark.metered import (
    MeteredBatch,
    MeteredEngine,
    MeteredParallel,
    MeteredVector,
)
from dicefootball.training.benchmark.protocol import Cell

if TYPE_CHECKING:
    from dicefootball.envs.adapters.in_jax import JaxFootball
    from dicefootball.training.benchmark.metered_sb3 import MeteredSB3

USUAL_ENVS = 512
OF_THE_ENGINE = ("reward", "observation", "num_threads")


class Task(Uncopyable):
    """What an entry of the benchmark is given. It hands out envs, which count their matches.

    The envs take the same arguments as our usual ones, but none of the game's options. If you
    leave out `num_envs`, a batch has 512 envs, or `max_envs` if that is fewer.

    The game is relabelled. Actions 0 and 1 may have changed places at any kind of decision, and in
    the general division the columns are shuffled.

    Attributes:
        game: The name of the game.
        budget: How many matches the run may play.
        seed: The seed of the run. Python's, NumPy's and torch's generators are already seeded.

    Example:
        >>> def learn(task):
        ...     env = task.batch_env()
        ...     step = env.reset()
        ...     while task.matches_left:
        ...         step = env.step(np.random.randint(2, size=step.asked.shape))
        ...     return lambda observations: np.full((len(observations), 2), 0.5)
    """

    def __init__(self, cell: Cell, division: str | None, meter: Meter) -> None:
        self.game, self.budget, self.seed = cell
        self._family, self._meter = cell.to_train_on(division), meter
        self._envs = list[object]()  # kept, so that the count owes nothing to garbage collection

    @property
    def matches_left(self) -> int:
        """What is left of the budget. At 0, a step raises `InputError`."""
        return self._meter.left

    @property
    def max_envs(self) -> int:
        """How many envs may be open at once, in all batches together."""
        return self._meter.max_envs

    @none_is_not_given
    def batch_env(
        self,
        num_envs: int | None = None,
        *,
        reward: Reward = "win",
        observation: Encoding = "vector",
        num_threads: int = 1,
        **refused: Never,
    ) -> MeteredBatch:
        """Makes a batch of matches in which you play both seats, as `dicefootball.batch_env`."""
        _refuse(refused, *OF_THE_ENGINE)
        self._check_meanings_stay_hidden(observation)
        env = MeteredBatch(self._engine(num_envs, None, reward, observation, num_threads))
        self._open(env, env.single_action_space)
        return env

    @none_is_not_given
    def vector_env(
        self,
        num_envs: int = 1,
        *,
        opponent: AgentLike = "random",
        reward: Reward = "win",
        observation: Encoding = "vector",
        num_threads: int = 1,
        render_mode: RenderMode | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **refused: Never,
    ) -> MeteredVector:
        """Makes a Gymnasium vector env against an opponent, as `gymnasium.make_vec`."""
        own = "render_mode", "autoreset_mode", "max_episode_steps"
        _refuse(refused, "opponent", *OF_THE_ENGINE, *own)
        self._check_meanings_stay_hidden(observation, render_mode)
        policies = opponent_of(self._family, opponent)
        engine = self._engine(num_envs, policies, reward, observation, num_threads)
        with _closed_if_refused(engine):
            env = MeteredVector(engine, opponent_of, autoreset_mode, render_mode, max_episode_steps)
        self._open(env, env.action_space, env.single_action_space)
        return env

    @none_is_not_given
    def sb3_vec_env(
        self,
        num_envs: int | None = None,
        *,
        opponent: AgentLike = "random",
        reward: Reward = "win",
        observation: Encoding = "vector",
        num_threads: int = 1,
        render_mode: RenderMode | None = None,
        **refused: Never,
    ) -> "MeteredSB3":
        """Makes a Stable-Baselines3 VecEnv against an opponent, as `dicefootball.sb3_vec_env`."""
        require("train")
        from dicefootball.training.benchmark.metered_sb3 import MeteredSB3

        _refuse(refused, "opponent", *OF_THE_ENGINE, "render_mode")
        self._check_meanings_stay_hidden(observation, render_mode)
        policies = opponent_of(self._family, opponent)
        engine = self._engine(num_envs, policies, reward, observation, num_threads)
        with _closed_if_refused(engine):
            env = MeteredSB3(engine, opponent_of, render_mode)
        self._open(env, env.action_space)
        return env

    @none_is_not_given
    def parallel_env(
        self,
        *,
        reward: Reward = "win",
        observation: Encoding = "vector",
        render_mode: RenderMode | None = None,
        max_cycles: int | None = None,
        **refused: Never,
    ) -> MeteredParallel:
        """Makes a PettingZoo Parallel env, which counts as one of `max_envs`."""
        _refuse(refused, "reward", "observation", "render_mode", "max_cycles")
        self._check_meanings_stay_hidden(observation, render_mode)
        env = MeteredParallel(
            self._meter,
            self._family,
            reward=reward,
            observation=observation,
            render_mode=render_mode,
            max_cycles=max_cycles,
        )
        self._open(env, *env.action_spaces.values())
        return env

    @none_is_not_given
    def jax_env(
        self, *, reward: Reward = "win", autoreset: bool = False, **refused: Never
    ) -> "JaxFootball":
        """Makes a JAX env. It cannot count its matches, so you must count them with `spend`."""
        require("jax")
        from dicefootball.training.benchmark.in_jax import JaxOnOwnLevels

        _refuse(refused, "reward", "autoreset")
        self._meter.has_jax_env = self._meter.is_self_counted = True
        return JaxOnOwnLevels(self._family, reward=reward, autoreset=autoreset)

    def spend(self, matches: int) -> None:
        """Counts matches that were played in `jax_env`."""
        self._meter.spend(matches)

    def _check_meanings_stay_hidden(self, observation: str, render_mode: str | None = None) -> None:
        if self._family.first.relabelling.shuffle and (observation == "dict" or render_mode):
            raise InputError(
                "The general division hides what the columns mean, so its envs have no dict "
                "encoding and no rendering."
            )

    def _engine(
        self,
        num_envs: int | None,
        opponent: Mix[Agent] | None,
        reward: str,
        observation: str,
        num_threads: int,
    ) -> MeteredEngine:
        return MeteredEngine(
            self._meter,
            self._family,
            min(self.max_envs, USUAL_ENVS) if num_envs is None else num_envs,
            opponent,
            reward=reward,
            observation=observation,
            num_threads=num_threads,
        )

    def _open(self, env: object, *action_spaces: Any) -> None:
        self._envs.append(env)
        for space in action_spaces:  # so that `sample` repeats from run to run
            space.seed(self._meter.fresh_seed())


def family_and_meter(task: Task) -> tuple[Family, Meter]:
    """For our own learners, which step an engine directly. An entry has no need of these."""
    return task._family, task._meter


def _refuse(options: Iterable[str], *known: str) -> None:
    """Python would refuse an unknown keyword too, but without saying why."""
    for name in options:
        if name in (*OPTIONS, *LEVEL_OPTIONS):
            raise InputError(f"A task sets its own game and levels, so its envs take no {name}.")
        raise unknown("option", name, known)


@contextmanager
def _closed_if_refused(engine: MeteredEngine) -> Iterator[None]:
    """An env that was refused takes up no room."""
    try:
        yield
    except InputError:
        engine.account.close()
        raise
