"""PPO laid out as in CleanRL: envs made by id in a SyncVectorEnv, and an agent with no forward."""

import gymnasium as gym
import torch
from torch import nn
from torch.distributions import Categorical

import dicefootball

ENV_ID, ENVS, STEPS, ROUNDS = "dicefootball/TorinoLoaded-v0", 32, 128, 50
LAMBDA, CLIP, BATCH, RATE = 0.3, 0.2, 1024, 0.01


class Agent(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.actor = nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 2))
        self.critic = nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 1))


def make_env() -> gym.Env:
    return gym.wrappers.RecordEpisodeStatistics(gym.make(ENV_ID, reward="goals"))


torch.manual_seed(0)
torch.set_num_threads(1)
# This loop, like CleanRL's, takes the observation after a match's end to be the next one's first.
envs = gym.vector.SyncVectorEnv(
    [make_env] * ENVS, autoreset_mode=gym.vector.AutoresetMode.SAME_STEP
)
agent = Agent(envs.single_observation_space.shape[0])
optimizer = torch.optim.Adam(agent.parameters(), RATE)

now = torch.from_numpy(envs.reset(seed=0)[0])
for _ in range(ROUNDS):
    with torch.no_grad():
        rollout = []
        for _ in range(STEPS):
            policy = Categorical(logits=agent.actor(now))
            action = policy.sample()
            after, reward, ended, _, _ = envs.step(action.numpy())
            outcome = torch.tensor(reward).float(), torch.tensor(~ended)
            rollout.append((now, action, policy.log_prob(action), *outcome))
            now = torch.from_numpy(after)
        seen, action, log_prob, reward, going_on = map(torch.stack, zip(*rollout, strict=True))

        value = agent.critic(torch.cat([seen, now[None]]))[..., 0]
        advantage = reward + going_on * value[1:] - value[:-1]
        for t in reversed(range(STEPS - 1)):
            advantage[t] += LAMBDA * going_on[t] * advantage[t + 1]

    samples = [x.flatten(0, 1) for x in (seen, action, log_prob, advantage, advantage + value[:-1])]
    for rows in torch.randperm(STEPS * ENVS).split(BATCH):
        seen, action, log_prob, advantage, target = (x[rows] for x in samples)
        ratio = (Categorical(logits=agent.actor(seen)).log_prob(action) - log_prob).exp()
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
        optimizer.zero_grad()
        ((agent.critic(seen)[:, 0] - target).square() - gain).mean().backward()
        optimizer.step()

grade = dicefootball.grade("torino_loaded", agent.actor)  # the part that gives logits
print(f"skill {grade.skill:.3f}, greedy {grade.greedy.skill:.3f}")
assert grade.skill > 0.5
