"""A model-based entry, in the open division: play at random, fit a model, and plan in it.

dicefootball benchmark benchmarks/model_based/entry.py:learn --quick --out runs/model-based
"""

from typing import Any

import torch
from experience import counted, play
from model import Settings, fit
from planning import Planner
from views import Reader

SETTINGS = {
    "torino_loaded": Settings(longest=4, nodes_per_die=2, iterations=100, prior=0.1),
    "torino_aimed": Settings(longest=4, nodes_per_die=2, iterations=100, prior=0.1),
    "pocket_strict": Settings(longest=12, nodes_per_die=16, iterations=300, prior=2),
    "torino_wild": Settings(longest=4, nodes_per_die=2, iterations=400, prior=0.1),
    "pocket_wild": Settings(longest=6, nodes_per_die=4, iterations=500, prior=0.1),
}
SMALLER = {  # by task and budget, where a larger model would fit the noise
    ("pocket_strict", 100): Settings(longest=12, nodes_per_die=6, iterations=15, prior=0.1),
    ("torino_wild", 100): Settings(longest=4, nodes_per_die=1, iterations=60, prior=0.1),
    ("torino_wild", 1_000): Settings(longest=4, nodes_per_die=1, iterations=400, prior=0.1),
    ("pocket_wild", 100): Settings(longest=8, nodes_per_die=1, iterations=200, prior=1),
}


def learn(task: Any) -> Planner:
    reader = Reader(task.game)
    settings = SMALLER.get((task.game, task.budget), SETTINGS[task.game])
    passages, dice = play(task, reader)
    seen = counted(passages, dice, reader.most_cards, settings.longest)
    torch.set_flush_denormal(True)  # chances that shrink towards 0 would slow the fit
    try:
        model = fit(seen, settings)
    finally:
        torch.set_flush_denormal(False)
    return Planner(reader, seen, model)
