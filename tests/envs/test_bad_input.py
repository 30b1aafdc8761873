"""Each mistake gets an error that names its cause and the valid choices."""

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import dicefootball
from dicefootball import InputError
from support import IDS

MAKERS = {
    "aec": (lambda **o: dicefootball.env("torino", **o), lambda a: a),
    "parallel": (
        lambda **o: dicefootball.parallel_env("torino", **o),
        lambda a: {"player_0": a, "player_1": a},
    ),
    "gymnasium": (lambda **o: gymnasium.make(IDS["torino"], **o).unwrapped, lambda a: a),
    "vector": (lambda **o: gymnasium.make_vec(IDS["torino"], 2, **o), lambda a: [0, a]),
    "sb3": (lambda **o: dicefootball.sb3_vec_env("torino", 2, **o), lambda a: [0, a]),
    "batch": (lambda **o: dicefootball.batch_env("torino", 1, **o), lambda a: [[0, a]]),
}


def test_unknown_names():
    with pytest.raises(InputError, match=r"Did you mean 'pocket'.*torino_aimed"):
        dicefootball.env("poket")
    with pytest.raises(InputError, match=r"'odds'.*always-tackle"):
        gymnasium.make(IDS["pocket"], opponent="odds")


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"halflength": 5}, "Unknown option 'halflength'. Did you mean 'half_length'"),
        ({"reward": "points"}, "win, goals"),
        ({"observation": "pixels"}, "vector, dict, index"),
        ({"tiebreak": "no"}, "True or False"),
        *[({"half_length": bad}, "from 1 to 10,000") for bad in (0, 10_001, 2.5, "60", True)],
    ],
)
def test_bad_options(kind, options, message):
    with pytest.raises(InputError, match=message):
        MAKERS[kind][0](**options)


@pytest.mark.parametrize("kind", MAKERS)
def test_bad_steps(kind):
    make, step = MAKERS[kind]
    env = make(half_length=10_000)
    with pytest.raises(ResetNeeded, match="reset"):
        env.step(step(0))
    env.reset()
    for action in (2, -1, 256, 0.5, "1", None):
        with pytest.raises(InputError, match="0 or 1"):
            env.step(step(action))
    env.step(step(1))


@pytest.mark.parametrize("kind", ["aec", "parallel", "gymnasium"])
def test_a_step_after_the_end(kind):
    make, step = MAKERS[kind]
    env = make(half_length=1)
    env.reset(seed=0)
    with pytest.raises(ResetNeeded, match="has ended"):
        [env.step(step(0)) for _ in range(4)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([np.nan, 1], "NaN"),
        ([1], r"shape \(\d+, 1\)"),
        ([0.7, 0.7], r"row \[0.7, 0.7\]"),
        ([-1, 2], "zero or more"),
        (["a", "b"], "returned a list"),
    ],
)
def test_bad_policies(row, message):
    def policy(observations):
        return [row] * len(observations)

    def play(env, action):
        env.reset(seed=0)
        [env.step(action) for _ in range(5)]

    for attempt in (
        lambda: play(gymnasium.make(IDS["torino"], opponent=policy), 0),
        lambda: play(gymnasium.make_vec(IDS["torino"], 2, opponent=policy), [0, 0]),
        lambda: dicefootball.grade("torino", policy),
        lambda: dicefootball.match("torino", "random", policy, sample=5),
    ):
        with pytest.raises(InputError, match=message):
            attempt()


@pytest.mark.parametrize("kind", MAKERS)
def test_none_means_that_an_option_was_not_given(kind):
    names = *dicefootball.GameOptions.__annotations__, "reward", "observation"
    env = MAKERS[kind][0](**dict.fromkeys(names))
    game = getattr(env, "engine", env).family.first
    assert (game.half_length, game.tiebreak, game.level) == (60, False, None)
    with pytest.raises(InputError, match="Unknown option 'levle'"):
        MAKERS[kind][0](levle=None)


def test_so_it_does_where_options_are_merged(tmp_path):
    config = {"algorithm": "q-learning", "steps": 1, "num_envs": 4}
    run = dicefootball.train("pocket", tmp_path, config=config, half_length=3)
    again = dicefootball.train("pocket", tmp_path, resume=True, half_length=None, level=None)
    assert again.history == run.history
    assert dicefootball.solve("pocket", half_length=None, split=None).states == 171_406
