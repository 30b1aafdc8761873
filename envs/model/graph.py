"""Walks a rulebook into a graph, and refuses one that we could not play or grade."""

from functools import cache, lru_cache
from itertools import product
from typing import Any, NamedTuple

from dicefootball.envs.games.dice import Dice
from dicefootball.envs.games.rulebook import Decision, Roll, Rules, StateOfPlay
from dicefootball.support.errors import InputError


class RulebookError(InputError):
    """The rules are of a kind that the engines or the solver cannot support."""


class Node(NamedTuple):
    """A state of the rules. It has no clock and no score."""

    state: StateOfPlay
    # The roll that led to a decision is observed, so it is part of the node.
    last_die: str = "none"
    last_face: str = "none"
    over: bool = False


class Graph:
    """Every node that a rulebook can reach, with the edges that leave it."""

    def __init__(self, rules: Rules, dice: Dice) -> None:
        self.rules, self.dice = rules, dice
        self._turn = cache(lambda state: rules.turn(state, dice))
        self.deals = [Node(state) for state in rules.deals(dice)]
        self.turns: dict[Node, Roll[Any] | Decision[Any] | None] = {}
        waiting = list(self.deals)
        for node in waiting:  # grows as it is walked
            if node not in self.turns:
                self.turns[node] = None if node.over else self._turn(node.state)
                waiting += [*self.chosen(node), *self.rolled(node), *self.restarts(node)]
        for node in self.turns:
            self._check_penalties(node)

    def asks(self, node: Node) -> list[str | None]:
        turn = self.turns[node]
        if not isinstance(turn, Decision):
            return [None, None]
        return [turn.attacker if seat == node.state.attacker else turn.defender for seat in (0, 1)]

    def chosen(self, node: Node) -> list[Node]:
        turn, side = self.turns[node], node.state.attacker
        if not isinstance(turn, Decision):
            return [node] * 4
        pairs = product(*((0, 1) if kind else (0, 0) for kind in self.asks(node)))
        states = [turn.then(actions[side], actions[1 - side]) for actions in pairs]
        return [self._after(state, node.last_die, node.last_face) for state in states]

    def rolled(self, node: Node) -> list[Node]:
        turn = self.turns[node]
        if not isinstance(turn, Roll):
            return [node] * 6
        if len(turn.outcomes) != 6:
            raise RulebookError(f"The {turn.die} die has {len(turn.outcomes)} faces, not six.")
        return [self._after(o.state, turn.name, str(f)) for f, o in enumerate(turn.outcomes, 1)]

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

    def decisions_ahead(self, node: Node, *path: Node) -> int:
        """The longest run of decisions from here with no roll between them."""
        if node in path:
            raise RulebookError(f"Decisions can go round for ever, with no roll, at {node.state}.")
        if not any(self.asks(node)):
            return 0
        return 1 + max(self.decisions_ahead(child, node, *path) for child in set(self.chosen(node)))

    def _after(self, state: StateOfPlay, die: str, face: str) -> Node:
        is_decision = isinstance(self._turn(state), Decision)
        return Node(state, die, face) if is_decision else Node(state)

    def _check_penalties(self, node: Node) -> None:
        is_penalty, state = self.rules.is_penalty, node.state
        if not is_penalty(self.rules.shoot_out_kick(state, 0)):
            raise RulebookError("A shoot-out kick must be a penalty, or it would never be taken.")
        is_taken = is_penalty(state) and isinstance(self.turns[node], Roll)
        if is_taken and any(is_penalty(after.state) for after in self.rolled(node)):
            raise RulebookError(
                f"The penalty at {state} can lead to another. Penalties are taken after the "
                "whistle too, so retakes could go on for ever."
            )


@lru_cache(maxsize=16)
def decisions_of(rules: Rules, dice: Dice) -> list[str]:
    """The kinds that these dice can lead to. It walks only the states, so is quick."""
    starts = [*product((rules.kick_off, rules.shoot_out_kick), (0, 1))]
    asked, states = set[str | None](), [*rules.deals(dice)]
    seen = set(states)
    for state in states:  # grows as it is walked
        later = {start(state, seat) for start, seat in starts}
        if isinstance(turn := rules.turn(state, dice), Decision):
            asked |= {turn.attacker, turn.defender}
            later |= {turn.then(*actions) for actions in product((0, 1), (0, 1))}
        else:
            later |= {outcome.state for outcome in turn.outcomes}
        states += later - seen
        seen |= later
    return [kind for kind in rules.decisions if kind in asked]
