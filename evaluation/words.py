"""States and actions in the game's own words."""

import numpy as np

from dicefootball.envs.model.clock import SHOOT_OUT
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State

Situation = tuple[str, str, str]  # the kind of decision, the position, and what each side holds


def situations(game: Game) -> dict[Situation, list[int]]:
    """The nodes that ask seat 0, grouped where they differ only in the last roll."""
    rules, groups = game.rules, dict[Situation, list[int]]()
    is_shown = any(shown[f"my_{rules.holding}"] != "none" for shown in game.tables.shown)
    for node, shown in enumerate(game.tables.shown[: game.tables.n_asked]):
        mine, theirs = shown[f"my_{rules.holding}"], shown[f"their_{rules.holding}"]
        held = f"my {rules.holding}: {mine}, theirs: {theirs}" if is_shown else ""
        groups.setdefault((shown["decision"], shown["position"], held), []).append(node)
    order = [*rules.decisions, *rules.pitch.positions]
    return dict(sorted(groups.items(), key=lambda g: (*map(order.index, g[0][:2]), g[0][2])))


def place(situation: Situation) -> str:
    kind, position, held = situation
    return f"{kind} at {position}" + (f" ({held})" if held else "")


def situation_of(game: Game, node: int) -> Situation:
    return next(situation for situation, nodes in situations(game).items() if node in nodes)


def lead_in_words(lead: int) -> str:
    return "level" if lead == 0 else f"{abs(lead)} {'up' if lead > 0 else 'down'}"


def moment(state: State) -> str:
    period, clock, lead = state.game.periods[state.period], int(state.clock), int(state.lead)
    if period.name == SHOOT_OUT:
        return f"{lead_in_words(lead)} after {sum(period.kicks)} kicks of the shoot-out"
    return f"{lead_in_words(lead)} with {clock} roll{'s' * (clock != 1)} left in the {period.name}"


def play(game: Game, kind: str, chance: float) -> str:
    """A chance of action 1, as what is played."""
    first, second = game.rules.decisions[kind]
    percent = int(np.rint(100 * chance))
    if percent in (0, 100):
        return second if percent else first
    return f"{second} {percent}%" if percent >= 50 else f"{first} {100 - percent}%"
