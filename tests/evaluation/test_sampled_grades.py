"""Agents with memory, graded from the exact cost of each decision that they make."""

import numpy as np
import pytest
from sb3_contrib import RecurrentPPO

import dicefootball
from support import network

OPTIONS = {"half_length": 8, "tiebreak": True}


class Wrapped:
    def __init__(self, policy):
        self.policy, self.rng = policy, np.random.default_rng(0)

    def reset(self): ...

    def act(self, seen):
        return int(self.rng.random() < self.policy(seen[None])[0, 1])


@pytest.mark.parametrize(
    ("game", "against"),
    [("torino_aimed", "evens"), ("torino_aimed", "mix:odds,heuristic@2"), ("pocket_strict", None)],
)
def test_sampled_regret_agrees_with_exact_regret(game, against):
    policy = network(game, 0)
    exact = dicefootball.grade(game, policy, against=against or "optimal", **OPTIONS)
    for agent, matches in ((Wrapped(policy), 3000), (policy, 30_000)):
        grade = dicefootball.grade(game, agent, against=against, sample=matches, **OPTIONS)
        assert (grade.exploitability, grade.skill, grade.matches) == (None, None, matches)
        for kind, regret in exact.regret.items():
            assert abs(grade.regret[kind] - regret) <= 4 * grade.regret_stderr[kind]
        assert abs(grade.against.value - exact.against.value) < 4 * grade.against.stderr < 0.1
        assert grade.against.ceiling == exact.against.ceiling


def test_standard_errors_are_the_spread_between_seeds():
    grades = [
        dicefootball.grade("torino_loaded", "odds", sample=50, seed=seed, half_length=5)
        for seed in range(300)
    ]
    spread = np.std([grade.regret["keeper"] for grade in grades])
    assert np.mean([grade.regret_stderr["keeper"] for grade in grades]) == pytest.approx(
        spread, rel=0.12
    )


def test_recurrent_ppo_loads_as_it_is_and_remembers(tmp_path):
    env = dicefootball.sb3_vec_env("torino_loaded", 1)
    model = RecurrentPPO("MlpLstmPolicy", env, seed=0, policy_kwargs={"lstm_hidden_size": 8})
    model.policy.action_net.weight.data *= (
        1e6  # so that it all but always takes its likelier action
    )
    model.save(tmp_path / "model.zip")
    agent = dicefootball.load_agent("torino_loaded", tmp_path / "model.zip", trust=True)
    seen = np.random.default_rng(0).permutation(
        dicefootball.solve("torino_loaded", half_length=2).observations
    )
    for _ in range(2):
        agent.reset()
        memory, theirs = None, []
        for row in seen[:60]:
            action, memory = model.predict(row, memory, deterministic=True)
            theirs.append(int(action))
        assert [agent.act(row) for row in seen[:60]] == theirs
    assert theirs != model.predict(seen[:60], deterministic=True)[0].tolist()

    model.policy.action_net.weight.data /= 1e6
    grades = [
        dicefootball.grade("torino_loaded", model, sample=20, half_length=5) for _ in range(2)
    ]
    assert grades[0] == grades[1]
    assert "recurrent" in grades[0].reading
