"""Prioritised level replay (Jiang et al., 2021), beside even sampling, in level_replay.png.

A level's score is the learner's own mean absolute TD error there. It is meant to say where there is
most left to learn, so the figure plots it against each level's true exploitability.
"""

import numpy as np
import torch
from matplotlib.figure import Figure
from scipy.stats import rankdata, spearmanr
from torch import nn
from torch.distributions import Categorical

import dicefootball

GAME, LEVELS, SEEDS = "torino_wild", 64, range(3)
ENVS, STEPS, GAMMA = 1024, 1500, 0.5
EVEN_SHARE = 0.2  # of the kick-offs, so that no level's score goes stale


def priorities(scores: np.ndarray) -> np.ndarray:
    by_rank = 1 / rankdata(-scores)
    return (1 - EVEN_SHARE) * by_rank / by_rank.sum() + EVEN_SHARE / LEVELS


def network(outputs: int) -> nn.Module:
    width = len(dicefootball.columns(GAME))
    return nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, outputs))


def learn(seed: int, prioritised: bool) -> tuple[nn.Module, np.ndarray]:
    """An actor-critic in self-play. Returns the actor, and each level's score."""
    torch.manual_seed(seed)
    actor, critic = network(2), nn.Sequential(network(1), nn.Flatten())
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], 0.003)
    env = dicefootball.batch_env(GAME, ENVS, num_levels=LEVELS, reward="goals")
    errors, visits = np.zeros(LEVELS), np.full(LEVELS, 1e-9)

    step = env.reset(seed=seed)
    for number in range(1, STEPS + 1):
        levels = env.levels  # a step may end these matches, so they are read before it
        seen, asked = torch.from_numpy(step.observations), torch.from_numpy(step.asked)
        policy = Categorical(logits=actor(seen))
        actions = policy.sample()
        step = env.step(actions.numpy())

        with torch.no_grad():
            later = critic(torch.from_numpy(step.observations)).numpy() * ~step.terminated[:, None]
        error = torch.from_numpy(step.rewards + GAMMA * later) - critic(seen)
        gain = policy.log_prob(actions) * error.detach() + 0.03 * policy.entropy()
        optimizer.zero_grad()
        (error.square().mean() - gain[asked].mean()).backward()
        optimizer.step()

        errors = 0.99 * errors + np.bincount(levels, error.detach().abs().mean(1), LEVELS)
        visits = 0.99 * visits + np.bincount(levels, minlength=LEVELS)
        if prioritised and number % 50 == 0:
            env.set_levels(range(LEVELS), priorities(errors / visits))
    return actor, errors / visits


torch.set_num_threads(1)
figure = Figure(figsize=(9, 3.8), layout="constrained")
panels = figure.subplots(1, 2, sharex=True, sharey=True)
for axes, sampling in zip(panels, ("even", "prioritised"), strict=True):
    for seed in SEEDS:
        actor, scores = learn(seed, sampling == "prioritised")
        own = dicefootball.grade(GAME, actor, num_levels=LEVELS)
        truth = [level.exploitability for level in own.by_level]
        correlation, test = spearmanr(scores, truth).statistic, dicefootball.skill(GAME, actor)
        axes.scatter(scores, truth, 12, label=f"seed {seed}: rank correlation {correlation:.2f}")
        print(
            f"{sampling}, seed {seed}: skill {own.skill:.3f} on its own levels and {test:.3f} on "
            f"the test levels, rank correlation {correlation:.2f}"
        )
        assert test > 0.1
    axes.set(title=f"{sampling} sampling", xlabel="a level's score: mean |TD error|")
    axes.legend(fontsize=8)
panels[0].set_ylabel("its true exploitability")
figure.savefig("level_replay.png", dpi=120)
