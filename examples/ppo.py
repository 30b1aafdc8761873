"""Self-play PPO in plain torch, on batch_env, graded exactly at the end."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

import dicefootball
from dicefootball import BatchFootball, BatchStep

GAME, ENVS, STEPS, ROUNDS = "torino_loaded", 512, 32, 100
LAMBDA, CLIP, BATCH, RATE = 0.3, 0.2, 4096, 0.01


@torch.no_grad()
def collect(
    env: BatchFootball, step: BatchStep, actor: nn.Module, critic: Callable[[Tensor], Tensor]
) -> tuple[BatchStep, list[Tensor]]:
    """Plays on from `step`. One network plays both seats, so a tensor is [STEPS, ENVS, 2, ...]."""
    rollout = []
    for _ in range(STEPS):
        seen, asked = torch.from_numpy(step.observations), torch.from_numpy(step.asked)
        policy = Categorical(logits=actor(seen))
        action = policy.sample()
        step = env.step(action.numpy())
        reward, going_on = torch.from_numpy(step.rewards), torch.from_numpy(~step.terminated)
        rollout.append((seen, asked, action, policy.log_prob(action), reward, going_on[:, None]))
    seen, asked, action, log_prob, reward, going_on = map(torch.stack, zip(*rollout, strict=True))

    # A seat is paid whether or not it was asked, so advantages run through every step.
    value = critic(torch.cat([seen, torch.from_numpy(step.observations)[None]]))
    advantage = reward + going_on * value[1:] - value[:-1]
    for t in reversed(range(STEPS - 1)):
        advantage[t] += LAMBDA * going_on[t] * advantage[t + 1]
    return step, [seen, asked, action, log_prob, advantage, advantage + value[:-1]]


def train() -> nn.Module:
    env = dicefootball.batch_env(GAME, ENVS, reward="goals")
    width = len(dicefootball.columns(GAME))
    actor = nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 2))
    critic = nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 1), nn.Flatten(-2))
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], RATE)

    step = env.reset(seed=0)
    for round_ in range(ROUNDS):
        optimizer.param_groups[0]["lr"] = RATE * (1 - round_ / ROUNDS)
        step, rollout = collect(env, step, actor, critic)
        samples = [x.flatten(0, 2) for x in rollout]
        for rows in torch.randperm(STEPS * ENVS * 2).split(BATCH):
            seen, asked, action, log_prob, advantage, target = (x[rows] for x in samples)
            ratio = (Categorical(logits=actor(seen)).log_prob(action) - log_prob).exp()
            gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            loss = (critic(seen) - target).square().mean() - gain[asked].mean()  # real decisions
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    return actor


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_num_threads(1)
    grade = dicefootball.grade(GAME, train())
    print(f"skill {grade.skill:.3f}, greedy {grade.greedy.skill:.3f}")
    assert grade.skill > 0.9
