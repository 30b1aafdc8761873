"""Single envs start from any state, and their clones leave them alone."""

import copy

import gymnasium
import numpy as np
import pytest

import dicefootball
from dicefootball import InputError
from support import IDS


def along_a_match(game, **options):
    env, rng = dicefootball.parallel_env(game, **options), np.random.default_rng(0)
    seen, infos = env.reset(seed=1)
    while env.agents:
        yield seen, infos
        seen, *_, infos = env.step(dict(zip(env.agents, rng.integers(2, size=2), strict=True)))


@pytest.mark.parametrize("game", IDS)
def test_every_decision_can_be_started_from(game):
    options = {"half_length": 25, "tiebreak": True} | ({"num_levels": 99} if "wild" in game else {})
    parallel, aec = dicefootball.parallel_env(game, **options), dicefootball.env(game, **options)
    for seen, infos in (decisions := list(along_a_match(game, **options))):
        start = {"observation": seen["player_0"].tolist()}
        again, new_infos = parallel.reset(options=start)
        np.testing.assert_equal(again, seen)
        assert new_infos["player_1"].get("level") == infos["player_1"].get("level")
        aec.reset(options=start)
        assert infos[aec.agent_selection]["asked"]
        assert np.array_equal(aec.last()[0], seen[aec.agent_selection])
    assert decisions


@pytest.mark.parametrize("reward", ["win", "goals"])
def test_a_start_is_worth_what_the_solver_says(reward):
    options, column = {"half_length": 4, "reward": reward}, dicefootball.columns("torino_loaded")
    truth = dicefootball.evaluate("torino_loaded", "evens", **options)
    lead, clock = truth.observations[:, [column["lead"], column["clock"]]].T
    row = np.argmax(truth.visits * (lead < 0) * clock**4)  # behind, but with time to catch up
    env, returns = gymnasium.make(IDS["torino_loaded"], **options), np.zeros(3000)
    for seed in range(len(returns)):
        env.reset(seed=seed, options={"observation": truth.observations[row]})
        ended = False
        while not ended:
            _, paid, ended, _, _ = env.step(1)
            returns[seed] += paid
    assert abs(returns.mean() - truth.values[row]) < 4 * returns.std() / len(returns) ** 0.5


def test_a_wild_observation_brings_its_level():
    env = gymnasium.make(IDS["pocket_wild"], num_levels=3)
    seen, _ = env.reset(seed=0, options={"level": 70_000})
    assert env.reset(options={"observation": seen})[1]["level"] == 70_000
    with pytest.raises(InputError, match="on level 1"):
        env.reset(options={"observation": seen, "level": 1})
    seen[-2:] += 0.01, -0.01
    with pytest.raises(InputError, match="No level has"):
        env.reset(options={"observation": seen})


def test_what_is_not_a_decision_is_refused():
    env, column = gymnasium.make(IDS["pocket"]), dicefootball.columns("pocket")
    first, ended = env.reset(seed=0)[0], False
    while not ended:
        last, _, ended, _, _ = env.step(1)

    def changed(name, value):
        return np.where(np.arange(len(first)) == column[name], value, first)

    impossible = changed("lead", 99), changed("clock", 0), changed("lead", 0.1), first * 0.9, last
    for vector in impossible:
        with pytest.raises(InputError, match="of no decision in pocket"):
            env.reset(options={"observation": vector})
    for vector in ("wing", first[1:], first[None], changed("lead", np.nan), {"lead": 0}):
        with pytest.raises(InputError, match="37 finite numbers"):
            env.reset(options={"observation": vector})
    with pytest.raises(InputError, match="Only a single env"):
        gymnasium.make_vec(IDS["pocket"]).reset(options={"observation": first})


def test_a_mistyped_option_gets_a_warning():
    with pytest.warns(UserWarning, match="ignores the option 'levle'. It takes reset_mask"):
        gymnasium.make_vec(IDS["torino_wild"]).reset(options={"levle": 7})


@pytest.mark.parametrize("option", ["level", "levels", "half_length", "reward"])
def test_an_option_that_a_reset_cannot_change_is_refused(option):
    with pytest.raises(InputError, match=f"reset cannot change {option}"):
        dicefootball.env("torino").reset(options={option: 7})


@pytest.mark.parametrize(
    ("game", "levels"), [("pocket_strict", {}), ("pocket_wild", {"num_levels": 3})]
)
def test_a_mistake_can_be_started_from(game, levels):
    worst = dicefootball.grade(game, "never-tackle", half_length=9, **levels).mistakes[0]
    env = gymnasium.make(IDS[game], half_length=9)
    seen, info = env.reset(options={"observation": worst.observation})
    assert info.get("level") == worst.level
    solution = dicefootball.solve(game, half_length=9, **({"level": worst.level} if levels else {}))
    (row,) = np.flatnonzero((solution.observations == seen).all(axis=1))
    assert (worst.best, solution.probabilities[row, 1]) == ("tackle", 1)


def played_out(env):
    steps = []
    for agent in env.agent_iter():
        steps.append((env.last(), env.render()))
        env.step(None if env.terminations[agent] else env.action_space(agent).sample())
    return steps


def test_a_clone_plays_as_a_deep_copys_would_and_changes_nothing():
    env = dicefootball.env("torino_aimed", half_length=9, reward="goals", render_mode="ansi")
    env.reset(seed=0)
    for seed, agent in enumerate(env.agents):
        env.action_space(agent).seed(seed)
    env.step(0)
    untouched = copy.deepcopy(env)
    np.testing.assert_equal(played_out(env.clone(1)), played_out(copy.deepcopy(env).clone(1)))
    np.testing.assert_equal(played_out(env), played_out(untouched))
