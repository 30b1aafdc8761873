"""What there is to see at one moment of a match, in words. Text and pictures both draw this."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from dicefootball.envs.clock import FULL_TIME, SHOOT_OUT
from dicefootball.envs.engines.match import Event, Match
from dicefootball.envs.game import Game

if TYPE_CHECKING:
    from dicefootball.envs.engines.batch import Batch

PLAYERS = ("player_0", "player_1")
Names = tuple[str, str]
# Where each position is drawn, along and across the pitch, for a side that attacks to the right.
SPOTS = {
    "centre": (0.5, 0.5),
    "shirt 5": (0.6, 0.5),
    "shirt 7": (0.78, 0.86),
    "shirt 8": (0.7, 0.68),
    "shirt 9": (0.79, 0.5),
    "shirt 10": (0.7, 0.3),
    "right corner": (0.98, 0.97),
    "left corner": (0.98, 0.03),
    "penalty spot": (0.89, 0.5),
    "defence": (0.22, 0.5),
    "midfield": (0.5, 0.5),
    "wing": (0.68, 0.12),
    "forward": (0.76, 0.5),
    "area": (0.89, 0.5),
}


class Die(NamedTuple):
    name: str
    face: int


class Scene(NamedTuple):
    names: Names
    score: str
    time: str
    holding: str  # "cards" or "die"
    holds: tuple[str, str]
    ball: tuple[float, float]  # from 0 to 1 along and across the pitch; seat 0 attacks towards 1
    attacker: int
    keeper: int | None  # the side of the goal on which the defender's keeper was placed
    dice: list[Die]  # just rolled
    commentary: list[str]
    status: str


def scene_of(match: Match, names: Names = PLAYERS) -> Scene:
    """The match as it waits for a decision, with the rolls since the last one."""
    score = _score((match.score[0], match.score[1]), (match.kicks[0], match.kicks[1]))
    scene = _scene(match.game, match.period, match.clock, match.node, names, score)
    rolls = [scene_of_roll(match.game, event, names) for event in match.events or ()]
    return scene._replace(
        dice=[roll.dice[0] for roll in rolls], commentary=[roll.commentary[0] for roll in rolls]
    )


def scene_of_roll(game: Game, event: Event, names: Names) -> Scene:
    roll = game.tables.rolls[event.node]
    state, outcome = game.tables.nodes[event.node].state, roll.outcomes[event.face]
    roller = names[state.attacker ^ roll.by_defender]
    line = f"{roller} rolls {event.face + 1} on the {roll.die} die: {outcome.commentary}"
    line += f". {names[state.attacker]} scores!" if outcome.goal else "."
    after = int(game.tables.moves.rolled[event.node, event.face])
    scene = _scene(game, event.period, event.clock, after, names, _score(event.score, event.kicks))
    scene = scene._replace(dice=[Die(roll.die, event.face + 1)], commentary=[line], status="")

    # A shot stays in view, with the keeper who faced it, before play restarts.
    keeper = getattr(state, "keeper", None)
    if outcome.goal or keeper is not None:
        in_the_net = (1.02, 0.5 if keeper is None else (0.55, 0.45)[keeper])
        spot = in_the_net if outcome.goal else SPOTS[state.ball]
        ball = _towards_goal(spot, state.attacker)
        scene = scene._replace(ball=ball, attacker=state.attacker, keeper=keeper)
    return scene


def scenes_of(batch: "Batch") -> Iterator[Scene]:
    """The batch engine keeps the lead and the last die, but neither the score nor each roll."""
    for period, clock, lead, node in zip(*batch.seen_from(0, batch.everyone), strict=True):
        scene = _scene(batch.game, period, clock, node, PLAYERS, f"lead {lead:+d}")
        _, die, face, _ = batch.game.tables.nodes[node]
        yield scene._replace(dice=[] if die == "none" else [Die(die, int(face))])


def _score(score: tuple[int, int], kicks: tuple[int, int]) -> str:
    penalties = f" ({kicks[0]} - {kicks[1]} on penalties)" if any(kicks) else ""
    return f"{score[0]} - {score[1]}{penalties}"


def _towards_goal(spot: tuple[float, float], attacker: int) -> tuple[float, float]:
    return (1 - spot[0], 1 - spot[1]) if attacker else spot


def _scene(game: Game, period: int, clock: int, node: int, names: Names, score: str) -> Scene:
    rules, tables, time = game.rules, game.tables, game.periods[period].name
    state, _, _, over = tables.nodes[node]
    status = (
        "The match is over." if over else f"{names[state.attacker]} has the ball: {state.ball}."
    )
    for seat in (0, 1):
        if tables.moves.asks[node, seat]:
            kind = tables.shown[tables.moves.mirror[node] if seat else node]["decision"]
            status += f" {names[seat]} decides: {kind}."
    rolls_left = f"{time}, {clock} roll{'' if clock == 1 else 's'} left"
    return Scene(
        names=names,
        score=score,
        time=time if time in (SHOOT_OUT, FULL_TIME) else rolls_left,
        holding=rules.holding,
        holds=(rules.holds(state, 0, game.dice), rules.holds(state, 1, game.dice)),
        ball=_towards_goal(SPOTS[state.ball], state.attacker),
        attacker=state.attacker,
        keeper=None,
        dice=[],
        commentary=[],
        status=status,
    )
