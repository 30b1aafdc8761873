"""Splits what a policy loses among the states in which it loses it."""

import numpy as np

from dicefootball.envs.game import Game
from dicefootball.envs.policy import Floats
from dicefootball.solver.backward import TIE
from dicefootball.solver.exact import Strategy


def mirrored_cells(game: Game) -> np.ndarray:
    """Each cell, as the other seat sees it."""
    period, clock, lead = game.cells
    return np.asarray(game.grid.level[game.clock.mirror[period], clock] - lead)


def worth(payoffs: Floats, chance: Floats) -> Floats:
    """What taking action 1 with this chance is worth, against the worst reply."""
    first, second = payoffs[..., 0, :], payoffs[..., 1, :]
    value: Floats = (first + chance[..., None] * (second - first)).min(axis=-1)
    return value


def regret_at(best: Strategy, policy: Floats, view: int) -> Floats:
    """[cell] what the policy gives up, each time that it is asked in this view."""
    payoffs = best.payoffs[:, view]
    regret = worth(payoffs, best.mixes[:, view]) - worth(payoffs, policy[:, view])
    return np.where(regret > TIE, regret, 0.0)


def punisher(game: Game, equilibrium: Strategy, policy: Floats) -> Floats:
    """The optimal opponent, but where both choose at once it answers the policy's mix.

    An equilibrium mix makes every reply equally good, which would hide any mistake there.
    """
    moves = game.tables.moves
    simultaneous = np.flatnonzero(moves.asks.all(axis=1))
    if not len(simultaneous):
        return equilibrium.mixes
    table, their_cells = equilibrium.mixes.copy(), mirrored_cells(game)
    for view in simultaneous:
        gain = equilibrium.payoffs[:, view, 1] - equilibrium.payoffs[:, view, 0]
        edge = gain[:, 0] + policy[their_cells, moves.mirror[view]] * (gain[:, 1] - gain[:, 0])
        table[:, view] = np.where(abs(edge) > TIE, edge > 0, table[:, view])
    return table
