"""Tables that play several rolls with one random number.

A *jump* runs from a node to the next decision, or for as many rolls as its horizon allows. Its
outcomes are worked out exactly from the one-roll tables, and drawn by Walker's alias method.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicefootball.envs.game import Game
from dicefootball.envs.jit import compiled
from dicefootball.envs.policy import Floats

HORIZON = 8  # longer jumps are fewer, but their tables no longer fit in the cache


class Jumps(NamedTuple):
    # [rolls left, up to HORIZON][node] -> (first slot, number of slots)
    spans: NDArray[np.uint32]
    # [slot] -> (outcome, alias, threshold). The alias is taken with chance 1 - threshold / 2**32.
    # An outcome is packed as node << 16 | rolls << 8 | 128 + seat 0's net goals.
    slots: NDArray[np.uint32]


@lru_cache(maxsize=8)
def compile_jumps(game: Game, replies: tuple[float, ...]) -> Jumps:
    """With `replies`, seat 1's chance of action 1 in each view, jumps run through its decisions."""
    moves = game.tables.moves
    # [node, node] the chance of getting from one to the other with no roll
    onward = np.eye(len(moves.rolled))
    for node in moves.decisions[::-1] if replies else ():
        if not moves.asks[node, 0]:
            onward[node] = (1 - replies[node], replies[node]) @ onward[moves.chosen[node, 0]]
    return Jumps(*_jumps(onward, moves.rolled, moves.chance, moves.goal, game.tables.n_views))


@compiled
def _jumps(
    onward: Floats, rolled: NDArray[np.int32], chance: Floats, goal: NDArray[np.int32], n_views: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    spans = np.zeros((HORIZON + 1, len(rolled), 2), np.uint32)
    tables, filled, ways = [], 0, [np.flatnonzero(row) for row in onward]
    for start in range(len(rolled)):
        outcomes = {start << 16 | 128: 1.0}
        for horizon in range(1, HORIZON + 1):
            before, outcomes = outcomes, outcomes.copy()
            outcomes.clear()
            for outcome, reached in before.items():
                for node in ways[outcome >> 16]:
                    mass, tally = reached * onward[outcome >> 16, node], outcome & 0xFFFF
                    if node < n_views:
                        after = (int(node) << 16) + tally
                        outcomes[after] = outcomes.get(after, 0.0) + mass
                    for face in np.flatnonzero(chance[node]):
                        after = (rolled[node, face] << 16) + tally + 256 + goal[node, face]
                        outcomes[after] = outcomes.get(after, 0.0) + mass * chance[node, face]
            spans[horizon, start] = filled, len(outcomes)
            tables.append(_alias(np.array(list(outcomes)), np.array(list(outcomes.values()))))
            filled += len(outcomes)
    spans[0] = spans[1]  # with no time left, only a penalty's one roll is played

    slots, filled = np.empty((filled, 3), np.uint32), 0
    for table in tables:
        slots[filled : filled + len(table)] = table
        filled += len(table)
    return spans, slots


@compiled
def _alias(outcomes: NDArray[np.int64], chance: Floats) -> NDArray[np.uint32]:
    slots = np.empty((len(outcomes), 3), np.uint32)
    slots[:, 0] = slots[:, 1] = outcomes
    slots[:, 2] = 0
    share = chance * len(chance)
    small, large = list(np.flatnonzero(share < 1)), list(np.flatnonzero(share >= 1))
    while small and large:
        poor, rich = small.pop(), large.pop()
        slots[poor, 1], slots[poor, 2] = outcomes[rich], share[poor] * 2**32
        share[rich] = max(0.0, share[rich] - (1 - share[poor]))
        (small if share[rich] < 1 else large).append(rich)
    return slots
