"""Every fast engine plays the levels that it is given, and says which they are."""

import copy
import warnings
from functools import cache

import gymnasium
import jax
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import dicefootball
from dicefootball import InputError
from support import IDS, quick_if

GAME, SHORT = "torino_wild", {"half_length": 3}
CHANCES = [i for name, i in dicefootball.columns(GAME).items() if name.startswith("chance=")]


class BothSeats:
    """Each of these three drives one kind of env, and gives seat 0's observations."""

    def __init__(self, n, game=GAME, **options):
        self.env, self.n = dicefootball.batch_env(game, n, **SHORT, **options), n

    def reset(self, seed=0, **options):
        return self.env.reset(seed=seed, options=options).observations[:, 0]

    def step(self):
        step = self.env.step(np.zeros((self.n, 2), int))
        return step.observations[:, 0], step.terminated


class Vector:
    def __init__(self, n, game=GAME, mode="SameStep", **options):
        made = gymnasium.make_vec(IDS[game], n, autoreset_mode=mode, **SHORT, **options)
        self.env, self.n = made.unwrapped, n

    def reset(self, seed=0, **options):
        seen, self.info = self.env.reset(seed=seed, options=options)
        return seen

    def step(self):
        seen, _, ended, _, self.info = self.env.step(np.zeros(self.n, int))
        return seen, ended


class SB3:
    def __init__(self, n, game=GAME, **options):
        self.env, self.n = dicefootball.sb3_vec_env(game, n, **SHORT, **options), n

    def reset(self, seed=0, **options):
        self.env.set_options(options)
        self.env.seed(seed)
        return self.env.reset()

    def step(self):
        seen, _, ended, self.infos = self.env.step(np.zeros(self.n, int))
        return seen, ended


each_kind = pytest.mark.parametrize("kind", [BothSeats, Vector, SB3])


@cache
def dice_of(level):
    """As the single env shows them, which has an engine of its own."""
    return gymnasium.make(IDS[GAME], level=level, **SHORT).reset(seed=0)[0][CHANCES]


def assert_shows(seen, levels):
    np.testing.assert_array_equal(seen[:, CHANCES], [dice_of(int(level)) for level in levels])


@each_kind
@pytest.mark.parametrize("options", [{}, {"num_levels": 4}, {"level": 2}])
def test_a_reset_starts_the_given_levels_and_later_matches_draw_as_before(kind, options):
    driver, given = kind(5, **options), np.array([70, 11, 70, 999, 12])
    assert_shows(driver.reset(level=given), given)
    is_first = np.ones(5, bool)
    while is_first.any():
        seen, ended = driver.step()
        is_first &= ~ended
        assert_shows(seen, driver.env.levels)
        assert ((driver.env.levels == given) == is_first).all()
    if options:
        assert set(driver.env.levels) <= ({2} if "level" in options else {0, 1, 2, 3})
    assert_shows(driver.reset(level=8), [8] * 5)


@each_kind
def test_kick_offs_follow_the_weights_and_go_on_doing_so_after_a_reset(kind):
    driver = kind(4000)
    driver.reset()
    under_way = driver.env.levels
    driver.env.set_levels([5, 900_000, 7, 8], [1, 2, 0, 5])
    np.testing.assert_array_equal(driver.env.levels, under_way)
    drawn = []
    for _ in range(12):
        _, ended = driver.step()
        drawn += driver.env.levels[ended].tolist()
    assert_shows(driver.reset(seed=1), driver.env.levels)
    for levels in np.array(drawn), driver.env.levels:
        shares, exact = (levels[:, None] == [5, 900_000, 7, 8]).mean(0), np.array([1, 2, 0, 5]) / 8
        assert (abs(shares - exact) <= 4 * np.sqrt(exact * (1 - exact) / len(levels))).all()


@pytest.mark.parametrize(
    ("game", "level"), quick_if(lambda game, _: game == GAME, [(GAME, 41), ("pocket_wild", 6)])
)
def test_a_chosen_level_has_the_results_that_the_solver_gives_it(game, level):
    def always_0(seen):
        return np.tile([1.0, 0.0], (len(seen), 1))

    driver = Vector(40_000, game, opponent="optimal", level=0)
    driver.env.set_levels([level])
    driver.reset()
    results = np.full(driver.n, np.nan)
    while np.isnan(results).any():
        _, rewards, ended, *_ = driver.env.step(np.zeros(driver.n, int))
        results = np.where(ended & np.isnan(results), rewards, results)
    exact = dicefootball.match(game, always_0, "optimal", level=level, **SHORT)
    for seen, chance in ((results > 0).mean(), exact.win), ((results < 0).mean(), exact.loss):
        assert abs(seen - chance) < 4 * np.sqrt(chance * (1 - chance) / driver.n)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_an_info_has_the_level_of_the_observation_that_it_comes_with(mode):
    driver = Vector(6, mode=mode)
    driver.reset(level=range(6))
    assert driver.info["level"].tolist() == [0, 1, 2, 3, 4, 5]
    for _ in range(30):
        before = driver.env.levels
        seen, ended = driver.step()
        assert (driver.info["level"] == driver.env.levels).all()
        assert driver.info["_level"].all()
        assert_shows(seen, driver.env.levels)
        if mode == "SameStep" and ended.any():
            assert_shows(np.stack(driver.info["final_obs"][ended]), before[ended])
            assert (driver.info["final_info"]["level"][ended] == before[ended]).all()
    assert driver.env.levels.min() > 5


def test_stable_baselines3_is_told_the_level_of_a_finished_match():
    driver, finished = SB3(3), 0
    driver.env.set_options([{"level": 4}, {}, {"level": 6}])
    driver.env.reset()
    assert driver.env.levels[[0, 2]].tolist() == [4, 6]
    for _ in range(20):
        before = driver.env.levels
        assert [info["level"] for info in driver.env.reset_infos] == before.tolist()
        _, ended = driver.step()
        told = [info.get("level") for info in driver.infos]
        assert told == [level if over else None for level, over in zip(before, ended, strict=True)]
        finished += ended.sum()
    assert finished > 3


def test_without_autoreset_a_mask_starts_the_next_matches():
    driver = Vector(4, mode=gymnasium.vector.AutoresetMode.DISABLED)
    driver.reset(level=1)
    while not (ended := driver.step()[1]).any():
        pass
    with pytest.raises(ResetNeeded, match="reset_mask"):
        driver.step()
    seen = driver.reset(seed=None, reset_mask=ended, level=[10, 11, 12, 13])
    assert_shows(seen, np.where(ended, [10, 11, 12, 13], 1))
    driver.step()


@each_kind
def test_fixed_dice_have_no_levels(kind):
    driver = kind(2, "pocket")
    with warnings.catch_warnings(action="error"):
        driver.reset(level=None)  # as in a fixed game's mistake
    driver.step()
    assert driver.env.levels is None
    assert "level" not in getattr(driver, "info", {})
    with pytest.raises(InputError, match="keeps its dice"):
        driver.env.set_levels([1])


BAD = {
    "There is no level -1": lambda driver: driver.reset(level=[0, -1, 2]),
    "There is no level 2147483648": lambda driver: driver.env.set_levels([1, 2**31]),
    "whole number": lambda driver: driver.reset(level=1.5),
    "one for each of the 3 envs": lambda driver: driver.reset(level=[1, 2]),
    "list of 1 to 1,000,000": lambda driver: driver.env.set_levels(range(10**12)),
    "list of 1 to": lambda driver: driver.env.set_levels([]),
    "one weight for each": lambda driver: driver.env.set_levels([1, 2], [1]),
    "0 or more, not -1": lambda driver: driver.env.set_levels([1, 2], [2, -1]),
    "0 or more, not nan": lambda driver: driver.env.set_levels([1, 2], [2, np.nan]),
    "all zero": lambda driver: driver.env.set_levels([1, 2], [0, 0]),
}


@each_kind
def test_bad_levels_are_refused_and_leave_the_env_as_it_was(kind):
    driver, twin = kind(3), kind(3)
    driver.reset(), twin.reset()
    for message, request in BAD.items():
        with pytest.raises(InputError, match=message):
            request(driver)
    for _ in range(20):
        np.testing.assert_array_equal(driver.step()[0], twin.step()[0])


@pytest.mark.parametrize("kind", [Vector, SB3])
def test_levels_that_the_opponent_cannot_play_are_refused(kind):
    table = np.full((dicefootball.solve(GAME, level=3, **SHORT).states, 2), 0.5)
    driver = kind(2, level=3, opponent=table)
    driver.reset(level=3)
    for request in lambda: driver.env.set_levels([3, 4]), lambda: driver.reset(level=4):
        with pytest.raises(InputError, match="level"):
            request()
    assert driver.env.levels.tolist() == [3, 3]


def test_a_copy_keeps_the_levels_that_were_set():
    driver = BothSeats(8)
    driver.env.set_levels([3, 4], [1, 3])
    driver.reset()
    twin = copy.deepcopy(driver)
    for _ in range(20):
        np.testing.assert_array_equal(driver.step()[0], twin.step()[0])


@each_kind
def test_a_move_from_training_levels_to_held_out_ones_gets_a_warning(kind):
    with pytest.warns(UserWarning, match="tuning or test levels"):
        kind(2).reset(level=10_000_000)
    with pytest.warns(UserWarning, match="tuning or test levels"):
        kind(2).env.set_levels([1, 10_000_032])
    with warnings.catch_warnings(action="error"):
        kind(2, split="test").reset(level=10_000_001)


@pytest.mark.parametrize(
    ("split", "first"), [("train", 0), ("tuning", 10_000_032), ("test", 10_000_000)]
)
def test_a_split_counts_from_its_first_level(split, first):
    driver = BothSeats(100, split=split, num_levels=3)
    driver.reset()
    assert set(driver.env.levels) == {first, first + 1, first + 2}
    for other in "level", "start_level":
        with pytest.raises(InputError, match="split"):
            BothSeats(1, split=split, **{other: 1})


def test_jax_starts_a_plain_or_traced_level_and_spoils_an_invalid_one():
    env, key = dicefootball.jax_env(GAME, **SHORT), jax.random.key(0)
    levels = np.array([7, 123_456, -1, -5])
    states = jax.jit(jax.vmap(env.init, (None, 0)))(key, levels)
    states = jax.jit(jax.vmap(env.step, (0, None, None)))(states, np.zeros(2, int), key)
    assert states.level[:2].tolist() == [7, 123_456]
    assert_shows(np.asarray(states.observations[:2, 0]), levels[:2])
    assert np.isnan(states.observations[2:]).all()
    assert jax.jit(lambda: env.init(key, level=7).level)() == 7
    single = gymnasium.make(IDS[GAME], **SHORT)
    assert single.reset(options={"level": states.level[0]})[1]["level"] == 7
