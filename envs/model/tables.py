"""Numbers a rulebook's graph into flat tables, which are all that the engines and the solver read.

The first nodes are those that can be observed: decisions that ask seat 0, then those that ask only
seat 1, then the final whistle. The rest are rolls.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from dicefootball.envs.games.dice import Dice
from dicefootball.envs.games.rulebook import Roll, Rules
from dicefootball.envs.model.clock import ASK, ROLL, SPOT_KICK, Due, what_is_due
from dicefootball.envs.model.graph import Graph, Node, RulebookError
from dicefootball.support.arrays import Flags, Floats, Small


class Moves(NamedTuple):
    """The tables as arrays. Where a table does not apply to a node, it leads to the node itself."""

    due: Due  # [1 if time is left and else 0, node] what happens next
    chosen: Small  # [node, seat 0's action, seat 1's action] -> node
    die: Small  # [node] a row of Game.chances
    rolled: Small  # [node, face] -> node
    goal: Small  # [node, face] +1 for seat 0, -1 for seat 1
    restart: Small  # [node, how a period starts] -> node
    asks: Flags  # [node, seat]
    mirror: Small  # [observed node] the same with the seats swapped
    decisions: Small  # the decision nodes, each before any that it leads to
    deals: Small  # the equally likely nodes before the toss


@dataclass(frozen=True)
class Tables:
    nodes: list[Node]
    rolls: dict[int, Roll[Any]]
    shown: list[dict[str, str]]  # [observed node] what seat 0 sees of it
    n_asked: int
    n_observed: int
    moves: Moves


@lru_cache(maxsize=16)
def compile_tables(rules: Rules, dice: Dice) -> Tables:
    graph = Graph(rules, dice)
    decisions = [node for node in graph.turns if any(graph.asks(node))]
    observed = sorted(decisions, key=lambda node: not graph.asks(node)[0])
    observed += [node for node in graph.turns if node.over]
    rolls = {node: turn for node, turn in graph.turns.items() if isinstance(turn, Roll)}
    nodes = [*observed, *rolls]
    number = {node: i for i, node in enumerate(nodes)}

    def numbered(rows: Iterable[list[Node]]) -> Small:
        return np.array([[number[node] for node in row] for row in rows], np.int32)

    die, goal = np.zeros(len(nodes), np.int32), np.zeros((len(nodes), 6), np.int32)
    for node, roll in rolls.items():
        die[number[node]] = list(dice.all_weights).index(roll.die)
        goal[number[node]] = [o.goal * (1 - 2 * node.state.attacker) for o in roll.outcomes]

    shown, theirs = ([graph.shown(node, seat) for node in observed] for seat in (0, 1))
    for node, mine, mirrored in zip(observed, shown, theirs, strict=True):
        if shown.count(mine) > 1:
            raise RulebookError(f"Two states look alike, so neither can be graded: {node.state}.")
        if mirrored not in shown:
            raise RulebookError(f"The seats are not alike: {node.state} has no mirror.")
    asks = np.array([[kind is not None for kind in graph.asks(node)] for node in nodes])
    moves = Moves(
        due=what_is_due(
            is_over=np.array([node.over for node in nodes]),
            is_decision=asks[:, 0] | asks[:, 1],
            is_penalty=np.array([rules.is_penalty(node.state) for node in nodes]),
        ),
        chosen=numbered(map(graph.chosen, nodes)).reshape(-1, 2, 2),
        die=die,
        rolled=numbered(map(graph.rolled, nodes)),
        goal=goal,
        restart=numbered(map(graph.restarts, nodes)),
        asks=asks,
        mirror=np.array([shown.index(mirrored) for mirrored in theirs], np.int32),
        decisions=numbered([sorted(decisions, key=graph.decisions_ahead, reverse=True)])[0],
        deals=numbered([graph.deals])[0],
    )
    numbered_rolls = {number[node]: roll for node, roll in rolls.items()}
    return Tables(nodes, numbered_rolls, shown, int(asks[:, 0].sum()), len(observed), moves)


def check_shoot_out(moves: Moves, chances: Floats) -> None:
    kicks = moves.restart[:, SPOT_KICK : SPOT_KICK + 2]
    while (moves.due[0, kicks] == ASK).any():
        kicks = np.unique(moves.chosen[kicks])
    is_taken = moves.due[0, kicks, None] == ROLL
    possible, goals = is_taken & (chances[moves.die[kicks]] > 0), moves.goal[kicks] != 0
    if not ((possible & goals).any(axis=-1) & (possible & ~goals).any(axis=-1)).all():
        raise RulebookError("A shoot-out might never end: some kick always scores, or never does.")
