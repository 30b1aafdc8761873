"""Plots a TD critic's error against the true values as it learns, in critic_error.png."""

import gymnasium
import numpy as np
import torch
from matplotlib.figure import Figure
from torch import nn

import dicefootball

GAME, ENVS, STEPS, GAMMA = "pocket_strict", 2048, 1500, 0.95
TERMS = {"reward": "win", "half_length": 30}

torch.manual_seed(0)
torch.set_num_threads(1)
rng = np.random.default_rng(0)
policy = dicefootball.load_agent(GAME, "heuristic")
truth = dicefootball.evaluate(GAME, policy, against="random", gamma=GAMMA, **TERMS)

env = gymnasium.make_vec(dicefootball.games()[GAME]["id"], ENVS, opponent="random", **TERMS)
width = env.single_observation_space.shape[0]
critic = nn.Sequential(
    nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1), nn.Flatten(0)
)
optimizer = torch.optim.Adam(critic.parameters(), 0.003)

errors, (seen, _), restarting = {}, env.reset(seed=0), np.zeros(ENVS, bool)
for step in range(STEPS):
    if step % 50 == 0:  # the truth only measures: the critic learns from play alone
        with torch.no_grad():
            gaps = critic(torch.from_numpy(truth.observations)).numpy() - truth.values
        errors[step * ENVS / 1e6] = np.sqrt(np.average(gaps**2, weights=truth.visits))

    after, reward, ended, _, _ = env.step(rng.random(ENVS) < policy(seen)[:, 1])
    with torch.no_grad():
        target = torch.from_numpy(reward + GAMMA * ~ended * critic(torch.from_numpy(after)).numpy())
    loss = (critic(torch.from_numpy(seen)) - target)[~restarting].square().mean()
    optimizer.param_groups[0]["lr"] = 0.003 * (1 - step / STEPS)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    seen, restarting = after, ended

figure = Figure(figsize=(6, 3.5), layout="constrained")
axes = figure.subplots()
axes.semilogy(errors.keys(), errors.values(), "o-")
axes.set(xlabel="million steps", ylabel="RMS error, by visits", title=f"A TD(0) critic on {GAME}")
figure.savefig("critic_error.png", dpi=120)

first, *_, last = errors.values()
print(f"error {first:.3f} at first, and then {last:.3f}")
assert last < first / 5
