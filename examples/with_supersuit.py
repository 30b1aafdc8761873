"""Self-play with Stable-Baselines3: SuperSuit makes each seat of each match one env."""

import supersuit
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed

import dicefootball

GAME = "torino_loaded"

torch.set_num_threads(1)
seats = supersuit.pettingzoo_env_to_vec_env_v1(dicefootball.parallel_env(GAME, reward="goals"))
env = supersuit.concat_vec_envs_v1(seats, 32, base_class="stable_baselines3")

# PPO(seed=0) would call `seed`, which SuperSuit's envs lack.
set_random_seed(0)
env.venv.reset(seed=0)
settings = {"n_steps": 128, "batch_size": 2048, "n_epochs": 2, "learning_rate": 0.005}
model = PPO("MlpPolicy", env, gamma=1, gae_lambda=0.3, **settings).learn(400_000)

grade = dicefootball.grade(GAME, model)
print(f"skill {grade.skill:.3f}, greedy {grade.greedy.skill:.3f}")
assert grade.skill > 0.5
