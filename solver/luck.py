"""Takes the luck of the dice out of a match's result.

A roll's luck is how far it moves the equilibrium value from its expectation, so its mean is zero.
Over a match the value goes from 0 to the result, moved only by rolls and by decisions. The result
less all the luck is therefore the sum of what the decisions moved, and no roll need be looked at.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dicefootball.envs.game import Game
from dicefootball.envs.grid import Ints
from dicefootball.envs.policy import Floats
from dicefootball.solver import exact
from dicefootball.solver.backward import TIE
from dicefootball.solver.regret import worth


class Advantages:
    def __init__(self, game: Game) -> None:
        self.game, self.best = game, exact.equilibrium(game)

    def __call__(self, states: Sequence[Any], actions: Ints) -> Floats:
        """How far each pair of actions, [n, 2], moves seat 0's equilibrium value."""
        game, moves = self.game, self.game.tables.moves
        period, clock, lead, view = states
        mine = moves.asks[view, 0]  # where it is not, look from seat 1's side
        sign = np.where(mine, 1, -1)
        cell = (
            game.grid.level[np.where(mine, period, game.clock.mirror[period]), clock] + sign * lead
        )
        view = np.where(mine, view, moves.mirror[view])
        payoffs = self.best.payoffs[cell, view]
        own, reply = np.where(mine, actions.T, actions.T[::-1])
        taken = payoffs[np.arange(len(cell)), own, reply * (payoffs.shape[-1] - 1)]
        moved = taken - worth(payoffs, self.best.mixes[cell, view])
        return np.where(abs(moved) > TIE, sign * moved, 0.0)
