"""True values, against returns sampled from the Gymnasium env."""

import gymnasium
import numpy as np
import pytest

import dicefootball
from dicefootball import InputError
from support import IDS, network

OPTIONS = {"half_length": 6, "tiebreak": True}
TERMS = [("win", 1.0), ("win", 0.8), ("goals", 1.0), ("goals", 0.6), ("goals", 0.0)]


def play(game, policy, opponent, reward, envs=60_000):
    """Each env's first match: the states, actions and rewards of each step, and who was playing."""
    env = gymnasium.make_vec(
        IDS[game], envs, opponent=opponent, reward=reward, observation="index", **OPTIONS
    )
    rng, steps = np.random.default_rng(0), []
    seen, playing = env.reset(seed=0)[0], np.ones(envs, bool)
    while playing.any():
        actions = (rng.random(envs) < policy[seen]).astype(int)
        after, rewards, ended, _, _ = env.step(actions)
        steps.append((seen, actions, rewards * playing, playing))
        seen, playing = after, playing & ~ended
    return map(np.array, zip(*steps, strict=True))


def by_index(truth, values):
    table = np.zeros((100_000, *values.shape[1:]))
    table[truth.indices] = values
    return table


def assert_mean(samples, expected):
    assert abs(samples.mean() - expected) <= 4 * samples.std() / len(samples) ** 0.5


@pytest.mark.parametrize(("reward", "gamma"), TERMS)
@pytest.mark.parametrize("game", ["torino_aimed", "pocket_strict"])
def test_it_agrees_with_sampled_returns_and_the_bellman_equation(game, reward, gamma):
    policy, opponent = network(game, 1), network(game, 2)
    truth = dicefootball.evaluate(game, policy, opponent, reward=reward, gamma=gamma, **OPTIONS)
    assert truth.probabilities == pytest.approx(policy(truth.observations), abs=1e-6)
    assert truth.values == pytest.approx((truth.probabilities * truth.action_values).sum(axis=1))
    seen, actions, rewards, playing = play(
        game, by_index(truth, truth.probabilities[:, 1]), opponent, reward
    )
    assert_mean(gamma ** np.arange(len(rewards)) @ rewards, truth.value)
    asked = playing & np.isin(seen, truth.indices)
    assert_mean(asked.sum(axis=0), truth.visits.sum())

    ahead = np.vstack([by_index(truth, truth.values)[seen] * playing, 0 * seen[:1]])[1:]
    claimed = by_index(truth, truth.action_values)[seen, actions]
    errors = rewards + gamma * ahead - claimed
    for part in (actions == 0, actions == 1, claimed > 0, claimed < 0):
        assert_mean(errors[asked & part], 0)


def test_goals_by_hand():
    # In halves of one roll, each side has a third of a penalty. Aiming with die 1 at a keeper
    # on odds scores 17 times in 20, and die 0 beats a keeper on evens 9 times in 12.
    truth = dicefootball.evaluate("torino_aimed", "evens", "odds", reward="goals", half_length=1)
    assert truth.value == pytest.approx((17 / 20 - 9 / 12) / 3)


@pytest.mark.parametrize(("reward", "gamma"), TERMS)
def test_the_best_policy_takes_the_best_action_and_no_other_is_better(reward, gamma):
    terms = {"against": "heuristic", "reward": reward, "gamma": gamma, **OPTIONS}
    best = dicefootball.evaluate("torino_aimed", best=True, **terms)
    assert best.values == pytest.approx(best.action_values.max(axis=1))
    assert dicefootball.evaluate("torino_aimed", best.policy, **terms).value == pytest.approx(
        best.value
    )
    assert (
        dicefootball.evaluate("torino_aimed", "random", **terms).values <= best.values + 1e-12
    ).all()


def test_undiscounted_wins_are_the_solvers_values():
    assert dicefootball.evaluate("pocket", best=True).value == pytest.approx(0.085582567915)
    truth, solution = (
        dicefootball.evaluate("pocket", "optimal", "optimal"),
        dicefootball.solve("pocket"),
    )
    assert np.allclose(truth.action_values, solution.action_values, rtol=0, atol=1e-12)
    assert np.array_equal(truth.indices, solution.indices)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"gamma": 1.1}, "gamma"),
        ({"reward": "points"}, "win, goals"),
        ({"agent": None}, "best=True"),
        ({"against": "mix:odds,evens"}, "not a mix"),
        ({"agent": "mix:odds,evens"}, "not a mix"),
    ],
)
def test_what_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        dicefootball.evaluate("torino", **{"agent": "odds", **arguments})
