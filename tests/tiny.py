"""A third rulebook, with what the other two lack.

It has a decision at kick-off, a simultaneous move at a penalty that may come after the whistle, a
decision that can wave that penalty away, and over 64 columns.
"""

from dataclasses import replace
from typing import NamedTuple

from dicefootball.rules import Decision, Field, GameSpec, Outcome, Roll, Rulebook


class State(NamedTuple):
    attacker: int
    ball: str = "centre"


def turn(state):
    def at(ball):
        return state._replace(ball=ball)

    def roll(die, goals, fouls=0):
        goal = Outcome(State(1 - state.attacker), "a goal", goal=True)
        lost = Outcome(State(1 - state.attacker, "wing"), "the ball is lost")
        faces = [goal] * goals + [Outcome(at("spot"), "a foul")] * fouls
        return Roll(faces + [lost] * (6 - len(faces)), die=die)

    match state.ball:
        case "centre":
            return Decision.by_attacker("route", at("wing"), at("middle"))
        case "wing":
            return roll("run", goals=1)
        case "middle":
            return roll("run", goals=0, fouls=3)
        case "spot":
            return Decision(lambda aim, dive: at(f"kick {aim}{dive}"), "aim", "dive")
        case "kick 11":  # the keeper has read it, and may simply pick the ball up
            return Decision.by_defender(
                "catch", at("kick 00"), at("wing")._replace(attacker=1 - state.attacker)
            )
        case _:
            return roll("kick", goals={"kick 00": 1, "kick 01": 5, "kick 10": 3}[state.ball])


PENALTY = "spot", "kick 00", "kick 01", "kick 10", "kick 11"
STANDS = [f"stand {row}" for row in range(50)]  # unused, but each is a column
RULES = Rulebook(
    starts=[State(0)],
    kick_off=lambda state, side: State(side),
    shoot_out_kick=lambda state, side: State(side, "kick 10"),
    turn=turn,
    is_penalty=lambda state: state.ball in PENALTY,
    decisions={
        "route": ("wing", "middle"),
        "aim": ("left", "right"),
        "dive": ("left", "right"),
        "catch": ("parry", "catch"),
    },
    fields=[Field("position", [*STANDS, "centre", "wing", "middle", *PENALTY], lambda s: s.ball)],
    shown_rolls=("run", "kick"),
)
GAME = GameSpec("tiny", RULES, dice={"run": (1, 1, 1, 1, 1, 1), "kick": (2, 1, 1, 1, 1, 2)})


def changed(**changes):
    return replace(GAME, rules=replace(RULES, **changes))
