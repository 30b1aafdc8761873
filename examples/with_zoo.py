"""RL Baselines3 Zoo's own training script, under VecNormalize. The .zip that it saves is graded."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import dicefootball

TRAIN = """-m rl_zoo3.train --algo ppo --env dicefootball/TorinoLoaded-v0
    --gym-packages dicefootball --env-kwargs reward:'goals'
    --n-timesteps 200000 --seed 0 --num-threads 1 --eval-freq -1 --verbose 0
    --hyperparams normalize:True n_envs:32 n_steps:128 batch_size:1024 n_epochs:2
    learning_rate:0.003 gamma:0.5 gae_lambda:0.3"""

with TemporaryDirectory() as folder:
    subprocess.run([sys.executable, *TRAIN.split()], cwd=folder, check=True)
    (model,) = Path(folder).glob("logs/ppo/*/*.zip")
    agent = dicefootball.load_agent("torino_loaded", model, trust=True)  # finds vecnormalize.pkl

grade = dicefootball.grade("torino_loaded", agent)
print(f"skill {grade.skill:.3f}, greedy {grade.greedy.skill:.3f}, read as {grade.reading}")
assert grade.skill > 0.5
