"""Tables that play several rolls with one random number.

A *jump* runs from a node to the next decision, or for as many rolls as its horizon allows. Its
outcomes are worked out exactly from the one-roll tables, and drawn by Walker's alias method.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicefootball.envs.engines.match_row import Matches, Words, land, u64
from dicefootball.envs.model.clock import ASK, ROLL, Due
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.tables import Moves
from dicefootball.support.arrays import Floats, Ints, Small
from dicefootball.support.jit import compiled

HORIZON = 8  # longer jumps are fewer, but their tables no longer fit in the cache
MAX_SLOTS = 5_000_000
MAX_OUTCOMES = 65_535  # of one jump, since JAX picks a slot with 16-bit halves
Replies = tuple[float, ...]  # a stationary opponent's chance of action 1 at each node, or empty


class Jumps(NamedTuple):
    # [rolls left, up to HORIZON][node] -> (first slot, number of slots)
    spans: NDArray[np.uint32]
    # [slot] -> (outcome, alias, threshold). The alias is taken with chance 1 - threshold / 2**32.
    # An outcome is packed as `land` takes it.
    slots: NDArray[np.uint32]

    def roll(self, matches: Matches, going: Words, draws: Words) -> None:
        """Plays one jump with each draw's high 40 bits. At a decision, it goes nowhere."""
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
        for i in range(u64(len(going))):
            land(matches[going[i]], np.int64(draws[i]))


@lru_cache(maxsize=8)
def compile_jumps(game: Game, replies: Replies = (), horizon: int = HORIZON) -> Jumps:
    """With `replies`, jumps run through seat 1's decisions too.

    In a game where they could end in too many ways, they are made shorter.
    """
    moves = game.tables.moves
    spans, tables = np.zeros((horizon + 1, len(moves.die), 2), np.uint32), list[Any]()
    # Once time is up there is at most a penalty's one roll to play.
    for due, horizons in zip(moves.due, (spans[:1], spans[1:]), strict=True):
        chance = game.chances[moves.die] * (due == ROLL)[:, None]
        ways, filled = _ways(moves, due, replies), sum(map(len, tables))
        if not (more := _jumps(ways, moves.rolled, chance, moves.goal, horizons, filled)):
            return compile_jumps(game, replies, horizon // 2)
        tables += more
    return Jumps(spans, np.concatenate(tables))


class Ways(NamedTuple):
    """Where each node leads with no roll, as the rows of a sparse matrix."""

    first: Ints  # [node] its first way. Its last is just before the next node's first.
    node: Ints  # [way]
    chance: Floats  # [way]


def _ways(moves: Moves, due: Due, replies: Replies) -> Ways:
    onward = [{node: 1.0} for node in range(len(due))]
    for node in moves.decisions[::-1]:
        if replies and due[node] == ASK and not moves.asks[node, 0]:
            onward[node] = defaultdict(float)
            for action, played in enumerate((1 - replies[node], replies[node])):
                for end, chance in onward[moves.chosen[node, 0, action]].items():
                    onward[node][end] += played * chance
    rows = [sorted(way for way in row.items() if way[1]) for row in onward]
    nodes, chances = zip(*chain(*rows), strict=True)
    return Ways(np.cumsum([0, *map(len, rows)]), np.array(nodes), np.array(chances, np.float64))


@compiled
def _jumps(
    ways: Ways,
    rolled: Small,
    chance: Floats,
    goal: Small,
    spans: NDArray[np.uint32],
    filled: int,
) -> list[NDArray[np.uint32]]:
    """Fills `spans` from slot `filled` on, and gives the slots of each, or none if too many."""
    tables, faces = [], [np.flatnonzero(row) for row in chance]
    for start in range(len(rolled)):
        outcomes = {start << 16 | 128: 1.0}
        for horizon in range(len(spans)):
            before, outcomes = outcomes, outcomes.copy()
            outcomes.clear()
            for outcome, reached in before.items():
                for way in range(ways.first[outcome >> 16], ways.first[(outcome >> 16) + 1]):
                    node, mass, tally = ways.node[way], reached * ways.chance[way], outcome & 0xFFFF
                    if not len(faces[node]):
                        after = (int(node) << 16) + tally
                        outcomes[after] = outcomes.get(after, 0.0) + mass
                    for face in faces[node]:
                        after = (rolled[node, face] << 16) + tally + 256 + goal[node, face]
                        outcomes[after] = outcomes.get(after, 0.0) + mass * chance[node, face]
            spans[horizon, start] = filled, len(outcomes)
            tables.append(_alias(np.array(list(outcomes)), np.array(list(outcomes.values()))))
            filled += len(outcomes)
            if horizon and (filled > MAX_SLOTS or len(outcomes) > MAX_OUTCOMES):
                return tables[:0]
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
