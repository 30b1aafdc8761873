"""sb3-contrib's MaskablePPO. It finds `action_masks()` on the env, so it needs no wrapper."""

import torch
from sb3_contrib import MaskablePPO

import dicefootball

GAME = "torino_loaded"

torch.set_num_threads(1)
env = dicefootball.sb3_vec_env(GAME, num_envs=512, reward="goals")
settings = {"n_steps": 32, "batch_size": 2048, "n_epochs": 2, "learning_rate": 0.005}
model = MaskablePPO("MlpPolicy", env, gamma=1, gae_lambda=0.3, seed=0, **settings).learn(300_000)

grade = dicefootball.grade(GAME, model)
print(f"skill {grade.skill:.3f}, greedy {grade.greedy.skill:.3f}")
assert grade.skill > 0.5
