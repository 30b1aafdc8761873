"""Enters a learner of your own in the wild dice benchmark: here, REINFORCE on each step's goals."""

import torch
from torch import nn
from torch.distributions import Categorical

import dicefootball

GAME, LEVELS, SEED = "torino_wild", 256, 0
ENVS, STEPS = 2048, 2_000_000  # docs/benchmark.md has the full budget

torch.manual_seed(SEED)
torch.set_num_threads(1)
env = dicefootball.batch_env(GAME, ENVS, num_levels=LEVELS, reward="goals")
actor = nn.Sequential(nn.Linear(len(dicefootball.columns(GAME)), 64), nn.ReLU(), nn.Linear(64, 2))
optimizer = torch.optim.Adam(actor.parameters(), 0.003)

step = env.reset(seed=SEED)
for _ in range(STEPS // ENVS):
    asked = torch.from_numpy(step.asked)
    policy = Categorical(logits=actor(torch.from_numpy(step.observations)))
    actions = policy.sample()
    step = env.step(actions.numpy())
    gain = policy.log_prob(actions) * torch.from_numpy(step.rewards) + 0.03 * policy.entropy()
    optimizer.zero_grad()
    (-gain[asked].mean()).backward()
    optimizer.step()

own = dicefootball.grade(GAME, actor, num_levels=min(LEVELS, 32))
test = dicefootball.grade(GAME, actor)
print(f"skill {own.skill:.3f} on its own levels, and {test.skill:.3f} on {test.levels}")
assert test.skill > 0.3
