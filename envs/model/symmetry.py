"""Checks that a rulebook treats both seats alike. Every exact measure rests on that.

Each seat gives every node a number, from what it sees there and from all that can follow, with
arbitrary weights. If the seats are alike, a node and its mirror get the same number.
"""

import numpy as np

from dicefootball.envs.model.clock import OVER, WHISTLE
from dicefootball.envs.model.declarations import RulebookError
from dicefootball.envs.model.tables import Tables
from dicefootball.support.arrays import Floats

DEPTH = 100  # rolls and decisions, from the nearest node that can be observed
ROUNDING = 1e-11
BY_GOAL = np.array([0.9, 0.6, 0.2])  # none, mine, theirs
BY_ACTIONS = np.array([[0.11, 0.17], [0.29, 0.33]])  # [mine, theirs]
BY_RESTART = np.array([0.011, 0.017, 0.029, 0.037])


def check_seats_alike(tables: Tables, chances: Floats) -> None:
    """`chances` is [die, face]."""
    moves, observed = tables.moves, tables.n_observed
    looks = np.random.default_rng(0).random(observed)
    mine = theirs = np.zeros(len(tables.nodes))
    for _ in range(DEPTH):
        mine = _one_step_further(tables, chances, 0, looks, mine)
        theirs = _one_step_further(tables, chances, 1, looks[moves.mirror], theirs)
        for node in np.flatnonzero(abs(mine[:observed] - theirs[moves.mirror]) > ROUNDING):
            raise RulebookError(
                f"The seats are not alike: play from {tables.nodes[node].state} does not "
                f"mirror play from {tables.nodes[moves.mirror[node]].state}."
            )
        kick_offs = moves.restart[moves.deals, :2]
        if abs(mine[kick_offs].mean(0) - theirs[kick_offs].mean(0)[::-1]).max() > ROUNDING:
            raise RulebookError(
                "The seats are not alike: play from seat 0's kick-off, at "
                f"{tables.nodes[kick_offs[0, 0]].state}, does not mirror seat 1's."
            )


def _one_step_further(
    tables: Tables, chances: Floats, seat: int, looks: Floats, numbers: Floats
) -> Floats:
    moves = tables.moves
    goals = BY_GOAL[-moves.goal if seat else moves.goal]
    rolled = (chances[moves.die] * goals * numbers[moves.rolled]).sum(axis=1)
    chosen = (numbers[moves.chosen] * (BY_ACTIONS.T if seat else BY_ACTIONS)).sum(axis=(1, 2))
    restarted = numbers[moves.restart[:, np.arange(4) ^ seat]] @ BY_RESTART

    further: Floats = np.where(moves.asks.any(axis=1), chosen, rolled) + restarted
    further += moves.due[0] != WHISTLE  # it is a penalty
    further[moves.due[1] == OVER] = 0
    further[: len(looks)] += looks
    return further
