"""States and actions in the game's own words."""

import math
from typing import NamedTuple

from dicefootball.envs.model.clock import SHOOT_OUT
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State


class Situation(NamedTuple):
    kind: str  # of decision
    position: str
    held: str  # what each side holds


def situations(game: Game) -> dict[Situation, list[int]]:
    """The nodes that ask seat 0, grouped where they differ only in the last roll."""
    rules, groups = game.rules, dict[Situation, list[int]]()
    is_shown = any(shown[f"my_{rules.holding}"] != "none" for shown in game.tables.shown)
    for node, shown in enumerate(game.tables.shown[: game.tables.n_asked]):
        mine, theirs = shown[f"my_{rules.holding}"], shown[f"their_{rules.holding}"]
        held = f"my {rules.holding}: {mine}, theirs: {theirs}" if is_shown else ""
        groups.setdefault(Situation(shown["decision"], shown["position"], held), []).append(node)
    kinds, positions = list(rules.decisions), list(rules.pitch.positions)
    ordered = sorted(
        groups, key=lambda s: (kinds.index(s.kind), positions.index(s.position), s.held)
    )
    return {situation: groups[situation] for situation in ordered}


def place(game: Game, situation: Situation) -> str:
    kind, position, held = situation
    where = f"{kind} at {position}"
    if kind == position:
        where = f"{' or '.join(game.rules.decisions[kind])} in the {position}"
    return where + (f" ({held})" if held else "")


def situation_of(game: Game, node: int) -> Situation:
    return next(situation for situation, nodes in situations(game).items() if node in nodes)


def lead_in_words(lead: int) -> str:
    return "tied" if lead == 0 else f"{abs(lead)} {'up' if lead > 0 else 'down'}"


def moment(state: State) -> str:
    period, clock, lead = state.game.periods[state.period], int(state.clock), int(state.lead)
    if period.name == SHOOT_OUT:
        return f"{lead_in_words(lead)} after {sum(period.kicks)} kicks of the shoot-out"
    return f"{lead_in_words(lead)} with {clock} roll{'s' * (clock != 1)} left in the {period.name}"


def choice(game: Game, kind: str, chance: float, places: int = 0) -> str:
    """A chance of action 1, as what is played."""
    first, second = game.rules.decisions[kind]
    action, percent = (second, 100 * chance) if chance >= 0.5 else (first, 100 - 100 * chance)
    return action if round(percent, places) == 100 else f"{action} {percent:.{places}f}%"


def contrasted(game: Game, kind: str, own: float, best: float) -> tuple[str, str]:
    """Two choices, with as many places as it takes to tell them apart."""
    gap = abs(own - best)
    places = math.ceil(-math.log10(gap)) - 2 if 1e-14 < gap < 0.01 else 0
    return choice(game, kind, own, places), choice(game, kind, best, places)
