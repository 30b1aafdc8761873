import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize
from support import IDS, network

import dicefootball
from dicefootball import InputError
from dicefootball.agents.saved import PRETRAINED

SHORT = {"half_length": 5}
LEARNABLE = {"torino_loaded": 0.99, "torino_aimed": 0.87, "pocket": 0.95, "pocket_strict": 0.93}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(PRETRAINED / "pocket", tmp_path / "run")


def exploitability(game, agent, **more):
    return dicefootball.grade(game, agent, **SHORT, **more).exploitability


@pytest.mark.parametrize(("game", "least"), LEARNABLE.items())
def test_pretrained_agents_and_heuristics_have_skill(game, least):
    trained, random = dicefootball.grade(game, "pretrained"), dicefootball.grade(game, "random")
    assert trained.skill > least
    for kind in {"keeper", "tackle", "area", "free_kick"} & set(random.regret):
        assert trained.regret[kind] <= random.regret[kind] / 4
    assert dicefootball.grade(game, "heuristic").skill > 0.7


def test_a_saved_agent_plays_without_torch_numba_or_pickle(folder):
    code = f"""
import pickle, sys
import gymnasium
sys.modules["torch"] = sys.modules["numba"] = sys.modules["stable_baselines3"] = None
pickle.load = pickle.loads = None
env = gymnasium.make("dicefootball:{IDS["pocket_strict"]}", opponent=sys.argv[1], half_length=99)
env.reset(seed=0)
while not env.step(1)[2]: pass
"""
    subprocess.run([sys.executable, "-c", code, folder], check=True)


def test_a_saved_agent_loads_under_other_library_versions(folder):
    run = json.loads((folder / "run.json").read_text())
    run["versions"] = dict.fromkeys(run["versions"], "0.0.1")
    (folder / "run.json").write_text(json.dumps(run))
    assert exploitability("pocket", folder) == exploitability("pocket", "pretrained")


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("weights.safetensors", lambda b: b[:-9], "damaged"),
        ("weights.safetensors", lambda b: b[:-1] + bytes([b[-1] ^ 1]), "checksum"),
        ("weights.safetensors", lambda b: b"", "damaged"),
        ("run.json", lambda b: b[:20], "Cannot read"),
        ("run.json", lambda b: b.replace(b'"version": 1', b'"version": 9', 1), "Upgrade"),
    ],
)
def test_damaged_folders(folder, file, damage, message):
    (folder / file).write_bytes(damage((folder / file).read_bytes()))
    with pytest.raises(InputError, match=message):
        dicefootball.load_agent("pocket", folder)


def test_an_agent_for_other_observations(folder):
    with pytest.raises(InputError, match="trained on pocket, whose observations differ"):
        dicefootball.load_agent("torino", folder)


def test_a_table_cannot_play_under_another_clock():
    table = dicefootball.best_response("pocket", "random", **SHORT)
    with pytest.raises(InputError, match="table for pocket"):
        dicefootball.grade("pocket", table)


def test_agents_from_files_and_modules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_agent.py").write_text("def evens(seen): return [[0, 1]] * len(seen)")
    for word in ("my_agent.py:evens", "my_agent:evens"):
        assert exploitability("torino_loaded", word) == pytest.approx(0.121281812295)
    for word, message in [
        ("my_agent.py:odd", "no attribute 'odd'"),
        ("my_agent.py", ":name"),
        ("no.py:x", "No such"),
    ]:
        with pytest.raises(InputError, match=message):
            dicefootball.load_agent("torino", word)


@pytest.mark.parametrize(
    "head", [torch.nn.Identity(), torch.nn.Softmax(-1), torch.nn.LogSoftmax(-1)]
)
def test_a_torch_module_grades_as_its_numpy_twin(head):
    twin, layers = network("pocket", 0), []
    for weight, bias in twin.layers:
        linear = torch.nn.Linear(*weight.shape[::-1])
        linear.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})
        layers += [linear, torch.nn.Tanh()]
    module = torch.nn.Sequential(*layers[:-1], torch.nn.Dropout(), head)
    assert exploitability("pocket", module) == pytest.approx(
        exploitability("pocket", twin), abs=1e-7
    )
    assert module.training


@pytest.mark.parametrize("algorithm", [PPO, DQN])
@pytest.mark.parametrize(
    ("observation", "policy"), [("vector", "MlpPolicy"), ("dict", "MultiInputPolicy")]
)
def test_a_stable_baselines_model_grades_as_it_predicts(algorithm, observation, policy, tmp_path):
    env = dicefootball.sb3_vec_env("torino_loaded", 1, observation=observation)
    model = algorithm(policy, env, seed=0, **({"buffer_size": 9} if algorithm is DQN else {}))

    def predicted(seen):
        return np.eye(2)[model.predict(seen, deterministic=True)[0]]

    greedy = dicefootball.grade("torino_loaded", model, **SHORT).greedy.exploitability
    assert greedy == pytest.approx(
        exploitability("torino_loaded", predicted, observation=observation), abs=1e-4
    )

    model.save(tmp_path / "model.zip")
    with pytest.raises(InputError, match="--trust"):
        exploitability("torino_loaded", tmp_path / "model.zip")
    assert exploitability("torino_loaded", tmp_path / "model.zip", trust=True) == exploitability(
        "torino_loaded", model
    )
    with pytest.raises(InputError, match="other than pocket's"):
        exploitability("pocket", model)


def test_a_table_over_the_index_encoding():
    solution = dicefootball.solve("pocket_strict", **SHORT)
    space = dicefootball.env("pocket_strict", observation="index", **SHORT).observation_space(
        "player_0"
    )
    table = np.full((space.n, 2), 0.5)
    assert exploitability("pocket_strict", table) == pytest.approx(0.008536675529)
    table[solution.indices] = solution.probabilities
    assert exploitability("pocket_strict", table) < 1e-12
    with pytest.raises(InputError, match=f"shape \\({space.n}, 2\\)"):
        exploitability("pocket_strict", table[1:])


def test_two_files_each_import_their_own_neighbour(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for version in (0, 1):
        (folder := tmp_path / str(version)).mkdir()
        (folder / "model.py").write_text(f"ROW = [{version}, {1 - version}]")
        (folder / "agent.py").write_text("import model\ndef policy(o): return [model.ROW] * len(o)")
    pair = [f"{tmp_path}/{version}/agent.py:policy" for version in (0, 1)]
    same = dicefootball.match("torino_aimed", "evens", "odds", **SHORT)
    assert dicefootball.match("torino_aimed", *pair, **SHORT) == same


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_probabilities_in_half_precision_are_not_taken_for_logits(dtype):
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Linear(37, 2), torch.nn.Softmax(-1))
    module[0].bias.data = torch.tensor([-1.0, 1.0])
    full = exploitability("pocket", module)
    assert exploitability("pocket", module.to(dtype)) == pytest.approx(full, rel=0.05)


def test_a_module_that_writes_to_its_input_harms_nothing():
    class Centres(torch.nn.Module):
        def forward(self, seen):
            return seen.sub_(0.5)[:, :2]

    before = dicefootball.solve("pocket", **SHORT).observations
    dicefootball.load_agent("pocket", Centres(), **SHORT)
    assert np.array_equal(dicefootball.solve("pocket", **SHORT).observations, before)


def test_a_model_is_shown_normalised_observations_if_it_learned_on_them():
    env = VecNormalize(dicefootball.sb3_vec_env("pocket", 8))
    model = PPO("MlpPolicy", env, n_steps=8, n_epochs=1, seed=0).learn(64)
    seen = dicefootball.solve("pocket", **SHORT).observations
    played = dicefootball.load_agent("pocket", model)(seen).argmax(axis=1)
    assert np.array_equal(played, model.predict(env.normalize_obs(seen), deterministic=True)[0])
