"""Sampled matches and the luck adjustment."""

import numpy as np
import pytest
from reference import AGAINST_RANDOM

import dicefootball
from support import network


@pytest.mark.parametrize("game", ["torino_loaded", "torino_aimed", "pocket", "pocket_strict"])
def test_the_adjusted_estimate_is_unbiased(game):
    pair, options = (network(game, 0), network(game, 1)), {"half_length": 12, "tiebreak": True}
    exact = dicefootball.match(game, *pair, **options)
    result = dicefootball.match(game, *pair, sample=50_000, **options)
    assert abs(result.value - exact.value) < 4 * result.stderr
    assert abs(result.win - exact.win) < 4 * result.win_stderr
    assert (result.method, result.luck_adjusted) == ("sampled", True)


@pytest.mark.parametrize(
    ("game", "agent"), [("pocket", "always-tackle"), ("torino_aimed", "evens")]
)
def test_the_interval_covers_the_exact_value_95_times_in_100(game, agent):
    win, _, loss = AGAINST_RANDOM[game, 60 if game == "pocket" else 5, agent]
    options = {"sample": 300, "half_length": 60 if game == "pocket" else 5}
    results = [
        dicefootball.match(game, agent, "random", seed=seed, **options) for seed in range(500)
    ]
    covered = np.mean([abs(r.value - (win - loss)) < 1.96 * r.stderr for r in results])
    assert 0.92 < covered < 0.98  # three standard errors


@pytest.mark.parametrize("game", ["pocket", "pocket_strict"])
def test_a_hundred_times_fewer_matches(game):
    result = dicefootball.match(game, "always-tackle", "random", sample=20_000)
    plain_variance = result.win + result.loss - (result.win - result.loss) ** 2
    assert plain_variance / (result.stderr**2 * result.matches) > 100
    assert result.win * 20_000 == pytest.approx(round(result.win * 20_000))  # a plain frequency


def test_past_the_solvers_limit_there_is_no_adjustment():
    result = dicefootball.match(
        "pocket", "always-tackle", "never-tackle", sample=4000, half_length=700
    )
    assert not result.luck_adjusted
    assert result.value == pytest.approx(result.win - result.loss)
    assert result.value > 3 * result.stderr


class Evens:
    def __init__(self):
        self.matches = 0

    def reset(self):
        self.matches += 1

    def act(self, seen):
        assert seen[dicefootball.columns("torino")["period=full time"]] == 0
        return 1


def test_an_agent_with_memory_is_sampled():
    agent, (win, _, loss) = Evens(), AGAINST_RANDOM["torino_aimed", 5, "evens"]
    result = dicefootball.match("torino_aimed", agent, "random", half_length=5)
    assert agent.matches == result.matches == 1000
    assert abs(result.value - (win - loss)) < 4 * result.stderr


def test_an_agent_that_plays_itself_has_two_memories():
    agent = Evens()
    dicefootball.match("torino", agent, agent, sample=7, half_length=2)
    assert agent.matches == 7
