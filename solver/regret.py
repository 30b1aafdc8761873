"""Splits what a policy loses among the states in which it loses it."""

import numpy as np

from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State
from dicefootball.solver.backward import TIE
from dicefootball.solver.exact import Strategy
from dicefootball.support.arrays import Floats, Ints
from dicefootball.support.jit import compiled


def worth(payoffs: Floats, chance: Floats) -> Floats:
    """What taking action 1 with this chance is worth, against the worst reply."""
    first, second = payoffs[..., 0, :], payoffs[..., 1, :]
    value: Floats = (first + chance[..., None] * (second - first)).min(axis=-1)
    return value


@compiled
def regrets(
    mixes: Floats, payoffs: Floats, policy: Floats, visits: Floats
) -> tuple[Floats, Floats, Floats, Ints]:
    """For each node, what the policy gives up over a match, and what a coin would at its visits.

    Also the most that it gives up at one scoreboard, and which that is.
    """
    nodes = visits.shape[1]
    own, coin = np.zeros(nodes), np.zeros(nodes)
    most, where = np.zeros(nodes), np.zeros(nodes, np.int64)
    for scoreboard in range(len(visits)):
        for node in range(nodes):
            often = visits[scoreboard, node]
            if often > 0:
                best = _worth(payoffs, scoreboard, node, mixes[scoreboard, node])
                lost = best - _worth(payoffs, scoreboard, node, policy[scoreboard, node])
                flipped = best - _worth(payoffs, scoreboard, node, 0.5)
                own[node] += often * lost * (lost > TIE)
                coin[node] += often * flipped * (flipped > TIE)
                if often * lost > most[node]:
                    most[node], where[node] = often * lost, scoreboard
    return own, coin, most, where


@compiled
def _worth(payoffs: Floats, scoreboard: int, node: int, chance: float) -> float:
    a, b = payoffs[scoreboard, node, 0, 0], payoffs[scoreboard, node, 0, -1]
    c, d = payoffs[scoreboard, node, 1, 0], payoffs[scoreboard, node, 1, -1]
    return float(min(a + chance * (c - a), b + chance * (d - b)))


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
