import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from open_spiel.python.algorithms.nash_averaging import nash_averaging

from dicefootball.evaluation.tournaments.ratings import elo, nash_averages, nash_mix

ROCK_PAPER_SCISSORS = np.array([[0.0, 1, -1], [-1, 0, 1], [1, -1, 0]])


def test_a_copy_shares_its_originals_weight():
    # Each corner of the cycle has a third, and the most even mix halves the copied one.
    value = 0.8 * ROCK_PAPER_SCISSORS[np.ix_([0, 1, 2, 2], [0, 1, 2, 2])]
    assert nash_mix(value) == pytest.approx([1 / 3, 1 / 3, 1 / 6, 1 / 6])
    assert not nash_averages(value).any()
    assert elo(value)[1] - elo(value)[0] > 100  # Elo is fooled by the copy


def test_nash_averaging_by_hand():
    # In a cycle, each weight is in proportion to the margin between the other two: 3, 2 and 1.
    value = np.array([[0, 1, -2, 6], [-1, 0, 3, -3], [2, -3, 0, 0], [-6, 3, 0, 0]]) / 10
    assert nash_mix(value) == pytest.approx([3 / 6, 2 / 6, 1 / 6, 0])
    assert nash_averages(value) == pytest.approx([0, 0, 0, -0.2])


def test_the_most_even_mix_may_be_held_back_by_an_outsider():
    # The third agent breaks even unless the first has at least three quarters of the weight.
    value = np.array([[0, 0, 0.1], [0, 0, -0.3], [-0.1, 0.3, 0]])
    assert nash_mix(value) == pytest.approx([0.75, 0.25, 0], abs=1e-7)


@pytest.mark.parametrize("seed", range(20))
def test_nash_averaging_agrees_with_openspiel(seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.uniform(-1, 1, (8, 8)), 1)  # random margins make cycles
    entered = [*range(8), *rng.integers(0, 8, 4)]  # and four are copies
    value = (upper - upper.T)[np.ix_(entered, entered)]
    mix, averages = nash_averaging(pyspiel.create_matrix_game(value, -value))
    assert nash_mix(value) == pytest.approx(mix.ravel(), abs=1e-4)
    assert nash_averages(value) == pytest.approx(averages.ravel(), abs=1e-6)


def test_elo_by_hand():
    # Odds of 10 to 1 are 400 points, and odds multiply along a chain.
    value = np.array([[0, 9 / 11, 99 / 101], [-9 / 11, 0, 9 / 11], [-99 / 101, -9 / 11, 0]])
    assert elo(value) == pytest.approx([1900, 1500, 1100])


def test_elo_agrees_with_openspiel():
    wins = np.array([[0, 11, 4, 9], [5, 0, 12, 13], [14, 6, 0, 3], [7, 2, 15, 0]])
    draws = (20 - wins - wins.T) * (1 - np.eye(4, dtype=int))
    options = pyspiel.elo.default_elo_options()
    options.smoothing_factor, options.convergence_delta = 0.0, 1e-12
    theirs = np.array(
        pyspiel.elo.compute_ratings_from_matrices(wins.tolist(), draws.tolist(), options)
    )
    assert elo((wins - wins.T) / 20) - 1500 == pytest.approx(theirs - theirs.mean(), abs=1e-3)


def test_ratings_are_finite_when_an_agent_never_loses():
    ratings = elo(np.array([[0.0, 1, 1], [-1, 0, 1], [-1, -1, 0]]))
    assert np.isfinite(ratings).all()
    assert ratings[0] > ratings[1] > ratings[2]


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.integers(0, 10_000), st.integers(2, 14), st.sampled_from([0, 3, 8]))
def test_any_field_in_any_order(seed, size, orders_of_magnitude):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.uniform(-1, 1, (size, size)) * (rng.random((size, size)) < 0.7), 1)
    upper *= 10.0 ** -rng.uniform(0, orders_of_magnitude, (size, size))
    entered, order = rng.integers(0, size, size), rng.permutation(size)  # some are copies
    value = (upper - upper.T)[np.ix_(entered, entered)]
    shuffled = value[np.ix_(order, order)]
    assert (value @ nash_mix(value)).max() < 1e-7
    assert elo(shuffled) == pytest.approx(elo(value)[order], abs=1e-4)
    if orders_of_magnitude < 8:
        assert nash_averages(shuffled) == pytest.approx(nash_averages(value)[order], abs=1e-6)
