"""Takes the luck of the dice out of a match's result.

A roll's luck is how far it moves the equilibrium value from its expectation, so its mean is zero.
Over a match the value goes from 0 to the result, moved only by rolls and by decisions. The result
less all the luck is therefore the sum of what the decisions moved, and no roll need be looked at.
"""

import numpy as np

from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State
from dicefootball.solver import exact
from dicefootball.solver.backward import TIE
from dicefootball.solver.regret import worth
from dicefootball.support.arrays import Floats, Ints


class Advantages:
    def __init__(self, game: Game) -> None:
        self.best = exact.equilibrium(game)

    def __call__(self, states: State, actions: Ints) -> Floats:
        """How far each pair of actions, [n, 2], moves seat 0's equilibrium value."""
        mine = np.broadcast_to(states.game.tables.moves.asks[states.node, 0], len(actions))
        theirs, sign = states.seen_by(1), np.where(mine, 1, -1)  # for where only seat 1 is asked
        scoreboard = np.where(mine, states.scoreboard, theirs.scoreboard)
        node = np.where(mine, states.node, theirs.node)
        payoffs = self.best.payoffs[scoreboard, node]
        own, reply = np.where(mine, actions.T, actions.T[::-1])
        taken = payoffs[np.arange(len(scoreboard)), own, reply * (payoffs.shape[-1] - 1)]
        moved = taken - worth(payoffs, self.best.mixes[scoreboard, node])
        return np.where(abs(moved) > TIE, sign * moved, 0.0)
