"""Stable-Baselines3's PPO as it comes, on our single env, until it is stopped.

It leaves what time_to_skill.py reads of a run folder.
"""

import sys
from pathlib import Path

import gymnasium
from stable_baselines3 import PPO

import dicefootball
from dicefootball.agents.loading import load_policy
from dicefootball.support.storage import write_rows
from dicefootball.training.measures import levels_to_grade, measures

CHECKPOINT = 16_384  # steps

name, out = sys.argv[1], Path(sys.argv[2])
env = gymnasium.make(dicefootball.games()[name]["id"])
model, family, rows = PPO("MlpPolicy", env, seed=0), env.unwrapped.family, []
(out / "snapshots").mkdir(parents=True)
while True:
    model.learn(CHECKPOINT, reset_num_timesteps=False)
    model.save(out / "snapshots" / f"{model.num_timesteps}.zip")
    grade = measures(family, load_policy(family, model), None, levels_to_grade(is_last=False))
    rows.append({"steps": model.num_timesteps, **grade})
    write_rows(out / "progress.csv", rows)
