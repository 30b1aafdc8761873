"""Stores one file of each format that the installed release writes, as a user would have it.

Run `python store.py COMMIT` here, with that commit installed. Keep only the files whose format has
a new version, add tests for them to test_stored.py, and never edit them again.
"""

import contextlib
import shutil
import sys
from pathlib import Path

import dicefootball

MINE = """\
from typing import NamedTuple

import numpy as np

from dicefootball.rules import Decision, Field, GameSpec, Outcome, Roll, Rulebook


class State(NamedTuple):
    attacker: int
    shot: str = "none"


def turn(state):
    if state.shot == "none":
        shots = state._replace(shot="near"), state._replace(shot="far")
        return Decision.by_attacker("shoot", *shots)
    restart = State(1 - state.attacker)
    outcomes = [Outcome(restart, goal=True), Outcome(restart)]
    return Roll(outcomes, die="near") if state.shot == "near" else Roll(outcomes, [1, 4])


RULES = Rulebook(
    starts=[State(0)],
    kick_off=lambda state, seat: State(seat),
    turn=turn,
    decisions={"shoot": ("near", "far")},
    fields=[Field("shot", ["near", "far"], lambda state: state.shot)],
)
GAME = GameSpec("shots", RULES, dice={"near": [1, 2]}, baselines={"far": 1})


def policy(observations):
    return np.tile([0.75, 0.25], (len(observations), 1))


def learn(task):
    env = task.batch_env()
    env.reset()
    while task.matches_left:
        env.step(np.ones((env.num_envs, 2), int))
    return policy
"""
SWEEP = """\
games = ["torino_wild"]
options = { half_length = 2, num_levels = 2 }
settings.few = { steps = 512, num_envs = 32, checkpoints = 2, layers = [4] }
"""
UNREAD = "*.png *.svg *.html *.tex *.md .lock figures tensorboard __pycache__"  # by a later release


def store():
    Path("mine.py").write_text(MINE)
    Path("sweep.toml").write_text(SWEEP)
    game, short = "mine.py:GAME", {"half_length": 3}
    table = {"algorithm": "q-learning", "steps": 1024, "num_envs": 32, "checkpoints": 2}
    dicefootball.train(game, "run", config=table, opponent="mine.py:policy", **short)
    dicefootball.tournament(game, ["run", "mine.py:policy"], "cup", **short)
    dicefootball.watch(game, "far", "random", out="match.jsonl", seed=1, **short)
    dicefootball.grade("torino_aimed", "heuristic", out="report", half_length=2)
    dicefootball.sweep("sweep.toml", "sweep", workers=1)
    runs = {"tasks": ["torino_aimed"], "budgets": [100], "seeds": [100, 101], "workers": 1}
    dicefootball.benchmark("mine.py:learn", "card", division="general", priors="None.", **runs)


if __name__ == "__main__":
    folder = Path(__file__).with_name(sys.argv[1])
    folder.mkdir()  # refuses a release that is already stored
    with contextlib.chdir(folder):
        store()
    for pattern in UNREAD.split():
        for path in list(folder.rglob(pattern)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
