"""Exact grades inside your own Stable-Baselines3 training."""

from collections import defaultdict
from typing import Any, Unpack

from stable_baselines3.common.callbacks import BaseCallback

from dicefootball.agents.agent import Agent
from dicefootball.agents.loading import load_policies, load_policy
from dicefootball.arguments import AgentLike, GameOptions
from dicefootball.envs.mix import Mix, weighted
from dicefootball.envs.model.levels import TRAINING
from dicefootball.envs.model.options import load_family
from dicefootball.rules import GameSpec
from dicefootball.solver.exact import check_solvable
from dicefootball.support.errors import whole_number
from dicefootball.support.progress import quietly
from dicefootball.training.measures import Row, levels_to_grade, measures, warn_if_not_for_training


class GradeCallback(BaseCallback):
    """A Stable-Baselines3 callback that grades the model as it trains.

    It logs skill, exploitability and regret under `grade/`, with the results against an opponent.
    It grades once more when training ends.

    Args:
        game: A game's name, or a game of your own.
        every: The number of steps between grades.
        against: The opponent for those results. The default is the env's opponent.
        **options: The game's options, which should be the env's. See `GameOptions`.

    Attributes:
        history: Every grade so far, each as a dict like a row of a run's `progress.csv`.

    Example:
        >>> from stable_baselines3 import PPO
        >>> model = PPO("MlpPolicy", dicefootball.sb3_vec_env("pocket", 64), n_steps=16)
        >>> grades = dicefootball.GradeCallback("pocket", every=10_000)
        >>> model = model.learn(1_000, callback=grades)
        >>> skill = grades.history[-1]["skill"]
    """

    def __init__(
        self,
        game: str | GameSpec,
        every: int = 100_000,
        *,
        against: AgentLike = None,
        **options: Unpack[GameOptions],
    ) -> None:
        super().__init__()
        self._family = load_family(game, options, usual=TRAINING)
        self.every = whole_number("every", every, 1)
        check_solvable(self._family.first)
        warn_if_not_for_training(self._family)
        self._against = None if against is None else load_policies(self._family, against)
        self.history: list[Row] = []
        self._graded_at = 0

    def _on_training_start(self) -> None:
        self._graded_at = self.num_timesteps

    def _on_step(self) -> bool:
        if self.num_timesteps - self._graded_at >= self.every:
            self._grade()
        return True

    def _on_training_end(self) -> None:
        self._grade(is_last=True)
        self.logger.dump(self.num_timesteps)

    def _opponent(self) -> Mix[Agent] | None:
        """Envs with different opponents count as a mix of them."""
        try:
            env = self.training_env
            opponents: list[Any] = env.get_attr("opponent") if env.has_attr("opponent") else [None]
        except (AttributeError, NotImplementedError):  # SuperSuit's envs cannot be asked
            return None
        if not all(isinstance(opponent, Mix) for opponent in opponents):
            return None
        alike = defaultdict(list)
        for opponent in opponents:
            alike[opponent.word or tuple(map(id, opponent.members))].append(opponent)
        return weighted((same[0], len(same)) for same in alike.values())

    def _grade(self, is_last: bool = False) -> None:
        with quietly():
            levels = levels_to_grade(is_last)
            policy = load_policy(self._family, self.model)
            row = measures(self._family, policy, self._against or self._opponent(), levels)
        self._graded_at = self.num_timesteps
        self.history.append({"steps": self.num_timesteps, **row})
        for name, value in row.items():
            if value is not None:
                self.logger.record(f"grade/{name}", value)
