"""The compiled loops of the batch engine.

`play` moves every unfinished match one jump, then goes round again. It does so in several short
loops with hardly a branch, so that the processor can work on many matches at once. Its helpers are
written out, because a call that passes arrays costs Numba more than a whole jump.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicefootball.envs.clock import WIDE_LEAD, Clock
from dicefootball.envs.columns import CLOCK_UNIT, LEAD_UNIT, Vectors
from dicefootball.envs.engines.jumps import Jumps
from dicefootball.envs.grid import Ints
from dicefootball.envs.jit import compiled

Flags = NDArray[np.bool_]
Small = NDArray[np.int32]
u64 = np.uint64  # unsigned indices spare Numba its test for negative ones

MATCH = np.dtype(
    [
        ("stream", np.uint64),
        ("period", np.uint16),
        ("clock", np.uint16),
        ("node", np.uint16),
        ("action", np.uint8),  # seat 0's
        ("fresh", np.bool_),  # kicked off, and not yet settled
        ("in_play", np.uint8),  # 0 once a shoot-out has begun
        ("lead", np.int16),
        ("paid", np.int32),  # seat 0's reward so far
        ("answer", np.float32),  # the chance that seat 1 takes action 1
    ],
    align=True,
)
Matches = NDArray[np.void]
BLOCK = 1024  # matches that go round together: few enough to stay in the fastest cache


class Pitch(NamedTuple):
    """The tables that the kernels read. See Moves and Grid for their meaning."""

    chosen: Small
    restart: Small
    penalty: Flags
    deals: Small
    jumps: Jumps
    clock: Clock
    level: Ints
    column: Small  # [node] seat 1's column in a policy's table, or 0 where it is not asked


@compiled
def _draw(stream: np.uint64) -> tuple[np.uint64, np.uint64]:
    """SplitMix64: the next state of a stream, and 64 random bits."""
    stream += u64(0x9E3779B97F4A7C15)
    bits = (stream ^ (stream >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return stream, bits ^ (bits >> u64(31))


@compiled
def kick_off(matches: Matches, rows: Ints, pitch: Pitch) -> None:
    """Deals and tosses for these matches, but rolls nothing."""
    deals, restart, first, length = (
        pitch.deals,
        pitch.restart,
        pitch.clock.first,
        pitch.clock.length,
    )
    for row in rows:
        match = matches[row]
        match.stream, bits = _draw(match.stream)
        deal, toss = deals[(bits >> u64(32)) * u64(len(deals)) >> u64(32)], bits & u64(1)
        match.period, match.node = first[toss, 0], restart[deal, first[toss, 1]]
        match.clock, match.lead, match.paid = length[match.period], 0, 0
        match.fresh, match.in_play = True, 1


@compiled
def play(matches: Matches, rows: Ints, pitch: Pitch, stops: Flags, opponent: Vectors) -> None:
    """Takes the decision at which each of these matches waits, and plays on to one of `stops`.

    Seat 1 plays by the `opponent` table if that has any rows, and else by each match's answer.
    """
    chosen, restart, penalty, _, jumps, clock, level, column = pitch
    length, in_play, mirror, _, after = clock
    tabulated, full_time, horizon = len(opponent) > 0, len(after), u64(len(jumps.spans) - 1)
    chosen, spans, slots = chosen.ravel(), jumps.spans.ravel(), jumps.slots.ravel()
    n_nodes = u64(len(penalty))
    going, draws, outcomes = np.empty((3, BLOCK), np.uint64)
    for block in range(0, len(rows), BLOCK):
        count = u64(min(BLOCK, len(rows) - block))
        going[:count] = rows[block : block + BLOCK]
        while count:
            if tabulated:
                for i in range(count):
                    match = matches[going[i]]
                    cell = level[u64(mirror[match.period]), match.clock] - match.lead
                    match.answer = opponent[u64(cell), u64(column[match.node])]

            # The low 24 bits of a draw choose seat 1's action. At a roll, that leads nowhere.
            for i in range(count):
                match = matches[going[i]]
                match.stream, draws[i] = _draw(match.stream)
                reply = np.float32(np.int32(draws[i] & u64(0xFFFFFF))) < match.answer * np.float32(
                    2**24
                )
                match.node = chosen[u64(4 * match.node + 2 * match.action + reply)]

            # The high 40 bits choose the jump. At a decision, it goes nowhere.
            for i in range(count):
                match = matches[going[i]]
                span = u64(2) * (min(u64(match.clock), horizon) * n_nodes + match.node)
                point = (draws[i] >> u64(24)) * spans[span + u64(1)]
                slot = u64(3) * (spans[span] + (point >> u64(40)))
                outcomes[i] = slots[slot + u64(np.uint32(point >> u64(8)) >= slots[slot + u64(2)])]

            for i in range(count):
                match, outcome = matches[going[i]], np.int64(outcomes[i])
                ticks = match.clock - (outcome >> 8 & 255)
                match.node, match.clock = outcome >> 16, ticks
                match.lead += (outcome & 255) - 128
                if ticks <= 0:
                    match.clock = 0
                    if not penalty[match.node] and match.period != full_time:
                        match.stream, bits = _draw(match.stream)
                        standing, toss = (
                            WIDE_LEAD + min(max(match.lead, -WIDE_LEAD), WIDE_LEAD),
                            bits & u64(1),
                        )
                        match.node = restart[match.node, after[match.period, standing, toss, 1]]
                        match.period = after[match.period, standing, toss, 0]
                        match.clock = length[match.period]
                        match.in_play &= in_play[match.period]

            left = u64(0)
            for i in range(count):
                row = going[left] = going[i]
                left += u64(not stops[matches[row].node])
            count = left


@compiled
def set_actions(matches: Matches, actions: Ints) -> bool:
    """Gives seat 0 its actions, and says whether each was 0 or 1."""
    seen = 0
    for row in range(len(matches)):
        matches[row].action = actions[row] & 1
        seen |= actions[row]
    return 0 <= seen <= 1


@compiled
def settle(matches: Matches, full_time: int, by_goals: bool) -> tuple[Vectors, Flags]:
    """Seat 0's reward, and whether the match is over. A fresh match keeps both for later."""
    rewards, over = np.empty(len(matches), np.float32), np.empty(len(matches), np.bool_)
    for row in range(len(matches)):
        match = matches[row]
        due, match.fresh = not match.fresh, False
        over[row] = ended = due & (match.period == full_time)
        if by_goals:
            rewards[row] = goals = (match.lead * match.in_play - match.paid) * due
            match.paid += goals
        else:
            rewards[row] = ended * min(max(match.lead, -1), 1)
    return rewards, over


@compiled
def observe(matches: Matches, rows: Ints, templates: Vectors, sign: int, out: Vectors) -> None:
    """Writes vector observations. For seat 1, pass mirrored templates and a sign of -1."""
    width = u64(templates.shape[2] - 2)
    for i in range(len(rows)):
        match = matches[u64(rows[i])]
        period, node = match.period, match.node
        for j in range(width):
            out[i, j] = templates[period, node, j]
        out[i, width] = sign * match.lead * (1 / LEAD_UNIT)
        out[i, width + u64(1)] = match.clock * (1 / CLOCK_UNIT)
