"""Exact grades inside your own Stable-Baselines3 training."""

from collections import defaultdict
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback

from dicefootball.agents.agent import Agent
from dicefootball.agents.loading import load_policies, load_policy
from dicefootball.envs.mix import Mix, weighted
from dicefootball.envs.model.levels import TRAINING
from dicefootball.envs.model.options import load_family
from dicefootball.rules import GameSpec
from dicefootball.solver.exact import check_solvable
from dicefootball.support.errors import whole_number
from dicefootball.support.progress import quietly
from dicefootball.training.measures import Row, levels_to_grade, measures, warn_if_not_for_training


class GradeCallback(BaseCallback):
    """Logs skill, exploitability and regret by kind, under `grade/`, every so many steps.

    It adds value, ceiling, share and learned by kind, `against` an agent or the env's opponent.
    It grades once more when training ends, and keeps every grade in `history`.
    """

    def __init__(
        self, game: str | GameSpec, every: int = 100_000, *, against: Any = None, **options: object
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
