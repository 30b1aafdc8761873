"""Numbers every scoreboard that a match could show: a period, a clock and a lead.

No lead is cut off for being unlikely, only where there has not been time to score so many goals.
"""

import math
from functools import cached_property

import numpy as np

from dicefootball.envs.model.clock import Clock, lead_index
from dicefootball.envs.model.tables import Moves
from dicefootball.support.arrays import Ints


class Scoreboards:
    def __init__(self, moves: Moves, clock: Clock) -> None:
        gap, self._lengths = _rolls_between_goals(moves), clock.length
        shape = (len(clock.length), int(clock.length.max()) + 1)
        # [period, clock] the number at a level score, to which the lead adds; and the widest lead
        self.level, self.reach = np.zeros((2, *shape), np.int64)
        # [period] the widest lead as it starts, and as it ends
        first_reach, self.final_reach = np.zeros((2, shape[0]), np.int64)
        self.size = 0
        for period, length in enumerate(clock.length):
            played = length - np.arange(length + 1)
            self.reach[period, : length + 1] = first_reach[period] + np.ceil(played / gap)
            widths = 2 * self.reach[period, : length + 1] + 1
            self.level[period, : length + 1] = self.size + widths.cumsum() - widths // 2 - 1
            self.size += int(widths.sum())

            # A penalty may add one roll to the period.
            widest = self.final_reach[period] = first_reach[period] + math.ceil((length + 1) / gap)
            for lead in range(-widest, widest + 1) if period < len(clock.after) else ():
                for later, _ in clock.after[period, lead_index(lead)]:
                    first_reach[later] = max(first_reach[later], abs(lead))

    @cached_property
    def contents(self) -> tuple[Ints, Ints, Ints]:
        """The period, clock and lead of each."""
        period, ticks = np.nonzero(np.arange(self.level.shape[1]) <= self._lengths[:, None])
        widths = 2 * self.reach[period, ticks] + 1
        lead = np.arange(self.size) - self.level[period, ticks].repeat(widths)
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
