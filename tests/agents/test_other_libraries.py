"""Models from other libraries are read rightly or refused, and are left as they were.

SBX, loralib, Equinox and skrl have small stand-ins here.
"""

import copy
import json
from zipfile import ZipFile

import gymnasium
import jax
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecFrameStack

import dicefootball
from dicefootball import InputError

GAME, SHORT = "pocket", {"half_length": 5}
WIDTH = len(dicefootball.columns(GAME))


def skill(agent, **how):
    return dicefootball.skill(GAME, agent, **SHORT, **how)


def linear():
    torch.manual_seed(0)
    return torch.nn.Linear(WIDTH, 2)


def test_a_policy_with_no_probabilities_is_not_taken_for_greedy():
    class Sampling(BasePolicy):
        __module__ = "sbx.ppo.policies"

        def _predict(self, observation, deterministic=False):
            return torch.zeros(len(observation), dtype=int)

    env = gymnasium.make("dicefootball/Pocket-v0")
    with pytest.raises(InputError, match=r"of SBX .* Pass a function .*apply_fn.*normalize_obs"):
        skill(Sampling(env.observation_space, env.action_space))


def test_a_zip_of_sbx_is_named_as_one(tmp_path):
    with ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("data", json.dumps({"policy_class": {"__module__": "sbx.ppo.policies"}}))
    with pytest.raises(InputError, match="is a model of SBX"):
        skill(tmp_path / "model.zip", trust=True)


def test_loading_a_zip_changes_no_generator(tmp_path):
    PPO("MlpPolicy", dicefootball.sb3_vec_env(GAME, 1), seed=0).save(tmp_path / "model.zip")
    before = torch.get_rng_state()
    dicefootball.load_agent(GAME, tmp_path / "model.zip", trust=True)
    assert torch.equal(before, torch.get_rng_state())


def test_a_model_under_frame_stack_is_shown_what_the_wrapper_would_show():
    env = VecFrameStack(dicefootball.sb3_vec_env(GAME, 1), 3)
    model = PPO("MlpPolicy", env, seed=0)
    agent, shown = dicefootball.load_agent(GAME, model), []
    extractor = model.policy.pi_features_extractor
    extractor.register_forward_hook(lambda _, given, __: shown.append(given[0].numpy().copy()))
    stacked = env.reset()
    agent.reset()
    for _ in range(4):
        agent.act(stacked[0, -WIDTH:])
        np.testing.assert_array_equal(shown[-1], stacked)
        stacked, _, (ended,), _ = env.step(np.zeros(1, int))
        assert not ended
    assert dicefootball.match(GAME, model, "random", sample=20, **SHORT).matches == 20


def test_any_other_width_is_refused_with_both_shapes():
    with pytest.raises(InputError, match=rf"\(4,\).*\({WIDTH},\)"):
        skill(PPO("MlpPolicy", "CartPole-v1"))


def test_an_integer_parameter_does_not_round_the_observations():
    class Counted(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.updates = torch.nn.Parameter(torch.tensor(0), requires_grad=False)
            self.layer = linear()

        def forward(self, seen):
            return self.layer(seen.float())

    assert skill(Counted()) == skill(linear())


def test_a_parameter_of_another_dtype_does_not_set_that_of_the_observations():
    class Tempered(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.temperature = torch.nn.Parameter(torch.ones((), dtype=torch.float64))
            self.layer = linear()

        def forward(self, seen):
            return self.layer(seen) / self.temperature

    assert skill(Tempered()) == skill(linear()) == pytest.approx(skill(linear().double()), abs=1e-5)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_a_frozen_module_in_half_precision():
    frozen = torch.jit.freeze(torch.jit.script(linear().half().eval()))
    assert skill(frozen) == pytest.approx(skill(linear()), abs=0.01)


def test_a_module_with_a_train_of_its_own_is_left_as_it_was():
    class Merging(torch.nn.Linear):
        def train(self, mode=True):
            if mode == self.merged:
                self.weight.data += -self.adapter.data if mode else self.adapter.data
                self.merged = not mode
            return super().train(mode)

        def forward(self, seen):
            return super().forward(seen) + (0 if self.merged else seen @ self.adapter.T)

    module = Merging(WIDTH, 2)
    module.adapter, module.merged = torch.nn.Parameter(torch.randn(2, WIDTH)), False
    before = module.weight.clone()
    skill(module)
    module(torch.ones(1, WIDTH)).sum().backward()
    assert (module.training, module.merged) == (True, False)
    assert torch.equal(module.weight, before)
    assert module.adapter.grad.any()


def test_a_deep_copy_under_weight_norm_is_a_snapshot():
    module = torch.nn.utils.parametrizations.weight_norm(linear())
    live = dicefootball.load_agent(GAME, module, **SHORT)
    snapshot, before = copy.deepcopy(live), skill(live)
    module.bias.data[0] += 3
    assert skill(snapshot) == before != skill(live)


def test_a_network_that_takes_one_observation_is_told_to_use_vmap():
    weights = jax.numpy.zeros((2, WIDTH))
    with pytest.raises(InputError, match=r"one observation at a time.*jax\.vmap"):
        skill(lambda seen: jax.nn.softmax(weights @ seen))


def test_a_whole_model_is_refused_with_its_parts():
    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.net = linear()

        def forward(self, inputs):
            return self.net(inputs["observations"])

    with pytest.raises(InputError, match=r"Pass the part.*Its parts are: net"):
        skill(Model())


JAX_POLICY = """
import jax
@jax.jit
def policy(seen):
    return jax.nn.softmax(seen.at[:, 0].set(1.0)[:, :2])
"""


def test_a_jax_policy_is_the_same_from_a_file(tmp_path):
    (tmp_path / "a.py").write_text(JAX_POLICY)
    exec(JAX_POLICY, names := {})
    assert skill(f"{tmp_path}/a.py:policy") == skill(names["policy"])


def test_an_opponent_that_compiles_for_each_shape_sees_few():
    shapes = []

    @jax.jit
    def policy(seen):
        shapes.append(seen.shape)  # this runs only as it compiles
        return jax.nn.softmax(seen[:, :2])

    env = dicefootball.sb3_vec_env("pocket_wild", 256, opponent=policy)
    env.seed(0)
    env.reset()
    for _ in range(50):
        env.step(np.ones(256, int))
    assert len(shapes) <= 12


def test_a_mix_of_nothing_is_refused():
    with pytest.raises(InputError, match="None"):
        dicefootball.mix(None)
