"""The solver against figures from elsewhere."""

import numpy as np
import pytest
from reference import AGAINST_RANDOM, EXPLOITABILITY

import dicefootball
from support import IDS, ONE_LEVEL


@pytest.mark.parametrize(("game", "half", "tiebreak"), EXPLOITABILITY)
def test_exploitability(game, half, tiebreak):
    for agent, exact in EXPLOITABILITY[game, half, tiebreak].items():
        grade = dicefootball.grade(game, agent, half_length=half, tiebreak=tiebreak)
        assert grade.exploitability == pytest.approx(exact, abs=1e-9)


@pytest.mark.parametrize(("game", "half", "agent"), AGAINST_RANDOM)
def test_matches(game, half, agent):
    result = dicefootball.match(game, agent, "random", half_length=half)
    exact = AGAINST_RANDOM[game, half, agent]
    assert [result.win, result.draw, result.loss] == pytest.approx(exact, abs=1e-9)
    assert (result.method, result.stderr) == ("exact", 0)


@pytest.mark.parametrize("game", IDS)
@pytest.mark.parametrize("tiebreak", [False, True])
def test_optimal_cannot_be_exploited(game, tiebreak):
    grade = dicefootball.grade(game, "optimal", tiebreak=tiebreak, **ONE_LEVEL[game])
    assert grade.exploitability < 1e-9
    assert sum(grade.regret.values()) < 1e-9
    assert abs(dicefootball.solve(game, tiebreak=tiebreak, **ONE_LEVEL[game]).value) < 1e-12


def test_optimal_mixes_evenly_between_ties():
    assert (dicefootball.solve("torino").probabilities == 0.5).all()


def test_the_last_penalty_is_the_matrix_game_of_hand_arithmetic():
    # Die 0 rolls odd 3 times in 4, and die 1 3 times in 20. Each side leaves the other no edge:
    # 3/4 (1 - p) + 3/20 p = 1/2 gives p = 5/12, and an even keeper concedes 1/2 to either die.
    solution, column = (
        dicefootball.solve("torino_aimed", half_length=1),
        dicefootball.columns("torino"),
    )
    seen = solution.observations
    last = (seen[:, column["period=second half"]] == 1) & (seen[:, column["lead"]] == 0)
    for kind, mix, value in (("aim", 5 / 12, 0.5), ("keeper", 0.5, -0.5)):
        rows = last & (seen[:, column[f"decision={kind}"]] == 1)
        assert rows.sum() == 2  # after an opening 2 or 6
        assert np.allclose(solution.probabilities[rows, 1], mix)
        assert np.allclose(solution.values[rows], value)
        assert np.allclose(solution.action_values[rows], value)


def test_a_long_half_is_refused_at_once():
    for attempt in (
        lambda **o: dicefootball.solve("pocket", **o),
        lambda **o: dicefootball.grade("pocket", "random", **o),
        lambda **o: dicefootball.match("pocket", "random", "random", **o),
        lambda **o: dicefootball.match("pocket", "optimal", "random", sample=5, **o),
        lambda **o: dicefootball.tournament("pocket", ["random", "heuristic"], **o),
    ):
        with pytest.raises(dicefootball.InputError, match=r"half_length=600.*--sample"):
            attempt(half_length=601)
