"""Every engine's results against exact figures from elsewhere."""

import gymnasium
import numpy as np
import pytest
from reference import AGAINST_RANDOM

import dicefootball
from dicefootball.envs.engines.jumps import compile_jumps
from support import IDS, assert_frequencies, house_dice, load_game, network, quick_if


def random(observations):
    """Not the baseline, so it is not compiled into the jumps."""
    return np.full((len(observations), 2), 0.5)


def actions(policy, observations, rng):
    return (rng.random(len(observations)) < np.asarray(policy(observations))[:, 1]).astype(int)


def first_results(step, observations):
    """Each env's first match, so that short matches do not count for more."""
    total, playing = 0, True
    while np.any(playing):
        observations, rewards, ended = step(observations)
        total, playing = total + rewards * playing, playing & ~ended
    return total


def with_make_vec(game, policy, opponent, n, **options):
    env, rng = (
        gymnasium.make_vec(IDS[game], n, opponent=opponent, **options),
        np.random.default_rng(1),
    )
    return first_results(lambda o: env.step(actions(policy, o, rng))[:3], env.reset(seed=0)[0])


def with_sb3(game, policy, opponent, n, **options):
    env, rng = (
        dicefootball.sb3_vec_env(game, n, opponent=opponent, **options),
        np.random.default_rng(2),
    )
    env.seed(1)
    return first_results(lambda o: env.step(actions(policy, o, rng))[:3], env.reset())


def with_batch_env(game, policy, opponent, n, **options):
    """The policy sits in the second seat."""
    env, rng = dicefootball.batch_env(game, n, **options), np.random.default_rng(3)

    def step(seen):
        both = [actions(opponent, seen[:, 0], rng), actions(policy, seen[:, 1], rng)]
        after = env.step(np.stack(both, axis=1))
        return after.observations, after.rewards[:, 1], after.terminated

    return first_results(step, env.reset(2).observations)


def with_gymnasium(game, policy, opponent, n, **options):
    env, rng = gymnasium.make(IDS[game], opponent=opponent, **options), np.random.default_rng(4)
    results = np.zeros(n)
    for i in range(n):
        seen, ended = env.reset(seed=None if i else 3)[0], False
        while not ended:
            seen, reward, ended, _, _ = env.step(actions(policy, seen[None], rng)[0])
            results[i] += reward
    return results


def with_parallel(game, policy, opponent, n, **options):
    env, rng, results = (
        dicefootball.parallel_env(game, **options),
        np.random.default_rng(5),
        np.zeros(n),
    )
    seats = {"player_0": policy, "player_1": opponent}
    for i in range(n):
        seen, infos = env.reset(seed=None if i else 4)
        while env.agents:
            chosen = {
                p: actions(seats[p], seen[p][None], rng)[0] for p in seats if infos[p]["asked"]
            }
            seen, rewards, _, _, infos = env.step(chosen)
            results[i] += rewards["player_0"]
    return results


def with_aec(game, policy, opponent, n, **options):
    """The policy sits in the second seat."""
    env, rng, results = dicefootball.env(game, **options), np.random.default_rng(6), np.zeros(n)
    seats = {"player_0": opponent, "player_1": policy}
    for i in range(n):
        env.reset(seed=None if i else 5)
        for player in env.agent_iter():
            seen, reward, ended, _, _ = env.last()
            results[i] += reward * (player == "player_1")
            env.step(None if ended else actions(seats[player], seen[None], rng)[0])
    return results


BATCHED, SINGLE = (
    [with_make_vec, with_sb3, with_batch_env],
    [with_gymnasium, with_parallel, with_aec],
)
UNEVEN = [case for case in AGAINST_RANDOM if case[2] in ("evens", "never-tackle") and case[1] > 1]
A_FEW = ("torino_aimed", 5, "evens"), ("pocket_strict", 60, "never-tackle")


@pytest.mark.parametrize(
    ("game", "half", "agent"), quick_if(lambda *case: case in UNEVEN, AGAINST_RANDOM)
)
def test_make_vec_in_every_case(game, half, agent):
    policy, n = dicefootball.load_agent(game, agent), 40_000 if half == 60 else 200_000
    results = with_make_vec(game, policy, "random", n, half_length=half)
    assert_frequencies(results, AGAINST_RANDOM[game, half, agent])


@pytest.mark.parametrize(("game", "half", "agent"), quick_if(lambda *case: case in A_FEW, UNEVEN))
@pytest.mark.parametrize("engine", BATCHED + SINGLE)
def test_every_engine(engine, game, half, agent):
    n = {5: (5000, 100_000), 60: (500, 10_000)}[half][engine in BATCHED]
    policy = dicefootball.load_agent(game, agent)
    results = engine(game, policy, random, n, half_length=half)
    assert_frequencies(results, AGAINST_RANDOM[game, half, agent])


def test_the_frequency_test_would_catch_one_wrong_face():
    wrong = house_dice(
        "pocket", wing=["to midfield", "to wing", "to forward", "cross", "shoot", "tackle"]
    )
    results = with_make_vec("pocket", random, "random", 200_000, half_length=5, dice=wrong)
    with pytest.raises(AssertionError):
        assert_frequencies(results, AGAINST_RANDOM["pocket", 5, "random"])


@pytest.mark.parametrize(
    "game",
    quick_if(
        lambda game: game == "torino_loaded", ["torino_loaded", "torino_aimed", "pocket_strict"]
    ),
)
@pytest.mark.parametrize("engine", BATCHED + SINGLE)
def test_random_networks_play_as_the_solver_says(engine, game):
    first, second, options = (
        network(game, 1),
        network(game, 2),
        {"half_length": 6, "tiebreak": True},
    )
    exact = dicefootball.match(game, first, second, **options)
    results = engine(game, first, second, 60_000 if engine in BATCHED else 1500, **options)
    assert_frequencies(results, [exact.win, exact.draw, exact.loss])


@pytest.mark.parametrize("game", ["torino_aimed", "torino_loaded", "pocket_strict"])
@pytest.mark.parametrize("opponent", ["random", "heuristic", "optimal"])
def test_built_in_opponents_play_as_the_solver_says(game, opponent):
    policy, options = network(game, 3), {"half_length": 11, "tiebreak": True}
    exact = dicefootball.match(game, policy, opponent, **options)
    results = with_make_vec(game, policy, opponent, 60_000, **options)
    assert_frequencies(results, [exact.win, exact.draw, exact.loss])


@pytest.mark.parametrize("name", ["torino_loaded", "pocket"])
def test_jumps_have_the_probabilities_of_their_rolls(name):
    game = load_game(name, {})
    moves, n_observed, (spans, slots) = (
        game.tables.moves,
        game.tables.n_observed,
        compile_jumps(game),
    )

    def roll_out(node, left, rolls=0, goals=0, chance=1.0):
        if node < n_observed or not left:
            yield node << 16 | rolls << 8 | 128 + goals, chance
            return
        for face in range(6):
            goal, odds = moves.goal[node, face], game.chances[moves.die[node], face]
            yield from roll_out(
                moves.rolled[node, face], left - 1, rolls + 1, goals + goal, chance * odds
            )

    for node in range(n_observed, len(moves.rolled), 7):
        first, count = spans[4, node]
        errors = {}
        for outcome, chance in roll_out(node, 4):
            errors[outcome] = errors.get(outcome, 0) + chance
        for outcome, alias, threshold in slots[first : first + count]:
            errors[outcome] -= threshold / 2**32 / count
            errors[alias] -= (1 - threshold / 2**32) / count
        assert max(map(abs, errors.values())) < 1e-9
