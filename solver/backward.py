"""Backward induction: what each state is worth to seat 0, if it plays as well as it can."""

import numpy as np

from dicefootball.envs.clock import Clock, standing
from dicefootball.envs.grid import Grid
from dicefootball.envs.jit import compiled
from dicefootball.envs.policy import Floats
from dicefootball.envs.tables import Moves

TIE = 1e-13  # values this close differ only by rounding
_standing = compiled(standing)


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
    middle, widest = starts.shape[1] // 2, grid.final_reach[period]
    # Rows are leads. A spare one at each end takes the goals of states that cannot be reached.
    now, later = np.zeros((2, 2 * widest + 3, len(moves.rolled)))
    level = widest + 1

    for lead in range(-widest, widest + 1):
        for following, start in clock.after[period, _standing(lead)]:  # each side of the toss
            now[level + lead] += starts[following, middle + lead][moves.restart[:, start]] / 2

    for ticks in range(clock.length[period] + 1):
        now, later = later, now
        for lead in range(-grid.reach[period, ticks], grid.reach[period, ticks] + 1):
            row = level + lead
            cell = grid.level[period, ticks] + lead
            their_cell = grid.level[clock.mirror[period], ticks] - lead
            _roll(moves, later, row, now[row])
            _decide(moves, now[row], opponent, their_cell, payoffs, mixes, cell)
            if ticks == 0:  # time is up, and only a penalty is still played
                now[row] = np.where(moves.penalty, now[row], later[row])

    starts[period, middle - widest : middle + widest + 1] = now[1:-1]


@compiled
def _roll(moves: Moves, later: Floats, row: int, values: Floats) -> None:
    """A roll is worth the mean of what its faces are worth, one tick later."""
    rolled, chance, goal = moves.rolled, moves.chance, moves.goal
    for node in range(len(moves.mirror), len(rolled)):
        value = 0.0
        for face in range(6):
            value += chance[node, face] * later[row + goal[node, face], rolled[node, face]]
        values[node] = value


@compiled
def _decide(
    moves: Moves,
    values: Floats,
    opponent: Floats,
    their_cell: int,
    payoffs: Floats,
    mixes: Floats,
    cell: int,
) -> None:
    """Every decision is a matrix game. A seat that is not asked has two equal choices."""
    chosen, asks, mirror = moves.chosen, moves.asks, moves.mirror
    for node in moves.decisions[::-1]:
        a, b = values[chosen[node, 0, 0]], values[chosen[node, 0, 1]]
        c, d = values[chosen[node, 1, 0]], values[chosen[node, 1, 1]]
        if len(opponent) and asks[node, 1]:
            reply = opponent[their_cell, mirror[node]]
            a = b = a + reply * (b - a)
            c = d = c + reply * (d - c)
        values[node], mix = matrix_game(a, b, c, d)
        if len(mixes) and asks[node, 0]:
            mixes[cell, node] = mix
            payoffs[cell, node, 0, -1], payoffs[cell, node, 1, -1] = b, d
            payoffs[cell, node, 0, 0], payoffs[cell, node, 1, 0] = a, c
