"""Numbers every (period, clock, lead) that a match could come to, as a *cell*.

A cell and a view make a state. No lead is cut off for being unlikely: the grid stops only where
there has not been time to score so many goals.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicefootball.envs.clock import Clock, standing
from dicefootball.envs.tables import Moves

Ints = NDArray[np.int64]


class Grid(NamedTuple):
    level: Ints  # [period, clock] the cell in which the score is level; add the lead to it
    reach: Ints  # [period, clock] the widest lead
    final_reach: Ints  # [period] the widest lead when it ends
    size: int


def compile_grid(moves: Moves, clock: Clock) -> Grid:
    gap = _rolls_between_goals(moves)
    shape = (len(clock.length), int(clock.length.max()) + 1)
    level, reach = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
    first_reach, final_reach = np.zeros(shape[0], np.int64), np.zeros(shape[0], np.int64)
    size = 0
    for period, length in enumerate(clock.length):
        played = length - np.arange(length + 1)
        reach[period, : length + 1] = first_reach[period] + np.ceil(played / gap)
        widths = 2 * reach[period, : length + 1] + 1
        level[period, : length + 1] = size + widths.cumsum() - widths // 2 - 1
        size += int(widths.sum())

        # A penalty may add one roll to the period.
        widest = final_reach[period] = first_reach[period] + math.ceil((length + 1) / gap)
        for lead in range(-widest, widest + 1) if period < len(clock.after) else ():
            for later, _ in clock.after[period, standing(lead)]:
                first_reach[later] = max(first_reach[later], abs(lead))
    return Grid(level, reach, final_reach, size)


def cell_contents(grid: Grid, clock: Clock) -> tuple[Ints, Ints, Ints]:
    """The period, clock and lead of every cell."""
    period, ticks = np.nonzero(np.arange(grid.level.shape[1]) <= clock.length[:, None])
    widths = 2 * grid.reach[period, ticks] + 1
    lead = np.arange(grid.size) - grid.level[period, ticks].repeat(widths)
    return period.repeat(widths), ticks.repeat(widths), lead


def _rolls_between_goals(moves: Moves) -> int:
    """The fewest rolls in which a side that has just scored can score again."""
    frontier = np.unique(moves.rolled[moves.goal == 1])
    for rolls in range(1, len(moves.rolled)):
        while moves.asks[frontier].any():
            frontier = np.unique(moves.chosen[frontier])
        if (moves.goal[frontier] == 1).any():
            return rolls
        frontier = np.unique(moves.rolled[frontier])
    return len(moves.rolled)
