"""The forward pass: how likely each state is, when both seats play known policies."""

import numpy as np

from dicefootball.envs.clock import Clock, standing
from dicefootball.envs.grid import Grid
from dicefootball.envs.jit import compiled
from dicefootball.envs.policy import Floats
from dicefootball.envs.tables import Flags, Moves

TINY = 1e-200  # no chance rounds down to zero, so that zero always means impossible
_standing = compiled(standing)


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
    middle, widest = starts.shape[1] // 2, grid.final_reach[period]
    now, later = np.zeros((2, 2 * widest + 3, len(moves.rolled)))  # laid out as when backing up
    level = widest + 1
    now[1:-1] = starts[period, middle - widest : middle + widest + 1]
    starts[period, middle - widest : middle + widest + 1] = 0

    anything = np.ones_like(moves.penalty)
    for ticks in range(clock.length[period], -1, -1):
        live = anything if ticks else moves.penalty
        for lead in range(-grid.reach[period, ticks], grid.reach[period, ticks] + 1):
            row = level + lead
            cell = grid.level[period, ticks] + lead
            their_cell = grid.level[clock.mirror[period], ticks] - lead
            _decide(moves, live, now[row], first[cell], second[their_cell], visits, cell)
            _roll(moves, live, now[row], later, row)
        now, later = later, now

    ended = now + later  # after a last penalty, or as time ran out
    for lead in range(-widest, widest + 1):
        for following, start in clock.after[period, _standing(lead)]:  # each side of the toss
            for node, mass in enumerate(ended[level + lead]):
                starts[following, middle + lead, moves.restart[node, start]] += mass / 2


@compiled
def _decide(
    moves: Moves,
    live: Flags,
    here: Floats,
    first: Floats,
    second: Floats,
    visits: Floats,
    cell: int,
) -> None:
    chosen, asks, mirror = moves.chosen, moves.asks, moves.mirror
    for node in moves.decisions:
        if here[node] > 0 and live[node]:
            mass, here[node] = here[node], 0
            mine = first[node] if asks[node, 0] else 0.0
            theirs = second[mirror[node]] if asks[node, 1] else 0.0
            here[chosen[node, 0, 0]] += mass * (1 - mine) * (1 - theirs)
            here[chosen[node, 0, 1]] += mass * (1 - mine) * theirs
            here[chosen[node, 1, 0]] += mass * mine * (1 - theirs)
            here[chosen[node, 1, 1]] += mass * mine * theirs
            if len(visits) and asks[node, 0]:
                visits[cell, node] += mass


@compiled
def _roll(moves: Moves, live: Flags, here: Floats, later: Floats, row: int) -> None:
    rolled, chance, goal = moves.rolled, moves.chance, moves.goal
    for node in range(len(moves.mirror), len(rolled)):
        if here[node] > 0 and live[node]:
            mass, here[node] = max(here[node], TINY), 0
            for face in range(6):
                later[row + goal[node, face], rolled[node, face]] += mass * chance[node, face]
