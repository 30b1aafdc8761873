"""A skill and a grade over the 32 test levels, beside one bare pass of the same torch module."""

import statistics
import time
from collections.abc import Callable

import torch
from measure import table
from torch import nn

import dicefootball

LEVELS, BATCH, ROUNDS = 32, 4096, 5


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def row(game: str, activation: type[nn.Module]) -> list[str]:
    rows = torch.from_numpy(dicefootball.solve(game, level=0).observations)
    hidden = nn.Linear(rows.shape[1], 64), activation(), nn.Linear(64, 64), activation()
    module = nn.Sequential(*hidden, nn.Linear(64, 2))

    @torch.inference_mode()
    def bare_pass() -> None:
        for _ in range(LEVELS):
            for batch in rows.split(BATCH):
                module(batch)

    works = (
        bare_pass,
        lambda: dicefootball.skill(game, module),
        lambda: dicefootball.grade(game, module),
    )
    _, *turns = ([seconds(work) for work in works] for _ in range(ROUNDS + 1))
    bare, *ours = map(statistics.median, zip(*turns, strict=True))
    costs = (f"{time:.1f} s, {time / bare:.2f}" for time in ours)
    return [game, activation.__name__, f"{bare:.1f} s", *costs]


torch.manual_seed(0)
torch.set_num_threads(1)
table(
    ["Game", "Activation", "A bare pass", "skill, in passes", "grade, in passes"],
    (row(game, bend) for game in ("torino_wild", "pocket_wild") for bend in (nn.Tanh, nn.ReLU)),
)
