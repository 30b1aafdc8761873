"""A game of your own: Torino, but each shot is a token drawn from a bag, and it stays out.

    dicefootball check own_game.py:GAME
    dicefootball train own_game.py:GAME --half-length 7 --out runs/bag

The bag serves both sides, and is refilled when it is empty. So a good keeper counts the tokens.
"""

from typing import NamedTuple

import dicefootball
from dicefootball.rules import Decision, Field, GameSpec, Outcome, Roll, Rulebook

ODDS, EVENS = 0, 1
FULL_BAG = (1, 2, 3, 4, 5, 6)
ON_TARGET = {
    "shirt 9": (3, 4, 5, 6),
    "shirt 7": (3, 6),
    "shirt 8": (2, 5),
    "shirt 10": (1, 4),
    "right corner": (4, 5),
    "left corner": (1, 6),
    "penalty spot": FULL_BAG,
}


class State(NamedTuple):
    attacker: int
    bag: tuple[int, ...] = FULL_BAG
    ball: str = "centre"
    keeper: int | None = None


def turn(state: State) -> Roll[State] | Decision[State]:
    if state.ball == "centre":
        return Roll(opening_roll(state))
    if state.ball == "shirt 5":
        to_8, to_10 = state._replace(ball="shirt 8"), state._replace(ball="shirt 10")
        return Decision.by_attacker("pass", to_8, to_10)
    if state.keeper is None:
        odds, evens = state._replace(keeper=ODDS), state._replace(keeper=EVENS)
        return Decision.by_defender("keeper", odds, evens)
    return Roll([shot(state, token) for token in state.bag])


def opening_roll(state: State) -> list[Outcome[State]]:
    attacker, defender, bag = state.attacker, 1 - state.attacker, state.bag
    return [
        Outcome(State(defender, bag), "possession is lost"),
        Outcome(State(defender, bag, "penalty spot"), "a foul, and a penalty to the other side"),
        Outcome(State(attacker, bag, "shirt 9"), "shirt 9 lines up a shot"),
        Outcome(State(attacker, bag, "shirt 7"), "shirt 7 lines up a shot"),
        Outcome(State(attacker, bag, "shirt 5"), "shirt 5 looks for shirt 8 or shirt 10"),
        Outcome(State(attacker, bag, "penalty spot"), "a penalty is won"),
    ]


def shot(state: State, token: int) -> Outcome[State]:
    bag = tuple(other for other in state.bag if other != token) or FULL_BAG
    restart = State(1 - state.attacker, bag)
    if token not in ON_TARGET[state.ball]:
        return Outcome(restart, f"token {token} is off target")
    if state.keeper != (ODDS if token % 2 else EVENS):
        return Outcome(restart, f"token {token} beats the keeper", goal=True)
    if state.ball == "shirt 9":
        corner = "right corner" if state.keeper == EVENS else "left corner"
        return Outcome(State(state.attacker, bag, corner), f"token {token} is saved, for a corner")
    return Outcome(restart, f"token {token} is saved")


def token_field(token: int) -> Field:
    return Field(f"token_{token}", ["in"], lambda state: "in" if token in state.bag else "none")


RULES = Rulebook(
    starts=[State(0)],
    kick_off=lambda state, seat: State(seat, state.bag),
    turn=turn,
    decisions={"keeper": ("odds", "evens"), "pass": ("shirt 8", "shirt 10")},
    fields=[
        Field("position", ["centre", "shirt 5", *ON_TARGET], lambda state: state.ball),
        *map(token_field, FULL_BAG),
    ],
    is_penalty=lambda state: state.ball == "penalty spot",
    shoot_out_kick=lambda state, seat: State(seat, FULL_BAG, "penalty spot"),
)
GAME = GameSpec("token_bag", RULES, baselines={"odds": ODDS, "evens": EVENS})

if __name__ == "__main__":
    print(f"It has {dicefootball.solve(GAME).states:,} states.")
    print(f"Always guarding odds has a skill of {dicefootball.skill(GAME, 'odds'):.3f}.")
