"""Numbers a rulebook's graph into flat tables, which are all that the engines and the solver read.

The first nodes are those that can be observed: decisions that ask seat 0, then those that ask only
seat 1, then the final whistle. The rest are rolls.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from dicefootball.envs.games.dice_files import RAREST_KICK
from dicefootball.envs.model.clock import ASK, ROLL, SPOT_KICK, Due, what_is_due
from dicefootball.envs.model.declarations import RulebookError, labels_of
from dicefootball.envs.model.graph import Graph, Node
from dicefootball.envs.model.readings import Reading, StateOfPlay, brief, six_weights
from dicefootball.rules import GameSpec, Roll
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
    readings: dict[StateOfPlay, Reading]
    rolls: dict[int, Roll[Any]]
    weights: dict[str, tuple[float, ...]]  # the named dice, and then those of other rolls
    shown: list[dict[str, str]]  # [observed node] what seat 0 sees of it
    n_asked: int
    n_observed: int
    moves: Moves


@lru_cache(maxsize=16)
def compile_tables(spec: GameSpec) -> Tables:
    graph = Graph(spec)
    ahead = graph.decisions_ahead()
    decisions = [node for node in graph.edges if node in ahead]
    observed = sorted(decisions, key=lambda node: not graph.edges[node].asks[0])
    observed += [node for node in graph.edges if node.over]
    nodes = observed + [node for node in graph.edges if node not in ahead and not node.over]
    number = {node: i for i, node in enumerate(nodes)}
    edges = [graph.edges[node] for node in nodes]

    def numbered(rows: Iterable[list[Node]]) -> Small:
        return np.array([[number[node] for node in row] for row in rows], np.int32)

    weights = {name: six_weights(die) for name, die in spec.dice.items()}
    rows, rolls = {name: row for row, name in enumerate(weights)}, dict[int, Roll[Any]]()
    die, goal = np.zeros(len(nodes), np.int32), np.zeros((len(nodes), 6), np.int32)
    for i, node in enumerate(nodes):
        reading = graph.reading(node.state)
        if isinstance(roll := reading.turn, Roll) and not node.over:
            name = roll.die or str(reading.weights)
            weights[name], rolls[i] = reading.weights, roll
            die[i] = rows.setdefault(name, len(rows))
            side = 1 - 2 * node.state.attacker
            goal[i, : len(roll.outcomes)] = [side * outcome.goal for outcome in roll.outcomes]

    shown, mirror = _views(graph, observed)
    asks = np.array([[kind is not None for kind in edge.asks] for edge in edges])
    moves = Moves(
        due=what_is_due(
            is_over=np.array([node.over for node in nodes]),
            is_decision=asks[:, 0] | asks[:, 1],
            is_penalty=np.array([graph.reading(node.state).is_penalty for node in nodes]),
        ),
        chosen=numbered(edge.chosen for edge in edges).reshape(-1, 2, 2),
        die=die,
        rolled=numbered(edge.rolled for edge in edges),
        goal=goal,
        restart=numbered(edge.restarts for edge in edges),
        asks=asks,
        mirror=mirror,
        decisions=numbered([sorted(decisions, key=ahead.__getitem__, reverse=True)])[0],
        deals=numbered([graph.deals])[0],
    )
    n_asked = int(asks[:, 0].sum())
    return Tables(nodes, graph.readings, rolls, weights, shown, n_asked, len(observed), moves)


def _views(graph: Graph, observed: list[Node]) -> tuple[list[dict[str, str]], Small]:
    """What seat 0 sees of each node, and the node at which it sees what seat 1 sees there."""
    shown = [graph.shown(node, 0) for node in observed]
    by_looks = dict[tuple[str, ...], int]()
    for i, view in enumerate(shown):
        if (twin := by_looks.setdefault(tuple(view.values()), i)) != i:
            raise RulebookError(
                f"Two states look alike, so neither can be graded: {brief(observed[twin].state)} "
                f"and {brief(observed[i].state)}. Add a field that tells them apart."
            )
    mirror = []
    for node in observed:
        if (looks := tuple(graph.shown(node, 1).values())) not in by_looks:
            raise RulebookError(
                f"The seats are not alike: seat 0 never sees what seat 1 sees at "
                f"{brief(node.state)}. A field that belongs to one side needs per_seat=True."
            )
        mirror.append(by_looks[looks])
    return shown, np.array(mirror, np.int32)


@lru_cache(maxsize=16)
def digest_of(spec: GameSpec) -> str:
    """Of all that an agent or the solver could notice. Commentary and pictures are left out."""
    tables, rules = compile_tables(spec), spec.rules
    fields = [(field.name, labels_of(field), bool(field.per_seat)) for field in rules.fields]
    words = fields, [*rules.decisions], [*rules.shown_rolls], tables.shown
    clock = bool(rules.extra_time), bool(rules.shoot_out_kick)
    arrays = [array.tolist() for array in tables.moves]
    whole = words, clock, arrays, [*tables.weights.values()]
    return hashlib.sha256(repr(whole).encode()).hexdigest()


def check_shoot_out(moves: Moves, chances: Floats) -> None:
    kicks = moves.restart[:, SPOT_KICK : SPOT_KICK + 2]
    while (moves.due[0, kicks] == ASK).any():
        kicks = np.unique(moves.chosen[kicks])
    is_taken = moves.due[0, kicks] == ROLL
    scores = (chances[moves.die[kicks]] * (moves.goal[kicks] != 0)).sum(axis=-1) * is_taken
    if (np.minimum(scores, 1 - scores) < RAREST_KICK - 1e-12).any():
        raise RulebookError(
            "A shoot-out might never end: whatever the sides choose, a kick needs a chance of at "
            f"least {RAREST_KICK:.1%} to score, and to miss."
        )
