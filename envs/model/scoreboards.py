"""Numbers every scoreboard that a match could show: a period, a clock and a lead.

No lead is cut off for being unlikely, only where there has not been time to score so many goals.
"""

from functools import cached_property
from typing import Any

import numpy as np

from dicefootball.envs.model.clock import Clock, lead_index
from dicefootball.envs.model.tables import Moves
from dicefootball.support.arrays import Flags, Ints

MAX_GAP = 1_000  # rolls. To assume a shorter gap between goals only adds unused scoreboards.


class Scoreboards:
    def __init__(self, moves: Moves, clock: Clock) -> None:
        self._clock, self._gap = clock, _rolls_between_goals(moves)
        n_periods, longest = len(clock.length), int(clock.length.max())
        # [period, clock] the number at a tied score, to which the lead adds
        self.tied = np.zeros((n_periods, longest + 1), np.int64)
        self.reach = np.zeros_like(self.tied)  # [period, clock] the widest lead
        self.final_reach = np.zeros(n_periods, np.int64)  # [period] the widest lead as it ends
        self.size = 0

        first_reach = np.zeros(n_periods, np.int64)
        for period, length in enumerate(clock.length):
            played = length - np.arange(length + 1)
            self.reach[period, : length + 1] = first_reach[period] + np.ceil(played / self._gap)
            widths = 2 * self.reach[period, : length + 1] + 1
            self.tied[period, : length + 1] = self.size + widths.cumsum() - widths // 2 - 1
            self.size += int(widths.sum())

            widest = self.final_reach[period] = first_reach[period] + self._most_goals(length)
            if period == len(clock.after):  # nothing follows full time
                break
            for lead in range(-widest, widest + 1):
                for later, _ in clock.after[period, lead_index(lead)]:
                    first_reach[later] = max(first_reach[later], abs(lead))

    @cached_property
    def contents(self) -> tuple[Ints, Ints, Ints]:
        """The period, clock and lead of each."""
        period, ticks = np.nonzero(np.arange(self.tied.shape[1]) <= self._clock.length[:, None])
        widths = 2 * self.reach[period, ticks] + 1
        lead = np.arange(self.size) - self.tied[period, ticks].repeat(widths)
        return period.repeat(widths), ticks.repeat(widths), lead

    @cached_property
    def decided(self) -> Flags:
        """[scoreboard] whether the side that is behind can no longer draw, whatever happens."""
        period, ticks, lead = self.contents
        following, full_time = self._clock.after[..., 0], len(self._clock.after)
        after_a_lead = np.delete(following, lead_index(0), axis=1)
        any_lead_wins = np.append((after_a_lead == full_time).all(axis=(1, 2)), True)
        return np.asarray(any_lead_wins[period] & (abs(lead) > self._most_goals(ticks)))

    def _most_goals(self, ticks: Any) -> Any:
        """By which one side can gain on the other. A penalty may add one roll to the period."""
        return np.ceil((ticks + 1) / self._gap).astype(np.int64)


def _rolls_between_goals(moves: Moves) -> int:
    """The fewest rolls in which a side that has just scored can score again."""
    reached = np.unique(moves.rolled[moves.goal == 1])
    for rolls in range(1, len(moves.rolled)):
        while moves.asks[reached].any():
            reached = np.unique(moves.chosen[reached])
        if (moves.goal[reached] == 1).any() or rolls == MAX_GAP:
            return rolls
        reached = np.unique(moves.rolled[reached])
    return len(moves.rolled)
