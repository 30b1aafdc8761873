"""Splits what a policy loses among the states in which it loses it."""

import numpy as np

from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State
from dicefootball.solver.backward import TIE
from dicefootball.solver.exact import Strategy
from dicefootball.support.arrays import Floats


def worth(payoffs: Floats, chance: Floats) -> Floats:
    """What taking action 1 with this chance is worth, against the worst reply."""
    first, second = payoffs[..., 0, :], payoffs[..., 1, :]
    value: Floats = (first + chance[..., None] * (second - first)).min(axis=-1)
    return value


def regret_at(best: Strategy, policy: Floats, node: int) -> Floats:
    """[scoreboard] what the policy gives up, each time that it is asked in this node."""
    payoffs = best.payoffs[:, node]
    regret = worth(payoffs, best.mixes[:, node]) - worth(payoffs, policy[:, node])
    return np.where(regret > TIE, regret, 0.0)


def punisher(game: Game, equilibrium: Strategy, policy: Floats) -> Floats:
    """The optimal opponent, but where both choose at once it answers the policy's mix.

    An equilibrium mix makes every reply equally good, which would hide any mistake there.
    """
    simultaneous = np.flatnonzero(game.tables.moves.asks.all(axis=1))
    if not len(simultaneous):
        return equilibrium.mixes
    table = equilibrium.mixes.copy()
    for node in simultaneous:
        gain = equilibrium.payoffs[:, node, 1] - equilibrium.payoffs[:, node, 0]
        theirs = State.at(game, slice(None), node).seen_by(1)
        edge = gain[:, 0] + policy[theirs.scoreboard, theirs.node] * (gain[:, 1] - gain[:, 0])
        table[:, node] = np.where(abs(edge) > TIE, edge > 0, table[:, node])
    return table
