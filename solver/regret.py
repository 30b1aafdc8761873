"""Splits what a policy loses among the states in which it loses it."""

import numpy as np

from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import their_nodes, their_scoreboards
from dicefootball.solver.exact import Strategy
from dicefootball.solver.matrix_games import TIE
from dicefootball.support.arrays import Flags, Floats, Ints, Small
from dicefootball.support.jit import compiled


def worth(payoffs: Floats, chance: Floats) -> Floats:
    """What taking action 1 with this chance is worth, against the worst reply."""
    first, second = payoffs[..., 0, :], payoffs[..., 1, :]
    value: Floats = (first + chance[..., None] * (second - first)).min(axis=-1)
    return value


def matters(payoffs: Floats) -> Flags:
    """Whether the two actions differ in value, against any reply."""
    return np.asarray(abs(payoffs[..., 1, :] - payoffs[..., 0, :]).max(axis=-1) > TIE)


@compiled
def regrets(
    best: Floats, payoffs: Floats, policy: Floats, visits: Floats
) -> tuple[Floats, Floats, Floats, Ints]:
    """For each node, what the policy gives up over a match, and what a coin would at its visits.

    Also the most that it gives up at one scoreboard, and which scoreboard that is.
    """
    nodes = visits.shape[1]
    own, coin = np.zeros(nodes), np.zeros(nodes)
    most, where = np.zeros(nodes), np.zeros(nodes, np.int64)
    for scoreboard in range(len(visits)):
        for node in range(nodes):
            often = visits[scoreboard, node]
            if often > 0:
                at_best = _worth(payoffs, scoreboard, node, best[scoreboard, node])
                lost = at_best - _worth(payoffs, scoreboard, node, policy[scoreboard, node])
                lost_by_coin = at_best - _worth(payoffs, scoreboard, node, 0.5)
                own[node] += often * lost * (lost > TIE)
                coin[node] += often * lost_by_coin * (lost_by_coin > TIE)
                if often * lost > most[node]:
                    most[node], where[node] = often * lost, scoreboard
    return own, coin, most, where


@compiled
def _worth(payoffs: Floats, scoreboard: int, node: int, chance: float) -> float:
    a, b = payoffs[scoreboard, node, 0, 0], payoffs[scoreboard, node, 0, -1]
    c, d = payoffs[scoreboard, node, 1, 0], payoffs[scoreboard, node, 1, -1]
    return float(min(a + chance * (c - a), b + chance * (d - b)))


def punisher(game: Game, equilibrium: Strategy, policy: Floats) -> Floats:
    """The optimal opponent, but where both choose at once it answers the policy's own odds.

    The equilibrium's odds make every reply equally good, which would hide any mistake there.
    """
    simultaneous = game.tables.simultaneous
    if not len(simultaneous):
        return equilibrium.table
    table = equilibrium.table.copy()
    mirror = their_scoreboards(game), their_nodes(game)
    _punish(table, equilibrium.payoffs, policy, simultaneous, *mirror)
    return table


@compiled
def _punish(
    table: Floats,
    payoffs: Floats,
    policy: Floats,
    nodes: Ints,
    their_scoreboard: Ints,
    their_node: Small,
) -> None:
    for scoreboard in range(len(table)):
        for node in nodes:
            # What action 1 gains over action 0, against each of the policy's actions.
            against_0 = payoffs[scoreboard, node, 1, 0] - payoffs[scoreboard, node, 0, 0]
            against_1 = payoffs[scoreboard, node, 1, 1] - payoffs[scoreboard, node, 0, 1]
            chance = policy[their_scoreboard[scoreboard], their_node[node]]
            gain = against_0 + chance * (against_1 - against_0)
            if abs(gain) > TIE:
                table[scoreboard, node] = gain > 0
