"""Tables that play several rolls with one random number.

A *jump* runs from a node to the next decision, or for as many rolls as its horizon allows. Its
outcomes are worked out exactly from the one-roll tables, and drawn by Walker's alias method.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicefootball.envs.engines.match_row import Matches, Words, u64
from dicefootball.envs.model.clock import ASK, ROLL
from dicefootball.envs.model.game import Game
from dicefootball.support.arrays import Floats, Small
from dicefootball.support.jit import compiled

HORIZON = 8  # longer jumps are fewer, but their tables no longer fit in the cache
Replies = tuple[float, ...]  # a stationary opponent's chance of action 1 at each node, or empty


class Jumps(NamedTuple):
    # [rolls left, up to HORIZON][node] -> (first slot, number of slots)
    spans: NDArray[np.uint32]
    # [slot] -> (outcome, alias, threshold). The alias is taken with chance 1 - threshold / 2**32.
    # An outcome is packed as node << 16 | rolls << 8 | 128 + seat 0's net goals.
    slots: NDArray[np.uint32]

    def roll(self, matches: Matches, going: Words, draws: Words) -> None:
        """Turns each draw's high 40 bits into a jump's outcome. At a decision, it goes nowhere."""
        spans, slots = self.spans.ravel(), self.slots.ravel()
        horizon, n_nodes = u64(self.spans.shape[0] - 1), u64(self.spans.shape[1])
        for i in range(u64(len(going))):
            match = matches[going[i]]
            span = u64(2) * (min(u64(match.clock), horizon) * n_nodes + match.node)
            first, count = spans[span], spans[span + u64(1)]
            point = (draws[i] >> u64(24)) * count  # a slot, and then a fraction in 40 bits
            slot, fraction = u64(3) * (first + (point >> u64(40))), np.uint32(point >> u64(8))
            draws[i] = slot << u64(32) | fraction
        # Apart, since these loads miss the cache, and a short loop keeps more of them under way.
        for i in range(u64(len(going))):
            slot, fraction = draws[i] >> u64(32), np.uint32(draws[i])
            draws[i] = slots[slot + u64(fraction >= slots[slot + u64(2)])]


@lru_cache(maxsize=8)
def compile_jumps(game: Game, replies: Replies = (), horizon: int = HORIZON) -> Jumps:
    """With `replies`, jumps run through seat 1's decisions too."""
    moves = game.tables.moves
    spans, tables = np.zeros((horizon + 1, len(moves.die), 2), np.uint32), list[Any]()
    # Once time is up there is at most a penalty's one roll to play.
    for due, horizons in zip(moves.due, (spans[:1], spans[1:]), strict=True):
        onward = np.eye(len(due))  # [node, node] the chance of getting there with no roll
        for node in moves.decisions[::-1]:
            if replies and due[node] == ASK and not moves.asks[node, 0]:
                onward[node] = (1 - replies[node], replies[node]) @ onward[moves.chosen[node, 0]]
        chance = game.chances[moves.die] * (due == ROLL)[:, None]
        filled = sum(map(len, tables))
        tables += _jumps(onward, moves.rolled, chance, moves.goal, horizons, filled)
    return Jumps(spans, np.concatenate(tables))


@compiled
def _jumps(
    onward: Floats,
    rolled: Small,
    chance: Floats,
    goal: Small,
    spans: NDArray[np.uint32],
    filled: int,
) -> list[NDArray[np.uint32]]:
    """Fills `spans` from slot `filled` on, and gives the slots of each."""
    tables, ways = [], [np.flatnonzero(row) for row in onward]
    faces = [np.flatnonzero(row) for row in chance]
    for start in range(len(rolled)):
        outcomes = {start << 16 | 128: 1.0}
        for horizon in range(len(spans)):
            before, outcomes = outcomes, outcomes.copy()
            outcomes.clear()
            for outcome, reached in before.items():
                for node in ways[outcome >> 16]:
                    mass, tally = reached * onward[outcome >> 16, node], outcome & 0xFFFF
                    if not len(faces[node]):
                        after = (int(node) << 16) + tally
                        outcomes[after] = outcomes.get(after, 0.0) + mass
                    for face in faces[node]:
                        after = (rolled[node, face] << 16) + tally + 256 + goal[node, face]
                        outcomes[after] = outcomes.get(after, 0.0) + mass * chance[node, face]
            spans[horizon, start] = filled, len(outcomes)
            tables.append(_alias(np.array(list(outcomes)), np.array(list(outcomes.values()))))
            filled += len(outcomes)
    return tables


@compiled
def _alias(outcomes: NDArray[np.int64], chance: Floats) -> NDArray[np.uint32]:
    slots = np.empty((len(outcomes), 3), np.uint32)
    slots[:, 0] = slots[:, 1] = outcomes
    slots[:, 2] = 0
    height = chance * len(chance)
    small, large = list(np.flatnonzero(height < 1)), list(np.flatnonzero(height >= 1))
    while small and large:
        poor, rich = small.pop(), large.pop()
        slots[poor, 1], slots[poor, 2] = outcomes[rich], height[poor] * 2**32
        height[rich] = max(0.0, height[rich] - (1 - height[poor]))
        if height[rich] < 1:
            small.append(rich)
        else:
            large.append(rich)
    return slots
