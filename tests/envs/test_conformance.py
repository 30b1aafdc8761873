"""The libraries' own checks, for every id, encoding and reward."""

import warnings
from itertools import product

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as zoo
from stable_baselines3.common.env_checker import check_env as sb3_check_env

import dicefootball
from support import IDS, ONE_LEVEL, quick_if

SETTINGS = [*product(["vector", "dict", "index"], ["win", "goals"]), ("masked", "win")]
CASES = quick_if(
    lambda game, *setting: game == "pocket_wild" or setting == ("vector", "win"),
    [(game, *setting) for game in IDS for setting in SETTINGS],
)
pytestmark = pytest.mark.parametrize(("game", "observation", "reward"), CASES)


def given(game, observation, reward):
    return {
        "observation": observation,
        "reward": reward,
        **(ONE_LEVEL[game] if observation == "index" else {}),
    }


@pytest.mark.filterwarnings("ignore::UserWarning")  # advice about other kinds of space
def test_pettingzoo(game, observation, reward):
    def make(kind, **more):
        return pettingzoo.make(kind, IDS[game], **given(game, observation, reward), **more)

    for options in ({}, {"half_length": 2, "tiebreak": True}, {"max_cycles": 3}):
        zoo.api_test(make("aec", **options), num_cycles=100)
        zoo.parallel_api_test(make("parallel", **options), num_cycles=200)
    zoo.seed_test(lambda: make("aec"), num_cycles=100)
    zoo.parallel_seed_test(lambda: make("parallel"), num_cycles=100)


def test_gymnasium_and_stable_baselines(game, observation, reward):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        warnings.filterwarnings("ignore", ".*chances has an unconventional shape")  # [dice, 6]
        env = gymnasium.make(IDS[game], **given(game, observation, reward))
        check_env(env.unwrapped, skip_render_check=(observation, reward) != ("vector", "win"))
        sb3_check_env(env)


def test_batches_stay_in_their_spaces(game, observation, reward):
    options = {"num_envs": 16, "half_length": 4, **given(game, observation, reward)}
    vector = gymnasium.make_vec(IDS[game], tiebreak=True, **options)
    assert vector.reset(seed=0)[0] in vector.observation_space
    vector.action_space.seed(0)
    sb3, both = dicefootball.sb3_vec_env(game, **options), dicefootball.batch_env(game, **options)
    sb3.seed(0), sb3.reset(), both.reset(0)
    finals = []
    for _ in range(20):
        assert vector.step(vector.action_space.sample())[0] in vector.observation_space
        _, _, dones, infos = sb3.step(np.ones(16, int))
        finals += [infos[i]["terminal_observation"] for i in np.flatnonzero(dones)]
        seen = both.step(np.ones((16, 2), int)).observations
        last = {k: v[-1, 1] for k, v in seen.items()} if isinstance(seen, dict) else seen[-1, 1]
        assert last in both.single_observation_space
    assert finals
    assert all(final in sb3.observation_space for final in finals)
