"""Pocket Sports Football: positional dice move the ball, and the defender chooses to tackle."""

from functools import partial
from typing import NamedTuple

from dicefootball.envs.games.pocket.faces import STAR, PocketDice
from dicefootball.rules import Decision, Field, Outcome, Roll, Rulebook

POSITIONS = ("defence", "midfield", "wing", "forward", "area")
CARDS = ("none", "one", "two")
# Where the other side has the ball after a turnover.
OPPOSITE = {
    "defence": "forward",
    "midfield": "midfield",
    "wing": "wing",
    "forward": "defence",
    "area": "defence",
}


class State(NamedTuple):
    attacker: int
    cards: tuple[int, int] = (0, 0)
    ball: str = "midfield"
    phase: str = "open play"


def kick_off(state: State, side: int) -> State:
    return State(side, state.cards, "midfield")


def penalty(state: State, side: int) -> State:
    return State(side, state.cards, "area", "penalty")


def move(state: State, ball: str, phase: str = "open play") -> State:
    return state._replace(ball=ball, phase=phase)


def shoot(state: State) -> State:
    return move(state, "forward", "shoot")


def highlights(state: State) -> State:
    return move(state, "wing", "highlights")


def goalie(state: State) -> State:
    return move(state, "area", "goalie")


def turnover(state: State) -> State:
    return State(1 - state.attacker, state.cards, OPPOSITE[state.ball])


def goal_kick(state: State) -> State:
    return State(1 - state.attacker, state.cards, "defence")


def goal(state: State) -> Outcome[State]:
    return Outcome(kick_off(state, 1 - state.attacker), "GOAL", goal=True)


def turn(state: State, dice: PocketDice) -> Roll[State] | Decision[State]:
    tackle = move(state, state.ball, "tackle")
    match state.phase:
        case "challenge":
            return Decision.by_defender("tackle", move(state, state.ball), tackle)
        case "inside the area":
            return Decision.by_defender("area", goalie(state), tackle)
        case "free kick":
            return Decision.by_attacker("free_kick", highlights(state), shoot(state))
        case "tackle":
            outcomes = [tackle_roll(state, f) for f in dice.tackle]
            return Roll(outcomes, die="tackle", by_defender=True)
        case "shoot":
            return Roll([shoot_roll(state, f) for f in dice.shoot], die="shoot")
        case "highlights":
            return Roll([highlights_roll(state, f) for f in dice.highlights], die="highlights")
        case "goalie":
            outcomes = [goalie_roll(state, f) for f in dice.goalie]
            return Roll(outcomes, die="goalie", by_defender=True)
        case "penalty":
            outcomes = [penalty_roll(state, f) for f in dice.goalie]
            return Roll(outcomes, die="goalie", by_defender=True)
        case _:
            faces = getattr(dice, state.ball)
            return Roll([positional_roll(state, f) for f in faces], die=state.ball)


def positional_roll(state: State, face: str) -> Outcome[State]:
    if state.phase == "set play" and face.endswith(STAR):
        return Outcome(goalie(state), "the set play comes off, a strike on goal")
    may_tackle = state.cards[1 - state.attacker] < 2
    match face.removesuffix(STAR).split():
        case ["to", position]:
            return Outcome(move(state, position), f"a pass to {position}")
        case ["set", "play", "to", position]:
            return Outcome(move(state, position, "set play"), f"a set play to {position}")
        case ["shoot"]:
            return Outcome(shoot(state), "room to shoot")
        case ["cross"]:
            return Outcome(highlights(state), "a cross")
        case ["offside"]:
            return Outcome(turnover(state), "offside")
        case ["inside", "the", "area"] if may_tackle:
            return Outcome(move(state, "area", "inside the area"), "inside the area")
        case ["inside", "the", "area"]:
            return Outcome(goalie(state), "inside the area, with only the keeper to beat")
        case ["tackle"] if may_tackle:
            return Outcome(move(state, state.ball, "challenge"), "a chance to tackle")
        case _:
            return Outcome(move(state, state.ball), "no tackle from a side on two cards")


def tackle_roll(state: State, face: str) -> Outcome[State]:
    if face in ("pressure", "good tackle"):
        return Outcome(turnover(state), f"{face}, the ball is won")
    if face == "play on":
        return Outcome(move(state, "forward" if state.ball == "area" else state.ball), face)
    if face == "yellow card":
        first, second = state.cards
        state = state._replace(cards=(first + 1, second) if state.attacker else (first, second + 1))
    if state.ball == "area":
        return Outcome(penalty(state, state.attacker), f"{face}, a penalty")
    if state.ball == "forward":
        return Outcome(move(state, "forward", "free kick"), f"{face}, a free kick in range")
    return Outcome(highlights(state), f"{face}, a free kick")


def shoot_roll(state: State, face: str) -> Outcome[State]:
    if face == "goal":
        return goal(state)
    still_in_play = {"woodwork": shoot(state), "good strike": goalie(state)}
    return Outcome(still_in_play.get(face, goal_kick(state)), face)


def highlights_roll(state: State, face: str) -> Outcome[State]:
    results = {
        "short ball": move(state, "forward"),
        "taken by keeper": goal_kick(state),
        "half volley": shoot(state),
        "bicycle kick": shoot(state),
        "header": goalie(state),
        "give and go": move(state, "wing"),
    }
    return Outcome(results[face], face)


def goalie_roll(state: State, face: str) -> Outcome[State]:
    if face == "goal":
        return goal(state)
    if face == "tipped away":
        return Outcome(highlights(state), "tipped away for a corner")
    return Outcome(goal_kick(state), "saved")


def penalty_roll(state: State, face: str) -> Outcome[State]:
    if face in ("goal", "penalty goal"):
        return goal(state)
    return Outcome(goal_kick(state), "the penalty is saved")


def rulebook(dice: PocketDice) -> Rulebook[State]:
    return Rulebook(
        starts=[State(0)],
        kick_off=kick_off,
        turn=partial(turn, dice=dice),
        decisions={
            "tackle": ("play on", "tackle"),
            "area": ("goalie", "tackle"),
            "free_kick": ("highlights", "shoot"),
        },
        fields=[
            Field("position", POSITIONS, lambda state: state.ball),
            Field("cards", CARDS, lambda state, side: CARDS[state.cards[side]], per_seat=True),
        ],
        shown_rolls=("defence", "midfield", "wing", "forward", "tackle"),
        is_penalty=lambda state: state.phase == "penalty",
        shoot_out_kick=penalty,
        extra_time=True,
    )
