"""Backward induction: what each state is worth to seat 0, if it plays as well as it can."""

import numpy as np

from dicefootball.envs.clock import WIDE_LEAD, Clock
from dicefootball.envs.grid import Grid
from dicefootball.envs.jit import compiled
from dicefootball.envs.policy import Floats
from dicefootball.envs.tables import Moves

TIE = 1e-13  # values this close differ only by rounding


@compiled
def matrix_game(a: float, b: float, c: float, d: float) -> tuple[float, float]:
    """The value of [[a, b], [c, d]] to the player who picks the row, and the chance of row 1."""
    value, mix = (min(a, b), 0.0) if min(a, b) >= min(c, d) else (min(c, d), 1.0)
    if (a - b) * (c - d) < 0:
        # The columns cross, and the mix that leaves them equal may beat both rows.
        crossing = (a - b) / (a - b - c + d)
        if a + crossing * (c - a) > value:
            value, mix = a + crossing * (c - a), crossing
    return value, 0.5 if min(a + c, b + d) / 2 >= value - TIE else mix


@compiled
def back_up_period(
    period: int,
    moves: Moves,
    clock: Clock,
    grid: Grid,
    opponent: Floats,
    starts: Floats,
    payoffs: Floats,
    mixes: Floats,
) -> None:
    """Fills `starts[period]`, the values [lead, node] as it starts, from those of later periods.

    Seat 1 plays the `opponent` table, or as well as it can if that has no rows. Seat 0's payoffs
    and best mixes are kept if their tables have rows.
    """
    chosen, rolled, chance, goal, restart, penalty, asks, mirror, decisions, _ = moves
    n_views, n_nodes = len(mirror), len(rolled)
    middle, widest = starts.shape[1] // 2, grid.final_reach[period]
    # A spare lead at each end takes the goals of states that cannot be reached.
    now, later = np.zeros((2, 2 * widest + 3, n_nodes))
    level = widest + 1

    for lead in range(-widest, widest + 1):
        for following, start in clock.after[
            period, WIDE_LEAD + min(max(lead, -WIDE_LEAD), WIDE_LEAD)
        ]:
            for node in range(n_nodes):
                now[level + lead, node] += (
                    starts[following, middle + lead, restart[node, start]] / 2
                )

    for ticks in range(clock.length[period] + 1):
        now, later = later, now
        reach = grid.reach[period, ticks]
        for lead in range(-reach, reach + 1):
            row = level + lead
            if ticks == 0:  # time is up, and only a penalty is still played
                now[row] = later[row]
            for node in range(n_views, n_nodes):
                if ticks or penalty[node]:
                    value = 0.0
                    for face in range(6):
                        value += (
                            chance[node, face] * later[row + goal[node, face], rolled[node, face]]
                        )
                    now[row, node] = value

            cell = grid.level[period, ticks] + lead
            their_cell = grid.level[clock.mirror[period], ticks] - lead
            for i in range(len(decisions) - 1, -1, -1):
                node = decisions[i]
                a, b = now[row, chosen[node, 0, 0]], now[row, chosen[node, 0, 1]]
                c, d = now[row, chosen[node, 1, 0]], now[row, chosen[node, 1, 1]]
                if len(opponent) and asks[node, 1]:
                    reply = opponent[their_cell, mirror[node]]
                    a, c = a + reply * (b - a), c + reply * (d - c)
                    b, d = a, c
                value, mix = matrix_game(a, b, c, d)
                if ticks or penalty[node]:
                    now[row, node] = value
                if len(mixes) and asks[node, 0]:
                    mixes[cell, node] = mix
                    payoffs[cell, node, 0, -1], payoffs[cell, node, 1, -1] = b, d
                    payoffs[cell, node, 0, 0], payoffs[cell, node, 1, 0] = a, c

    for lead in range(-widest, widest + 1):
        starts[period, middle + lead] = now[level + lead]
