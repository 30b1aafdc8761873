"""Walks a rulebook into flat tables, which are all that the engines and the solver read.

A node is a state of the rules. The first nodes are *views*, those at which a match waits and can
be observed: decisions that ask seat 0, then those that ask only seat 1, then the final whistle.
The rest are rolls.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicefootball.envs.rules.rulebook import Decision, Position, Roll, Rulebook

Flags = NDArray[np.bool_]


class Node(NamedTuple):
    state: Position
    # The roll that led to a decision is observed, so it is part of the node.
    last_die: str = "none"
    last_face: str = "none"
    over: bool = False


class Moves(NamedTuple):
    """The tables as arrays. Where a table does not apply to a node, it leads to the node itself."""

    chosen: NDArray[np.int32]  # [node, seat 0's action, seat 1's action] -> node
    rolled: NDArray[np.int32]  # [node, face] -> node
    chance: NDArray[np.float64]  # [node, face]
    goal: NDArray[np.int32]  # [node, face] +1 for seat 0, -1 for seat 1
    restart: NDArray[np.int32]  # [node, how a period starts] -> node
    penalty: Flags  # [node]
    asks: Flags  # [node, seat]
    mirror: NDArray[np.int32]  # [view] the same view with the seats swapped
    decisions: NDArray[np.int32]  # the decision nodes, each before any that it leads to
    deals: NDArray[np.int32]  # the equally likely nodes before the toss


@dataclass(frozen=True)
class Tables:
    nodes: list[Node]
    rolls: dict[int, Roll[Any]]
    shown: list[dict[str, str]]  # [view] what seat 0 observes of it
    n_asked: int
    moves: Moves

    @property
    def n_views(self) -> int:
        return len(self.shown)


class _Walk:
    """Every node that a rulebook can reach, with the edges that leave it."""

    def __init__(self, rules: Rulebook[Any, Any], dice: object) -> None:
        self.rules, self.dice = rules, dice
        self.deals = [self.node(state) for state in rules.deals(dice)]
        self.turns: dict[Node, Roll[Any] | Decision[Any] | None] = {}
        waiting = list(self.deals)
        for node in waiting:  # grows as it is walked
            if node not in self.turns:
                self.turns[node] = None if node.over else rules.turn(node.state, dice)
                waiting += [*self.chosen(node), *self.rolled(node), *self.restarts(node)]

    def node(self, state: Position, *last_roll: str) -> Node:
        if last_roll and isinstance(self.rules.turn(state, self.dice), Decision):
            return Node(state, last_roll[0], last_roll[1])
        return Node(state)

    def asks(self, node: Node) -> list[str | None]:
        turn = self.turns[node]
        if not isinstance(turn, Decision):
            return [None, None]
        return [turn.attacker if seat == node.state.attacker else turn.defender for seat in (0, 1)]

    def chosen(self, node: Node) -> list[Node]:
        turn = self.turns[node]
        if not isinstance(turn, Decision):
            return [node] * 4
        states = []
        for actions in product((0, 1), (0, 1)):
            attack, defence = actions[node.state.attacker], actions[1 - node.state.attacker]
            states.append(
                turn.then(attack if turn.attacker else 0, defence if turn.defender else 0)
            )
        return [self.node(state, node.last_die, node.last_face) for state in states]

    def rolled(self, node: Node) -> list[Node]:
        turn = self.turns[node]
        if not isinstance(turn, Roll):
            return [node] * 6
        return [self.node(o.state, turn.die, str(face)) for face, o in enumerate(turn.outcomes, 1)]

    def restarts(self, node: Node) -> list[Node]:
        """In the order of the clock's KICK_OFF, SPOT_KICK and FINAL_WHISTLE."""
        starts = product((self.rules.kick_off, self.rules.shoot_out_kick), (0, 1))
        nodes = [Node(start(node.state, seat)) for start, seat in starts]
        return [*nodes, nodes[0]._replace(over=True)]

    def shown(self, node: Node, seat: int) -> dict[str, str]:
        rules, state = self.rules, node.state
        possession = "me" if state.attacker == seat else "them"
        return {
            "position": "none" if node.over else state.ball,
            "possession": "none" if node.over else possession,
            "decision": self.asks(node)[seat] or "none",
            "last_die": node.last_die,
            "last_face": node.last_face,
            f"my_{rules.holding}": rules.holds(state, seat, self.dice),
            f"their_{rules.holding}": rules.holds(state, 1 - seat, self.dice),
        }

    def decisions_ahead(self, node: Node) -> int:
        """The longest run of decisions from here with no roll between them."""
        if not any(self.asks(node)):
            return 0
        return 1 + max(self.decisions_ahead(child) for child in self.chosen(node))


def compile_tables(rules: Rulebook[Any, Any], dice: object) -> Tables:
    walk = _Walk(rules, dice)
    decisions = [node for node in walk.turns if any(walk.asks(node))]
    views = sorted(decisions, key=lambda node: not walk.asks(node)[0])
    views += [node for node in walk.turns if node.over]
    rolls = {node: turn for node, turn in walk.turns.items() if isinstance(turn, Roll)}
    nodes = [*views, *rolls]
    number = {node: i for i, node in enumerate(nodes)}

    def numbered(rows: list[list[Node]]) -> NDArray[np.int32]:
        return np.array([[number[node] for node in row] for row in rows], np.int32)

    chance, goal = np.zeros((len(nodes), 6)), np.zeros((len(nodes), 6), np.int32)
    for node, roll in rolls.items():
        chance[number[node]] = np.divide(roll.weights, sum(roll.weights))
        goal[number[node]] = [o.goal * (1 - 2 * node.state.attacker) for o in roll.outcomes]

    shown = [walk.shown(view, 0) for view in views]
    if any(shown.count(view) > 1 for view in shown):
        raise ValueError("Two decisions of this rulebook look alike, so it cannot be graded.")
    asks = np.array([[kind is not None for kind in walk.asks(node)] for node in nodes])
    moves = Moves(
        chosen=numbered([walk.chosen(node) for node in nodes]).reshape(-1, 2, 2),
        rolled=numbered([walk.rolled(node) for node in nodes]),
        chance=chance,
        goal=goal,
        restart=numbered([walk.restarts(node) for node in nodes]),
        penalty=np.array([rules.is_penalty(node.state) for node in nodes]),
        asks=asks,
        mirror=np.array([shown.index(walk.shown(view, 1)) for view in views], np.int32),
        decisions=numbered([sorted(decisions, key=walk.decisions_ahead, reverse=True)])[0],
        deals=numbered([walk.deals])[0],
    )
    numbered_rolls = {number[node]: roll for node, roll in rolls.items()}
    return Tables(nodes, numbered_rolls, shown, int(asks[:, 0].sum()), moves)
