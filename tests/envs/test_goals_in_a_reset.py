"""With goals as the reward, each step pays for just the goals that fell during it."""

from itertools import pairwise

import gymnasium
import jax
import numpy as np
import pytest

import dicefootball
from support import IDS

TERMS, ENVS = {"reward": "goals", "half_length": 20}, 512
LEAD = dicefootball.columns("pocket")["lead"]
ONES = np.ones(ENVS, int)


def assert_paid_for_its_own_goals(steps):
    """Each step has the observations before and after it, its rewards, and where it goes on."""
    before, after, rewards, counted = map(np.concatenate, zip(*steps, strict=True))
    assert np.array_equal(rewards[counted], 4 * (after - before)[counted, LEAD])
    assert steps[0][0][:, LEAD].any(), "no goal fell inside a reset"


def test_a_single_env():
    env, steps = gymnasium.make(IDS["pocket"], **TERMS), []
    for seed in range(200):
        before, _ = env.reset(seed=seed)
        steps.append((before, *env.step(1)[:2], True))
    assert_paid_for_its_own_goals([[*map(np.array, zip(*steps, strict=True))]])


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_make_vec(mode):
    env, steps = gymnasium.make_vec(IDS["pocket"], ENVS, autoreset_mode=mode, **TERMS), []
    (before, _), resetting = env.reset(seed=0), np.zeros(ENVS, bool)
    for _ in range(20):
        after, rewards, ended, _, _ = env.step(ONES)
        assert not rewards[resetting].any()
        steps.append((before, after, rewards, ~resetting & ~ended))
        before, resetting = after, ended & (mode == "NextStep")
    assert_paid_for_its_own_goals(steps)


def test_sb3():
    env, steps = dicefootball.sb3_vec_env("pocket", ENVS, **TERMS), []
    env.seed(0)
    before = env.reset()
    for _ in range(20):
        after, rewards, ended, _ = env.step(ONES)
        steps.append((before, after, rewards, ~ended))
        before = after
    assert_paid_for_its_own_goals(steps)


@pytest.mark.parametrize("in_jax", [False, True])
def test_both_seats(in_jax):
    if in_jax:
        env = dicefootball.jax_env("pocket", autoreset=True, **TERMS)
        keys = jax.random.split(jax.random.key(0), (21, ENVS))
        states, step = [jax.vmap(env.init)(keys[0])], jax.jit(jax.vmap(env.step))
        for key in keys[1:]:
            states.append(step(states[-1], np.c_[ONES, ONES], key))
    else:
        env = dicefootball.batch_env("pocket", ENVS, **TERMS)
        states = [env.reset(seed=0), *(env.step(np.c_[ONES, ONES]) for _ in range(20))]
    assert_paid_for_its_own_goals(
        [
            (a.observations[:, 1], b.observations[:, 1], b.rewards[:, 1], ~b.terminated)
            for a, b in pairwise(states)
        ]
    )
