"""A model that trained under VecNormalize gets its true grade, or a refusal."""

import pytest
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import dicefootball
from dicefootball import InputError

GAME, SHORT = "torino_loaded", {"half_length": 5}
either = pytest.mark.parametrize("algorithm", [PPO, DQN])


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def skill(agent, **how):
    return dicefootball.skill(GAME, agent, trust=True, **SHORT, **how)


def raw_env(**options):
    return dicefootball.sb3_vec_env(GAME, 8, **SHORT, **options)


def trained(algorithm, env, seed=0, policy="MlpPolicy", **learning):
    more = {"buffer_size": 99} if algorithm is DQN else {"n_steps": 8, "n_epochs": 1}
    model = algorithm(policy, env, seed=seed, **more).learn(256, **learning)
    model.save("model.zip")
    return model


@either
def test_statistics_that_have_seen_little_or_nothing_are_refused(algorithm):
    trained(algorithm, VecNormalize(raw_env()))
    model = algorithm.load("model.zip", env=VecNormalize(raw_env()))
    with pytest.raises(InputError, match="have seen no data"):
        skill(model)
    model.env.reset()
    with pytest.raises(InputError, match="new env"):
        skill(model)


@either
def test_its_own_statistics_are_accepted_when_loaded_or_used_again(algorithm):
    model = trained(algorithm, VecNormalize(raw_env()))
    model.env.save("mine.pkl")
    loaded = algorithm.load("model.zip", env=VecNormalize.load("mine.pkl", raw_env()))
    assert skill(loaded) == skill(model) == skill(model.policy, normalization="mine.pkl")
    evaluate_policy(model, model.env, n_eval_episodes=8, warn=False)
    assert "its env's VecNormalize" in dicefootball.grade(GAME, model, **SHORT).reading


@pytest.mark.parametrize(
    ("encoding", "policy"), [("vector", "MlpPolicy"), ("dict", "MultiInputPolicy")]
)
@either
def test_another_models_statistics_are_refused(algorithm, encoding, policy):
    keys = {"norm_obs_keys": ["lead", "clock"]} if encoding == "dict" else {}
    for seed, name in (1, "vecnormalize.pkl"), (0, "mine.pkl"):
        env = VecNormalize(raw_env(observation=encoding), **keys)
        model = trained(algorithm, env, seed, policy)
        env.save(name)
    assert skill("model.zip", normalization="mine.pkl") == skill(model)
    with pytest.raises(InputError, match="no statistics that fit"):
        skill("model.zip")
    for wrong in "vecnormalize.pkl", "none":
        with pytest.raises(InputError, match="did not last train on"):
            skill("model.zip", normalization=wrong)


@either
def test_a_raw_model_ignores_the_statistics_beside_it(algorithm):
    trained(algorithm, VecNormalize(raw_env())).env.save("vecnormalize.pkl")
    model = trained(algorithm, raw_env())
    assert skill("model.zip") == skill(model)


@either
def test_a_checkpoint_fits_the_statistics_that_were_saved_a_step_ahead_of_it(algorithm):
    saving = CheckpointCallback(4, ".", save_vecnormalize=True)
    trained(algorithm, VecNormalize(raw_env()), callback=saving)
    grade = dicefootball.grade(GAME, "rl_model_32_steps.zip", trust=True, **SHORT)
    assert grade.reading.endswith("rl_model_vecnormalize_32_steps.pkl")


@pytest.mark.parametrize("is_inside", [True, False])
def test_statistics_inside_or_outside_a_frame_stack(is_inside):
    inner = VecNormalize(raw_env() if is_inside else VecFrameStack(raw_env(), 2))
    trained(PPO, VecFrameStack(inner, 2) if is_inside else inner)
    inner.save("vecnormalize.pkl")
    assert "vecnormalize.pkl" in dicefootball.load_agent(GAME, "model.zip", trust=True).reading


@either
def test_raw_observations_are_never_assumed(algorithm):
    trained(algorithm, VecNormalize(raw_env()))
    with pytest.raises(InputError, match="new env"):
        skill(algorithm.load("model.zip", env=raw_env()))
    model = trained(algorithm, raw_env())
    with pytest.raises(InputError, match=r'bare policy.*"none"'):
        skill(model.policy)
    assert skill(model.policy, normalization="none") == skill(model)
