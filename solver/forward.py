"""The forward pass: how likely each state is, when both seats play known policies."""

import numpy as np

from dicefootball.envs.clock import WIDE_LEAD, Clock
from dicefootball.envs.grid import Grid
from dicefootball.envs.jit import compiled
from dicefootball.envs.policy import Floats
from dicefootball.envs.tables import Moves

TINY = 1e-200  # no chance rounds down to zero, so that zero always means impossible


@compiled
def play_out_period(
    period: int,
    moves: Moves,
    clock: Clock,
    grid: Grid,
    first: Floats,
    second: Floats,
    starts: Floats,
    visits: Floats,
) -> None:
    """Moves `starts[period]`, the chances [lead, node] as it starts, on to later periods.

    Seat 0's expected visits to each of its decisions are added to `visits`, if that has rows.
    """
    chosen, rolled, chance, goal, restart, penalty, asks, mirror, decisions, _ = moves
    n_views, n_nodes = len(mirror), len(rolled)
    middle, widest = starts.shape[1] // 2, grid.final_reach[period]
    now, later = np.zeros((2, 2 * widest + 3, n_nodes))
    level = widest + 1
    for lead in range(-widest, widest + 1):
        now[level + lead] = starts[period, middle + lead]
        starts[period, middle + lead] = 0

    for ticks in range(clock.length[period], -1, -1):
        reach = grid.reach[period, ticks]
        for lead in range(-reach, reach + 1):
            row = level + lead
            cell = grid.level[period, ticks] + lead
            their_cell = grid.level[clock.mirror[period], ticks] - lead
            for node in decisions:
                mass = now[row, node]
                if mass > 0 and (ticks or penalty[node]):
                    mine = first[cell, node] if asks[node, 0] else 0.0
                    theirs = second[their_cell, mirror[node]] if asks[node, 1] else 0.0
                    now[row, node] = 0
                    now[row, chosen[node, 0, 0]] += mass * (1 - mine) * (1 - theirs)
                    now[row, chosen[node, 0, 1]] += mass * (1 - mine) * theirs
                    now[row, chosen[node, 1, 0]] += mass * mine * (1 - theirs)
                    now[row, chosen[node, 1, 1]] += mass * mine * theirs
                    if len(visits) and asks[node, 0]:
                        visits[cell, node] += mass

            for node in range(n_views, n_nodes):
                mass = now[row, node]
                if mass > 0 and (ticks or penalty[node]):
                    now[row, node], mass = 0, max(mass, TINY)
                    for face in range(6):
                        later[row + goal[node, face], rolled[node, face]] += (
                            mass * chance[node, face]
                        )
        now, later = later, now

    ended = now + later  # after a last penalty, or as time ran out
    for lead in range(-widest, widest + 1):
        for following, start in clock.after[
            period, WIDE_LEAD + min(max(lead, -WIDE_LEAD), WIDE_LEAD)
        ]:
            for node in range(n_nodes):
                starts[following, middle + lead, restart[node, start]] += (
                    ended[level + lead, node] / 2
                )
