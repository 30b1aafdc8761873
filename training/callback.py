"""Exact grades inside your own Stable-Baselines3 training."""

from stable_baselines3.common.callbacks import BaseCallback

from dicefootball.agents.sources import load_policy
from dicefootball.envs.model.options import load_game
from dicefootball.solver.exact import check_solvable
from dicefootball.support.errors import whole_number
from dicefootball.support.progress import quietly
from dicefootball.training.history import Row, measures


class GradeCallback(BaseCallback):
    """Logs skill, exploitability and regret by kind, under `grade/`, every so many steps.

    It grades once more when training ends, and keeps every grade in `history`.
    """

    def __init__(self, game: str, every: int = 100_000, **options: object) -> None:
        super().__init__()
        self.game, self.every = load_game(game, options), whole_number("every", every, 1)
        check_solvable(self.game)
        self.history: list[Row] = []
        self._graded_at = 0

    def _on_training_start(self) -> None:
        self._graded_at = self.num_timesteps

    def _on_step(self) -> bool:
        if self.num_timesteps - self._graded_at >= self.every:
            self._grade()
        return True

    def _on_training_end(self) -> None:
        self._grade()
        self.logger.dump(self.num_timesteps)

    def _grade(self) -> None:
        with quietly():
            row = measures(self.game, load_policy(self.game, self.model))
        self._graded_at = self.num_timesteps
        self.history.append({"steps": self.num_timesteps, **row})
        for name, value in row.items():
            if value is not None:
                self.logger.record(f"grade/{name}", value)
