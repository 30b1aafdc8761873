"""Rolls of 2d6 and a d20, and levels and dice files in a user's game."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest
from expectimax import exploitability_of_random

import dicefootball
from dicefootball import InputError
from dicefootball.rules import Decision, GameSpec, Outcome, Roll, Rulebook


class State(NamedTuple):
    attacker: int
    phase: str = "choose"


def shot(state, goals, **how):
    return Roll([Outcome(State(1 - state.attacker), goal=goal) for goal in goals], **how)


def big_rolls(state):
    if state.phase == "far":
        return shot(state, [a + b >= 10 for a, b in product(range(1, 7), repeat=2)])
    return shot(state, [face > 13 for face in range(1, 21)], die="d20")


def small_rolls(state):
    if state.phase == "far":
        return shot(state, [False, False, False, True], die="d4")
    return shot(state, [True, False, False], die="d3")


def game(name, roll, **parts):
    def turn(state):
        if state.phase != "choose":
            return roll(state)
        far, near = state._replace(phase="far"), state._replace(phase="near")
        return Decision.by_attacker("range", far, near)

    rules = Rulebook(
        starts=[State(0)],
        kick_off=lambda _, seat: State(seat),
        turn=turn,
        decisions={"range": ("far", "near")},
    )
    return GameSpec(name, rules, **parts)


BIG = game("big", big_rolls, dice={"d20": [1] * 20})
WILD = game("windy", small_rolls, dice={"d3": [1] * 3, "d4": [1] * 4}, wild=["d4", "d3"])


def weight(level, die, face):
    x = 64 * level + 6 * die + face
    x = (x ^ x >> 16) * 0x85EBCA6B % 2**32
    x = (x ^ x >> 13) * 0xC2B2AE35 % 2**32
    return 2 ** ((x ^ x >> 16) >> 30)


def weights_of(level):
    return {
        die: [weight(level, i, face) for face in range(1, len(WILD.dice[die]) + 1)]
        for i, die in enumerate(WILD.wild)
    }


def test_big_rolls_agree_with_hand_arithmetic_and_a_second_solver():
    # With one shot each, the best play gains half the gap between the two chances.
    grade = dicefootball.grade(BIG, "random", half_length=1)
    assert grade.exploitability == pytest.approx((7 / 20 - 6 / 36) / 2)
    grade = dicefootball.grade(BIG, "random", half_length=7)
    assert grade.exploitability == pytest.approx(exploitability_of_random(BIG, 7), abs=1e-12)


@pytest.mark.parametrize("spec", [BIG, WILD])
def test_every_engine_agrees_with_the_solver(spec):
    check = dicefootball.check(spec, half_length=4)
    assert check.passed, check
    assert len(check.engines) > 3


@pytest.mark.parametrize("level", [0, 7, 10_000_001])
def test_a_level_has_the_weights_of_the_formula(level):
    dice = weights_of(level)
    grade = dicefootball.grade(WILD, "random", half_length=5, level=level)
    assert grade.exploitability == pytest.approx(exploitability_of_random(WILD, 5, dice), abs=1e-12)

    seen, _ = dicefootball.parallel_env(WILD, level=level).reset(seed=0)
    shown = [len(die) * x / sum(die) - 1 for die in dice.values() for x in die]
    assert np.allclose(seen["player_0"][-7:], shown)
    assert [*dicefootball.columns(WILD)][-7] == "chance=d4 1"


def test_a_learner_reads_the_dice_of_a_users_levels(tmp_path):
    trained = dicefootball.train(WILD, tmp_path, steps=400_000, half_length=3)
    grade = dicefootball.grade(WILD, tmp_path, half_length=3)
    assert len(grade.by_level) == 32
    assert min(trained.skill, grade.skill) > 0.8


def test_a_dice_file_holds_a_level_and_a_run_keeps_its_dice(tmp_path):
    dicefootball.dice(WILD, file := tmp_path / "seven.toml", level=7)
    known = exploitability_of_random(WILD, 3, weights_of(7))
    grade = dicefootball.grade(WILD, "random", half_length=3, dice=file)
    assert grade.exploitability == pytest.approx(known, abs=1e-12)

    tame = replace(WILD, wild=())
    skill = dicefootball.train(tame, tmp_path / "run", steps=20_000, half_length=3, dice=file).skill
    assert dicefootball.skill(tame, tmp_path / "run", half_length=3, dice=file) == skill


@pytest.mark.parametrize(
    ("weights", "message"), [("d2 = [1, 1]", "Unknown die.*'d2'"), ("d20 = [1, 1]", "20")]
)
def test_a_bad_dice_file_is_refused(tmp_path, weights, message):
    (file := tmp_path / "dice.toml").write_text(f"version = 1\n[weights]\n{weights}\n")
    with pytest.raises(InputError, match=message):
        dicefootball.env(BIG, dice=file)
