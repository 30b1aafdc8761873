"""States and actions in the game's own words."""

import numpy as np

from dicefootball.envs.clock import SHOOT_OUT
from dicefootball.envs.game import Game

Situation = tuple[str, str, str]  # the kind of decision, the position, and what each side holds


def situations(game: Game) -> dict[Situation, list[int]]:
    """The views that ask seat 0, grouped where they differ only in the last roll."""
    rules, groups = game.rules, dict[Situation, list[int]]()
    for number, view in enumerate(game.tables.shown[: game.tables.n_asked]):
        mine, theirs = view[f"my_{rules.holding}"], view[f"their_{rules.holding}"]
        dealt = rules.holding == "cards" or mine != "none"
        held = f"my {rules.holding}: {mine}, theirs: {theirs}" if dealt else ""
        groups.setdefault((view["decision"], view["position"], held), []).append(number)
    order = [*rules.decisions, *rules.positions]
    return dict(sorted(groups.items(), key=lambda g: (*map(order.index, g[0][:2]), g[0][2])))


def place(situation: Situation) -> str:
    kind, position, held = situation
    return f"{kind} at {position}" + (f" ({held})" if held else "")


def situation_of(game: Game, view: int) -> Situation:
    return next(situation for situation, views in situations(game).items() if view in views)


def standing(lead: int) -> str:
    return "level" if lead == 0 else f"{abs(lead)} {'up' if lead > 0 else 'down'}"


def moment(game: Game, cell: int) -> str:
    number, clock, lead = (int(contents[cell]) for contents in game.cells)
    period = game.periods[number]
    if period.name == SHOOT_OUT:
        return f"{standing(lead)} after {sum(period.kicks)} kicks of the shoot-out"
    return f"{standing(lead)} with {clock} roll{'s' * (clock != 1)} left in the {period.name}"


def play(game: Game, kind: str, chance: float) -> str:
    """A chance of action 1, as what is played."""
    first, second = game.rules.decisions[kind]
    percent = int(np.rint(100 * chance))
    if percent in (0, 100):
        return second if percent else first
    return f"{second} {percent}%" if percent >= 50 else f"{first} {100 - percent}%"
