"""An entry to the benchmark, in the general division. Copy it, and make it your own.

    dicefootball benchmark own_learner.py:learn --division general --quick --out runs/mine

It plays at random, and then fits minimax-Q to all that it saw. It knows nothing of the game, or of
what any column means.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss
from torch.optim.swa_utils import AveragedModel

import dicefootball


class Settings(NamedTuple):
    updates: int
    batch_size: int
    gamma: float
    weight_decay: float
    sparsity: float  # the cost of heeding a column, since most of them are only noise


SETTINGS = {  # by budget: with less play, it looks less far ahead and trusts less of what it sees
    100: Settings(updates=300, batch_size=512, gamma=0.7, weight_decay=0.3, sparsity=0.002),
    1_000: Settings(updates=600, batch_size=1024, gamma=0.8, weight_decay=0.3, sparsity=0.0004),
    10_000: Settings(updates=2000, batch_size=1024, gamma=0.9, weight_decay=0.1, sparsity=0.0003),
    100_000: Settings(updates=4000, batch_size=2048, gamma=0.9, weight_decay=0.03, sparsity=0.0001),
}


class Replay(NamedTuple):
    """By [step, env]. Each step is told from the side of one seat that was asked."""

    seen: Tensor
    seat: Tensor  # 1 for the first, and -1 for the second
    mine: Tensor  # its action, as -1 or 1
    theirs: Tensor  # the other seat's, or 0 if that was not asked
    reward: Tensor
    goes_on: Tensor  # 0 if the match ended


class Critic(nn.Module):
    """Q = value + a × mine + b × theirs + c × mine × theirs, which fits any 2×2 game."""

    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.centre, self.scale = sample.mean(0), (2 * sample.std(0)).clamp(min=1)
        self.first = nn.Linear(sample.shape[1], 64)
        self.rest = nn.Sequential(nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 5))

    def forward(self, seen: Tensor) -> tuple[Tensor, ...]:
        """Gives value, a, b, c, and the logit that the other seat is asked too."""
        return (self.rest(self.first((seen - self.centre) / self.scale)) / 10).unbind(1)


def learn(task: Any) -> Any:
    critic = fit(play(task), SETTINGS[task.budget])

    @torch.no_grad()
    def policy(observations: np.ndarray) -> np.ndarray:
        _, a, b, c, logit = critic(torch.tensor(observations))
        both_asked = logit > 0
        _, lean = maximin(a, b * both_asked, c * both_asked)
        return torch.stack([1 - lean, 1 + lean], dim=1).numpy() / 2

    return policy


def play(task: Any) -> Replay:
    env = task.batch_env(min(task.max_envs, 2048), reward="goals")
    rows, rng = np.arange(env.num_envs), np.random.default_rng(task.seed)
    step, steps = env.reset(), []
    while task.matches_left:
        me = step.asked.argmax(axis=1)
        seen = step.observations[rows, me]
        actions = rng.integers(2, size=step.asked.shape)
        signs = (2 * actions - 1) * step.asked
        step = env.step(actions)
        mine, theirs, reward = signs[rows, me], signs[rows, 1 - me], step.rewards[rows, me]
        told = seen, 1 - 2 * me, mine, theirs, reward, ~step.terminated
        steps.append([torch.tensor(field, dtype=torch.half) for field in told])  # to save memory
    return Replay(*map(torch.stack, zip(*steps, strict=True)))


def fit(replay: Replay, settings: Settings) -> nn.Module:
    """Gives the mean of the critic's later weights, which is far steadier than the last."""
    critic = Critic(sample(replay, 20_000)[0].seen)
    weights = [part for part in critic.parameters() if part.ndim == 2]
    biases = [part for part in critic.parameters() if part.ndim == 1]
    groups = [{"params": weights, "weight_decay": settings.weight_decay}, {"params": biases}]
    optimizer = torch.optim.AdamW(groups, lr=0.004, weight_decay=0, fused=True)
    average = AveragedModel(critic)

    for update in range(settings.updates):
        now, then = sample(replay, settings.batch_size)
        with torch.no_grad():
            value, a, b, c, _ = critic(then.seen)
            both_asked = then.theirs.abs()
            best, _ = maximin(a, b * both_asked, c * both_asked)
            # The game is zero-sum, so the other seat's value is the negative of mine.
            onward = now.seat * then.seat * (value + best)
            target = now.reward + settings.gamma * now.goes_on * onward

        value, a, b, c, logit = critic(now.seen)
        q = value + a * now.mine + b * now.theirs + c * now.mine * now.theirs
        loss = mse_loss(q, target)
        loss += 0.1 * binary_cross_entropy_with_logits(10 * logit, now.theirs.abs())
        loss += settings.sparsity * critic.first.weight.norm(dim=0).sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if update >= settings.updates // 3:
            average.update_parameters(critic)
    return average


def sample(replay: Replay, size: int) -> tuple[Replay, Replay]:
    """Some steps, and the ones that came next."""
    steps, envs = replay.reward.shape
    step, env = torch.randint(steps - 1, (size,)), torch.randint(envs, (size,))
    now = Replay(*(field[step, env].float() for field in replay))
    return now, Replay(*(field[step + 1, env].float() for field in replay))


def maximin(a: Tensor, b: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
    """The most of a·x + b·y + c·x·y that x can assure, and that x. Both are from -1 to 1.

    The worst y leaves a·x - |b + c·x|, which is greatest at an end or at its one bend.
    """
    bend = (-b / c).nan_to_num().clamp(-1, 1)
    candidates = torch.stack([-torch.ones_like(a), torch.ones_like(a), bend], dim=1)
    assured = a[:, None] * candidates - (b[:, None] + c[:, None] * candidates).abs()
    best, which = assured.max(dim=1, keepdim=True)
    return best[:, 0], candidates.gather(1, which)[:, 0]


if __name__ == "__main__":
    card = dicefootball.benchmark(learn, budgets=1_000, seeds=100, division="general")
    for run in card.runs:
        print(f"{run.task}: a skill of {run.skill:.2f} from {run.matches:,} matches")
    assert card.score > 0.4
