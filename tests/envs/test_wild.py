"""Every match of a wild game has its own dice, and rolls by the weights that it shows."""

import gymnasium
import numpy as np
import pytest
from scipy import stats

import dicefootball
from dicefootball import InputError
from support import IDS, WILD, assert_frequencies, house_dice


def chances(game, level):
    env = dicefootball.parallel_env(game, observation="dict")
    return env.reset(seed=0, options={"level": level})[0]["player_1"]["chances"]


def test_a_level_fixes_the_weights_and_the_columns_name_them():
    weights = np.array([[2, 1, 4, 1, 8, 2], [1, 2, 8, 8, 4, 2]])
    expected = weights / weights.sum(axis=1, keepdims=True)
    assert chances("torino_wild", 0) == pytest.approx(expected, abs=1e-7)
    assert chances("pocket_wild", 0)[:2] == pytest.approx(expected, abs=1e-7)
    column, fixed = dicefootball.columns("torino_wild"), dicefootball.columns("torino_aimed")
    assert list(column)[: len(fixed)] == list(fixed)
    for seen in (
        gymnasium.make(IDS["torino_wild"], level=0).reset(seed=0)[0],
        gymnasium.make_vec(IDS["torino_wild"], level=0).reset(seed=0)[0][0],
    ):
        assert seen[column["chance=other_shot 3"]] == pytest.approx(6 * 8 / 25 - 1)


def batch_matches(game, way, options):
    """The chances shown in each match, and its result, for each env's first three matches."""
    if way == "both seats":
        env = dicefootball.batch_env(game, 20_000, **options)
        seen, rng = env.reset(0).observations[:, 0], np.random.default_rng(0)
    else:
        opponent = "random" if way == "baseline" else lambda o: np.full((len(o), 2), 0.5)
        env = dicefootball.sb3_vec_env(game, 20_000, opponent=opponent, **options)
        env.seed(0)
        seen = env.reset()
    width, played = 6 * len(chances(game, 0)), np.zeros(20_000)
    while played.min() < 3:
        shown = seen[:, -width:]
        if way == "both seats":
            step = env.step(np.c_[np.ones(20_000, int), rng.integers(0, 2, 20_000)])
            seen, rewards, ended = step.observations[:, 0], step.rewards[:, 0], step.terminated
        else:
            seen, rewards, ended, _ = env.step(np.ones(20_000, int))
        assert np.array_equal(seen[~ended, -width:], shown[~ended])
        yield shown[ended & (played < 3)], rewards[ended & (played < 3)]
        played += ended


def single_matches(game, way, options):
    env = gymnasium.make(IDS[game], **options).unwrapped
    width = 6 * len(chances(game, 0))
    for number in range(4500):
        ended, (_, info) = False, env.reset(seed=None if number else 0)
        while not ended:
            seen, reward, ended, _, last = env.step(1)
        assert last["level"] == info["level"]
        yield seen[None, -width:], [reward]


@pytest.mark.parametrize("game", WILD)
@pytest.mark.parametrize("way", ["single", "baseline", "function", "both seats"])
def test_each_engine_rolls_by_the_weights_that_it_shows(game, way):
    clock = {"half_length": 5, "tiebreak": game == "torino_wild"}
    matches = single_matches if way == "single" else batch_matches
    parts = list(matches(game, way, {"start_level": 7, "num_levels": 3, **clock}))
    shown, results = map(np.concatenate, zip(*parts, strict=True))
    counts, ones = [], dicefootball.games()[game]["agents"][2 if game == "torino_wild" else 1]
    for level in (7, 8, 9):
        here = np.isclose(shown, 6 * chances(game, level).ravel() - 1, atol=1e-5).all(axis=1)
        exact = dicefootball.match(game, ones, "random", level=level, **clock)
        assert_frequencies(results[here], [exact.win, exact.draw, exact.loss])
        counts.append(here.sum())
    assert sum(counts) == len(results)
    assert stats.chisquare(counts).pvalue > 1e-3


def test_levels_are_drawn_evenly_from_all_the_training_levels():
    vector, single = gymnasium.make_vec(IDS["torino_wild"], 50_000), dicefootball.env("torino_wild")
    seen, _ = vector.reset(seed=0)
    batch = vector.engine.matches["level"]
    assert seen[9, -12:] == pytest.approx(
        6 * chances("torino_wild", batch[9]).ravel() - 1, abs=1e-6
    )
    singles = [single.reset(seed) or single.infos["player_1"]["level"] for seed in range(2000)]
    for levels in (batch, singles):
        assert max(levels) < 10_000_000
        assert stats.kstest(levels, stats.uniform(0, 10_000_000).cdf).pvalue > 1e-3


@pytest.mark.parametrize(
    ("game", "fixed"), [("torino_wild", "torino_aimed"), ("pocket_wild", "pocket")]
)
def test_a_level_as_a_dice_file_gives_the_same_values(game, fixed, tmp_path):
    dicefootball.dice(game, path := tmp_path / "level.toml", level=5)
    level = dicefootball.solve(game, level=5, half_length=6)
    assert np.array_equal(
        level.observations, dicefootball.solve(game, dice=path, half_length=6).observations
    )
    for name in (game, fixed):
        assert np.array_equal(
            level.values, dicefootball.solve(name, dice=path, half_length=6).values
        )
    seen, _ = gymnasium.make_vec(IDS[game], dice=path).reset(seed=0)
    assert np.array_equal(seen[0, -12:], level.observations[0, -12:])


def test_the_weights_are_drawn():
    env = dicefootball.env("torino_wild", level=0, render_mode="ansi")
    env.reset()
    assert "Level 0:\n  shot 2 1 4 1 8 2 | other_shot 1 2 8 8 4 2" in env.render()
    env = dicefootball.env("pocket_wild", render_mode="rgb_array")
    strips = [env.reset(0, {"level": level}) or env.render()[480:] for level in (0, 1, 0)]
    assert np.array_equal(strips[0], strips[2])
    assert not np.array_equal(strips[0], strips[1])


NO_MISSES = {"weights": {"goalie": [1, 1, 0, 0, 1, 1]}}


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("torino_wild", {"level": 10_320_256}, "from 0 to 10,320,255"),
        ("torino_wild", {"level": 1.5}, "whole number"),
        ("torino_wild", {"level": 1, "num_levels": 1}, "not both"),
        ("torino_wild", {"start_level": 10_320_250, "num_levels": 7}, "from 0 to 6"),
        ("torino_wild", {"start_level": 10_000_000}, "past the training levels"),
        ("torino_wild", {"observation": "index"}, "index encoding takes one level"),
        ("torino_wild", {"opponent": "optimal"}, "up to 256"),
        ("torino_wild", {"level": 1, "dice": house_dice("torino_aimed")}, "not both"),
        ("torino_wild", {"dice": house_dice("torino_loaded")}, "differ .* in shot_dice"),
        ("torino_wild", {"dice": house_dice("torino_aimed", opening=[1] * 5 + [2])}, "in opening"),
        ("pocket_wild", {"dice": house_dice("pocket_strict")}, "in tackle"),
        ("pocket_wild", {"dice": house_dice("pocket_wild", **NO_MISSES)}, "never end"),
        ("pocket", {"dice": house_dice("pocket", weights={})}, "version = 2"),
        ("pocket", {"level": 0}, "same dice in every match"),
    ],
)
def test_what_is_refused(game, options, message):
    for make in (gymnasium.make, gymnasium.make_vec):
        with pytest.raises(InputError, match=message):
            make(IDS[game], **options)


def test_training_levels_cannot_run_on_into_the_test_levels():
    dicefootball.env("torino_wild", start_level=9_999_990, num_levels=10)
    with pytest.raises(InputError, match="into the test levels"):
        dicefootball.env("torino_wild", start_level=9_999_990, num_levels=11)
