"""Kinds of fault that users of other environments have met."""

import copy
import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import VecMonitor

import dicefootball
from support import IDS, network


def play_aec(env, action=1):
    """What is seen from here to the end."""
    seen = []
    for player in env.agent_iter():
        observation, reward, ended, _, _ = env.last()
        seen.append((player, observation.tobytes(), reward))
        env.step(None if ended else action)
    return seen


def test_a_single_seat_gets_its_own_rewards():
    env = gymnasium.make(IDS["torino_aimed"], reward="goals", opponent="odds")
    aiming = dicefootball.columns("torino")["decision=aim"]
    for seed in range(10):
        seen, total, ended = env.reset(seed=seed)[0], 0, False
        while not ended:
            seen, reward, ended, _, info = env.step(int(seen[aiming]))
            total += reward
        assert total == info["scored"] - info["conceded"] > 0  # this is its best reply


@pytest.mark.parametrize("reward", ["win", "goals"])
@pytest.mark.parametrize("game", ["pocket", "torino_aimed"])
def test_rewards_add_up_to_the_result_however_they_are_read(game, reward):
    env, early_goals = dicefootball.env(game, reward=reward, half_length=8), 0
    for seed in range(200):
        env.reset(seed=seed)
        early = {p: info["scored"] - info["conceded"] for p, info in env.infos.items()}
        early_goals += abs(early["player_0"])
        through_last, through_rewards, lead = ({"player_0": 0, "player_1": 0} for _ in range(3))
        for player in env.agent_iter():
            _, paid, ended, _, info = env.last()
            through_last[player] += paid
            lead[player] = info["scored"] - info["conceded"]
            env.step(None if ended else seed % 2)
            for seat, amount in env.rewards.items():
                through_rewards[seat] += amount
        result = {p: x - early[p] if reward == "goals" else np.sign(x) for p, x in lead.items()}
        assert through_last == through_rewards == result
    assert early_goals or game != "pocket"


def test_a_match_with_no_decision_has_one_step():
    env = dicefootball.parallel_env("pocket", half_length=1)
    _, infos = env.reset(seed=0)
    assert not infos["player_0"]["asked"]
    assert all(env.step({})[2].values())
    vector = gymnasium.make_vec(IDS["pocket"], 4, half_length=1)
    vector.reset(seed=0)
    assert [vector.step([0, 1, 0, 1])[2].all() for _ in range(4)] == [True, False, True, False]


def test_the_second_seat_sees_its_own_side():
    env, mirrored = dicefootball.parallel_env("pocket_strict", observation="dict"), 0
    for seed in range(5):
        seen, _ = env.reset(seed=seed)
        while env.agents:
            first, second = seen.values()
            assert first["lead"] == -second["lead"]
            assert (first["my_cards"], first["their_cards"]) == (
                second["their_cards"],
                second["my_cards"],
            )
            assert {first["possession"], second["possession"]} == {1, 2}
            mirrored += bool(first["lead"] and first["my_cards"] != first["their_cards"])
            seen = env.step({"player_0": 1, "player_1": 1})[0]
    assert mirrored


@pytest.mark.parametrize("game", IDS)
def test_no_action_is_ever_illegal(game):
    env = dicefootball.env(game)
    for action in (0, 1, np.int8(1), np.array(0)):
        env.reset(seed=0)
        assert len(play_aec(env, action)) > 2


def test_stored_observations_never_change():
    single, vector = gymnasium.make(IDS["pocket"]), gymnasium.make_vec(IDS["pocket"], 8)
    sb3, both = dicefootball.sb3_vec_env("pocket", 8), dicefootball.batch_env("pocket", 8)
    single.reset(seed=0), vector.reset(seed=0), sb3.reset(), both.reset(0)
    kept, copies = [], []
    for _ in range(30):
        ones = np.ones(8, int)
        kept.append(
            (single.step(1), vector.step(ones), sb3.step(ones), both.step(np.c_[ones, ones]))
        )
        copies.append(copy.deepcopy(kept[-1]))
        if kept[-1][0][2]:
            single.reset()
    np.testing.assert_equal(kept, copies)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_from_the_same_position(duplicate):
    env = dicefootball.env("torino_aimed", render_mode="ansi")
    env.reset(seed=1)
    for _ in range(7):
        env.step(0)
    assert play_aec(duplicate(env)) == play_aec(env)
    for other, action in [
        (gymnasium.make(IDS["torino"], opponent="optimal"), 1),
        (gymnasium.make_vec(IDS["torino_loaded"], 60, opponent="heuristic"), [0, 1, 1] * 20),
    ]:
        other.reset(seed=0), other.step(action)
        twin = duplicate(other)
        np.testing.assert_equal(*([e.step(action) for _ in range(5)] for e in (twin, other)))


def test_a_clone_has_the_position_but_not_the_future():
    env = dicefootball.env("torino")
    env.reset(seed=1)
    clones = [play_aec(env.clone(seed)) for seed in (1, 1, 2)]
    own = play_aec(env)
    assert clones[0] == clones[1] != clones[2] != own
    assert clones[0][0] == clones[2][0] == own[0]


def test_nothing_betrays_the_first_movers_choice():
    seen = []
    for secret in (0, 1):
        env = dicefootball.env("torino_aimed", render_mode="ansi", reward="goals")
        env.reset(seed=3)
        while not all(info["asked"] for info in env.infos.values()):
            env.step(0)
        env.step(secret)
        seen.append((env.last(), env.render(), env.state(), play_aec(env.clone(0))))
    np.testing.assert_equal(*seen)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_vector_env_follows_its_autoreset_mode(mode):
    column = dicefootball.columns("torino")
    env = gymnasium.make_vec(IDS["torino"], 64, half_length=20, autoreset_mode=mode)
    assert env.metadata["autoreset_mode"] == mode
    env.reset(seed=0)
    before, ends = np.zeros(64, bool), 0
    for _ in range(40):
        seen, rewards, ended, truncated, info = env.step(np.ones(64, int))
        finals, fresh = seen[ended], seen[before]
        if mode == AutoresetMode.SAME_STEP and ended.any():
            finals, fresh = np.stack(info["final_obs"][ended]), seen[ended]
        assert finals[:, column["period=full time"]].all()
        assert (np.sign(finals[:, column["lead"]]) == rewards[ended]).all()
        assert fresh[:, column["period=first half"]].all()
        assert not any([*rewards[~ended], *ended[before], *truncated])
        before, ends = ended & (mode == AutoresetMode.NEXT_STEP), ends + ended.sum()
    assert ends > 64


def test_gymnasiums_vector_wrappers_work():
    env = gymnasium.make_vec(IDS["torino"], 8, half_length=5, reward="goals")
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    env = gymnasium.wrappers.vector.NormalizeObservation(env)
    env.reset(seed=0)
    for _ in range(30):
        env.step(np.ones(8, int))
    assert any(env.env.return_queue)


@pytest.mark.parametrize("observation", ["vector", "dict", "index"])
def test_positions_that_differ_only_in_the_dice_look_different(observation):
    env, seen = dicefootball.parallel_env("torino_loaded", observation=observation), set()
    for seed in range(600):
        observations, _ = env.reset(seed=seed)
        vector, column = env.state(), dicefootball.columns("torino")
        wanted = "position=penalty spot", "possession=them", "next_kick_off=them"
        if all(vector[column[name]] for name in wanted) and vector[column["clock"]] > 0.975:
            seen.add(repr(observations["player_0"]))
    assert len(seen) == 4  # the four deals


def test_a_seed_fixes_a_match_and_no_global_generator_is_touched():
    before = random.getstate(), np.random.get_state()  # noqa: NPY002
    env, vector, traces = dicefootball.env("torino"), gymnasium.make_vec(IDS["torino"], 4), []
    for seed in (7, 8, 7):
        env.reset(seed=seed), vector.reset(seed=seed)
        traces.append((play_aec(env), [vector.step([1] * 4)[0].tobytes() for _ in range(9)]))
    dicefootball.match("pocket", "random", "heuristic", sample=10)
    assert traces[0] == traces[2]
    assert all(first != second for first, second in zip(*traces[:2], strict=True))
    np.testing.assert_equal(before, (random.getstate(), np.random.get_state()))  # noqa: NPY002


def test_neighbouring_seeds_share_no_dice():
    env, traces = dicefootball.sb3_vec_env("torino", 64), set()
    for seed in range(4):
        env.seed(seed), env.reset()
        steps = np.hstack([env.step(np.ones(64, int))[0] for _ in range(20)])
        traces |= {row.tobytes() for row in steps}
    assert len(traces) == 4 * 64


@pytest.mark.parametrize("game", ["torino_aimed", "pocket"])
def test_threads_and_tabulating_change_no_result(game):
    def trace(num_envs, **options):
        env = gymnasium.make_vec(IDS[game], num_envs, opponent=network(game, 0), **options)
        env.reset(seed=0)
        return np.array([env.step(np.ones(num_envs, int))[0] for _ in range(40)])

    whole = trace(4096)
    assert np.array_equal(whole, trace(4096, num_threads=2))
    assert np.array_equal(whole[:, :5], trace(5))  # so few are not worth a table


def test_set_opponent_drops_what_was_cached():
    env = gymnasium.make_vec(
        IDS["torino_aimed"], 2048, opponent=network("torino", 0), reward="goals"
    )
    env.reset(seed=0)
    for name, sign in (("odds", 1), ("best_response:evens", -1), ("odds", 1)):
        env.set_opponent(dicefootball.load_agent("torino_aimed", name))
        assert sign * np.mean([env.step(np.ones(2048, int))[1] for _ in range(10)]) > 0.05


def test_max_cycles_truncates():
    env = dicefootball.parallel_env("torino", max_cycles=3)
    env.reset(seed=0)
    flags = [env.step({"player_0": 0, "player_1": 0})[2:4] for _ in range(3)]
    assert [(any(a.values()), all(b.values())) for a, b in flags] == [(False, False)] * 2 + [
        (False, True)
    ]
    assert not env.agents


@pytest.mark.parametrize("kind", ["parallel", "gymnasium", "vector"])
def test_copies_of_a_new_env_roll_their_own_dice(kind):
    env, action = {
        "parallel": (dicefootball.parallel_env("torino"), {"player_0": 0, "player_1": 0}),
        "gymnasium": (gymnasium.make(IDS["torino"]), 0),
        "vector": (gymnasium.make_vec(IDS["torino"], 1), [0]),
    }[kind]
    traces = set()
    for twin in (pickle.loads(pickle.dumps(env)) for _ in range(3)):
        twin.reset()
        traces.add(repr([twin.step(action) for _ in range(20)]))
    assert len(traces) == 3


def test_each_env_of_a_batch_can_have_a_seed_and_a_reset_of_its_own():
    def trace(seeds):
        env.reset(seed=seeds)
        return np.hstack([env.step([1] * 3)[0] for _ in range(9)]).tolist()

    env = gymnasium.make_vec(IDS["torino"], 3)
    one, two, again = trace([1, 2, 1])
    assert one == again != two == trace([2, None, 5])[0]
    before = env.step([1] * 3)[0]
    after = env.reset(options={"reset_mask": np.array([False, True, False])})[0]
    assert (after != before).any(axis=1).tolist() == [False, True, False]
    with pytest.raises(dicefootball.InputError, match="each of the 3 envs"):
        env.reset(seed=[1, 2])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_max_episode_steps_truncates_as_gymnasiums_own_vector_env_does(mode):
    ours = gymnasium.make_vec(IDS["torino"], 2, max_episode_steps=2, autoreset_mode=mode)
    theirs = gymnasium.make_vec(
        IDS["torino"], 2, "sync", {"autoreset_mode": mode}, max_episode_steps=2
    )
    ours.reset(seed=0), theirs.reset(seed=0)
    for _ in range(12):
        mine, other = ours.step([0, 1]), theirs.step([0, 1])
        np.testing.assert_equal(mine[2:4], other[2:4])
        assert ("final_obs" in mine[4]) == ("final_obs" in other[4])
        assert (mine[0][:, -1] > 0.7).all()  # no match gets far


def test_episode_infos_agree_with_stable_baselines_own_monitor():
    plain, inner = (dicefootball.sb3_vec_env("pocket", 8, reward="goals") for _ in range(2))
    episodes = []
    for env in (plain, VecMonitor(inner)):
        env.seed(0), env.reset()
        infos = [info for _ in range(40) for info in env.step(np.ones(8, int))[3]]
        episodes.append([(i["episode"]["r"], i["episode"]["l"]) for i in infos if "episode" in i])
    assert episodes[0] == episodes[1]
    assert len(set(episodes[0])) > 9


def test_a_batch_refuses_a_change_to_only_some_envs():
    env = dicefootball.sb3_vec_env("pocket", 2)
    env.env_method("set_opponent", "heuristic", indices=[0, 1])
    with pytest.raises(dicefootball.InputError, match="only some envs"):
        env.env_method("set_opponent", "heuristic", indices=[0])


def test_masks_allow_both_actions():
    env, plain = dicefootball.env("pocket", observation="masked"), dicefootball.env("pocket")
    env.reset(seed=0), plain.reset(seed=0)
    np.testing.assert_equal(env.last()[0], {"observation": plain.last()[0], "action_mask": [1, 1]})
    assert get_action_masks(gymnasium.make(IDS["pocket"])).tolist() == [True, True]
    assert get_action_masks(dicefootball.sb3_vec_env("pocket", 3)).tolist() == [[True, True]] * 3
