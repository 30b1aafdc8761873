"""What there is to see at one moment of a match, in words. Text and pictures both draw this."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dicefootball.envs.engines.match import Event, Match
from dicefootball.envs.model.clock import FULL_TIME, SHOOT_OUT
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State

if TYPE_CHECKING:
    from dicefootball.envs.engines.batch import Batch

PLAYERS = ("player_0", "player_1")
Names = tuple[str, str]


class Die(NamedTuple):
    name: str
    face: int
    words: str | None  # what the face says, if it has no pips

    @classmethod
    def of(cls, game: Game, name: str, face: int) -> "Die":
        faces = getattr(game.dice, name, ())
        return cls(name, face, faces[face - 1] if faces and isinstance(faces[0], str) else None)


class Scene(NamedTuple):
    names: Names
    score: str
    time: str
    holding: str
    holds: list[str]
    badges: list[str | int]  # the same, as words or as so many yellow cards
    ball: tuple[float, float]  # from 0 to 1 along and across the pitch; seat 0 attacks towards 1
    attacker: int
    status: str
    level: int | None
    weights: dict[str, Sequence[float]]  # of a wild game's dice
    keeper: tuple[str, float] | None = None  # the defender's, once placed
    dice: Sequence[Die] = ()  # just rolled
    commentary: Sequence[str] = ()


def scene_of(match: Match, names: Names = PLAYERS) -> Scene:
    """The match as it waits for a decision, with the rolls since the last one."""
    rolls = [scene_of_roll(event, names) for event in match.events or ()]
    return _scene(match.seen_by(0), names, _score(match.score, match.kicks))._replace(
        dice=[roll.dice[0] for roll in rolls], commentary=[roll.commentary[0] for roll in rolls]
    )


def scene_of_roll(event: Event, names: Names) -> Scene:
    tables, pitch = event.state.game.tables, event.state.game.rules.pitch
    roll, before = tables.rolls[event.node], tables.nodes[event.node].state
    roller, outcome = names[before.attacker ^ roll.by_defender], roll.outcomes[event.face]
    line = f"{roller} rolls {event.face + 1} on the {roll.name} die: {outcome.commentary}"
    line += f". {names[before.attacker]} scores!" if outcome.goal else "."
    scene = _scene(event.state, names, _score(event.score, event.kicks))
    scene = scene._replace(
        dice=[Die.of(event.state.game, roll.name, event.face + 1)], commentary=[line], status=""
    )

    # A shot stays in view, with the keeper who faced it, before play restarts.
    if (keeper := pitch.keeper(before)) or outcome.goal:
        in_the_net = (1.02, 1 - keeper[1] if keeper else 0.5)
        spot = in_the_net if outcome.goal else pitch.positions[before.ball]
        ball = _towards_goal(spot, before.attacker)
        scene = scene._replace(ball=ball, attacker=before.attacker, keeper=keeper)
    return scene


def scenes_of(batch: "Batch") -> Iterator[Scene]:
    """The batch engine keeps the lead and the last die, but neither the score nor each roll."""
    for state in map(batch.state, range(batch.size)):
        _, die, face, _ = batch.game.tables.nodes[state.node]
        scene = _scene(state, PLAYERS, f"lead {state.lead:+d}")
        yield scene._replace(dice=[] if die == "none" else [Die.of(batch.game, die, int(face))])


def _score(score: Sequence[int], kicks: Sequence[int]) -> str:
    penalties = f" ({kicks[0]} - {kicks[1]} on penalties)" if any(kicks) else ""
    return f"{score[0]} - {score[1]}{penalties}"


def _towards_goal(spot: tuple[float, float], attacker: int) -> tuple[float, float]:
    return (1 - spot[0], 1 - spot[1]) if attacker else spot


def _scene(state: State, names: Names, score: str) -> Scene:
    game, rules, time = state.game, state.game.rules, state.game.periods[state.period].name
    play, _, _, over = game.tables.nodes[state.node]
    status = "The match is over." if over else f"{names[play.attacker]} has the ball: {play.ball}."
    for seat in np.flatnonzero(game.tables.moves.asks[state.node]).tolist():
        first, second = rules.decisions[state.seen_by(seat).decision]
        status += f" {names[seat]}: {first} or {second}?"
    rolls_left = f"{time}, {state.clock} roll{'' if state.clock == 1 else 's'} left"
    holds = [rules.holds(play, seat, game.dice) for seat in (0, 1)]
    return Scene(
        names=names,
        score=score,
        time=time if time in (SHOOT_OUT, FULL_TIME) else rolls_left,
        holding=rules.holding,
        holds=holds,
        badges=[rules.pitch.badges.get(held, 0) for held in holds],
        ball=_towards_goal(rules.pitch.positions[play.ball], play.attacker),
        attacker=play.attacker,
        status=status,
        level=game.level,
        weights={die: list(game.weights[die]) for die in game.wild},
    )
