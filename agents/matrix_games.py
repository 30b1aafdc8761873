"""Users' copies of the baselines import these from here."""

from dicefootball.solver.matrix_games import assured, best_mean

__all__ = ["assured", "best_mean"]
