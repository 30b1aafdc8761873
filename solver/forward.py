"""The forward pass: how likely each state is, when both seats play known policies."""

import numpy as np

from dicefootball.envs.model.clock import ASK, ROLL, Due, lead_index
from dicefootball.solver.layout import Layout
from dicefootball.support.arrays import Floats
from dicefootball.support.jit import compiled

TINY = 1e-200  # no chance rounds down to zero, so that zero always means impossible
_lead_index = compiled(lead_index)


@compiled
def play_out_period(
    period: int,
    layout: Layout,
    starts: Floats,
    first: Floats,
    second: Floats,
    visits: Floats | None,
    gamma: float,
) -> None:
    """Moves `starts[period]`, the chances [lead, node] as it starts, on to later periods.

    The expected visits to each node that `visits` has are added to it. Each one discounts the rest.
    """
    moves, clock = layout.moves, layout.clock
    middle, widest = starts.shape[1] // 2, layout.final_reach[period]
    now, later = np.zeros((2, 2 * widest + 3, len(moves.rolled)))  # laid out as when backing up
    tied = widest + 1
    for lead in range(-widest, widest + 1):
        for node, mass in enumerate(starts[period, middle + lead]):
            now[tied + lead, node] = mass
            starts[period, middle + lead, node] = 0

    for ticks in range(clock.length[period], -1, -1):
        due = moves.due[min(ticks, 1)]
        for lead in range(-layout.reach[period, ticks], layout.reach[period, ticks] + 1):
            row, scoreboard = tied + lead, layout.tied[period, ticks] + lead
            _decide(layout, due, now[row], scoreboard, first, second, visits, gamma)
            _roll(layout, due, now[row], later, row)
        now, later = later, now

    for lead in range(-widest, widest + 1):
        for following, start in clock.after[period, _lead_index(lead)]:  # each side of the toss
            for node, restart in enumerate(moves.restart[:, start]):
                # After a last penalty, or as time ran out.
                mass = now[tied + lead, node] + later[tied + lead, node]
                starts[following, middle + lead, restart] += mass / 2


@compiled
def _decide(
    layout: Layout,
    due: Due,
    here: Floats,
    scoreboard: int,
    first: Floats,
    second: Floats,
    visits: Floats | None,
    gamma: float,
) -> None:
    chosen, asks, their_node = layout.moves.chosen, layout.moves.asks, layout.their_node
    mirrored = layout.their_scoreboard[scoreboard]
    for node in layout.moves.decisions:
        if here[node] > 0 and due[node] == ASK:
            mass, here[node] = here[node], 0
            if visits is not None and node < visits.shape[1]:
                visits[scoreboard, node] += mass
                mass *= gamma
            mine = first[scoreboard, node] if asks[node, 0] else 0.0
            theirs = second[mirrored, their_node[node]] if asks[node, 1] else 0.0
            here[chosen[node, 0, 0]] += mass * (1 - mine) * (1 - theirs)
            here[chosen[node, 0, 1]] += mass * (1 - mine) * theirs
            here[chosen[node, 1, 0]] += mass * mine * (1 - theirs)
            here[chosen[node, 1, 1]] += mass * mine * theirs


@compiled
def _roll(layout: Layout, due: Due, here: Floats, later: Floats, row: int) -> None:
    moves, chances = layout.moves, layout.chances
    die, rolled, goal = moves.die, moves.rolled, moves.goal
    first_roll = len(moves.mirror)  # the nodes that can be observed come first
    for node in range(first_roll, len(due)):
        if here[node] > 0 and due[node] == ROLL:
            mass, here[node] = max(here[node], TINY), 0
            for face in range(len(layout.faces)):
                later[row + goal[node, face], rolled[node, face]] += mass * chances[die[node], face]
