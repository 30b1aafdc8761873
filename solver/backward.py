"""Backward induction: what each state is worth to seat 0, if it plays as well as it can."""

from typing import NamedTuple

import numpy as np

from dicefootball.envs.model.clock import ASK, ROLL, WHISTLE, Due, lead_index
from dicefootball.solver.layout import Layout
from dicefootball.solver.matrix_games import matrix_game
from dicefootball.support.arrays import Floats
from dicefootball.support.jit import compiled

Best = tuple[Floats, Floats]  # a Strategy's table and payoffs
_lead_index, _matrix_game = compiled(lead_index), compiled(matrix_game)
# Seat 0 chooses as well as it can; or follows the table that it is given; or is not played at all,
# and each of its decisions is worth what an earlier pass found.
CHOOSE, FOLLOW, RECALL = range(3)


class Objective(NamedTuple):
    """How seat 0 plays, and what it is paid."""

    mode: int = CHOOSE
    goal: float = 0.0  # the reward for one
    win: float = 1.0  # and for the match
    gamma: float = 1.0  # the discount at each node that its table has
    end: float = 0.0  # the reward for reaching full time


@compiled
def back_up_period(
    period: int,
    layout: Layout,
    starts: Floats,
    opponent: Floats | None,
    best: Best | None,
    objective: Objective,
) -> None:
    """Fills `starts[period]`, the values [lead, node] as it starts, from those of later periods.

    Seat 1 plays the `opponent` table, or else as well as it can. Seat 0's play is kept in `best`.
    """
    moves, clock = layout.moves, layout.clock
    middle, widest = starts.shape[1] // 2, layout.final_reach[period]
    # Rows are leads. A spare one at each end takes the goals of states that cannot be reached.
    now, later = np.zeros((2, 2 * widest + 3, len(moves.rolled)))
    tied = widest + 1

    for lead in range(-widest, widest + 1):
        for following, start in clock.after[period, _lead_index(lead)]:  # each side of the toss
            for node, restart in enumerate(moves.restart[:, start]):
                now[tied + lead, node] += starts[following, middle + lead, restart] / 2

    for ticks in range(clock.length[period] + 1):
        now, later = later, now
        due = moves.due[min(ticks, 1)]
        for lead in range(-layout.reach[period, ticks], layout.reach[period, ticks] + 1):
            row, scoreboard = tied + lead, layout.tied[period, ticks] + lead
            _roll(layout, due, later, row, now[row])
            if objective.goal and clock.in_play[period]:
                _pay(layout, due, objective.goal, now[row])
            _decide(layout, due, now[row], scoreboard, opponent, best, objective)

    for lead in range(-widest, widest + 1):
        for node, value in enumerate(now[tied + lead]):
            starts[period, middle + lead, node] = value


@compiled
def _roll(layout: Layout, due: Due, later: Floats, row: int, values: Floats) -> None:
    """A roll is worth the mean of its faces, one tick later. A whistle is worth what follows it."""
    moves, chances = layout.moves, layout.chances
    die, rolled, goal = moves.die, moves.rolled, moves.goal
    for node in range(len(due)):
        if due[node] == ROLL:
            value = 0.0
            for face in range(len(layout.faces)):
                after = later[row + goal[node, face], rolled[node, face]]
                value += chances[die[node], face] * after
            values[node] = value
        elif due[node] == WHISTLE:
            values[node] = later[row, node]


@compiled
def _pay(layout: Layout, due: Due, reward: float, values: Floats) -> None:
    moves, chances = layout.moves, layout.chances
    for node in range(len(due)):
        if due[node] == ROLL:
            for face in range(len(layout.faces)):
                values[node] += chances[moves.die[node], face] * moves.goal[node, face] * reward


@compiled
def _decide(
    layout: Layout,
    due: Due,
    values: Floats,
    scoreboard: int,
    opponent: Floats | None,
    best: Best | None,
    objective: Objective,
) -> None:
    """Every decision is a matrix game. A seat that is not asked has two equal choices."""
    chosen, asks, their_node = layout.moves.chosen, layout.moves.asks, layout.their_node
    theirs = layout.their_scoreboard[scoreboard]
    for node in layout.moves.decisions[::-1]:
        if due[node] == ASK:
            a, b = values[chosen[node, 0, 0]], values[chosen[node, 0, 1]]
            c, d = values[chosen[node, 1, 0]], values[chosen[node, 1, 1]]
            if opponent is not None and asks[node, 1]:
                reply = opponent[theirs, their_node[node]]
                a = b = a + reply * (b - a)
                c = d = c + reply * (d - c)
            values[node], chance = _matrix_game(a, b, c, d)
            if best is not None and node < best[0].shape[1]:
                table, payoffs = best
                if objective.mode == RECALL:
                    a, c = payoffs[scoreboard, node, 0, 0], payoffs[scoreboard, node, 1, 0]
                else:
                    payoffs[scoreboard, node, 0, -1], payoffs[scoreboard, node, 1, -1] = b, d
                    payoffs[scoreboard, node, 0, 0], payoffs[scoreboard, node, 1, 0] = a, c
                if objective.mode == CHOOSE:
                    table[scoreboard, node] = chance
                else:
                    values[node] = a + table[scoreboard, node] * (c - a)
                values[node] *= objective.gamma
