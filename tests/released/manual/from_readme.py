import numpy as np


def learn(task):
    env = task.batch_env(min(task.max_envs, 512), reward="goals")  # or reward="win"
    step = env.reset()
    weights = np.zeros(step.observations.shape[-1])
    while task.matches_left:
        seen = step.observations  # [env, player, column]
        asked = step.asked  # [env, player], True for those who must now choose 0 or 1
        actions = np.random.randint(2, size=asked.shape)
        step = env.step(actions)  # where step.terminated, a new match has already begun
        evidence = np.where(actions == 1, step.rewards, -step.rewards)
        weights += evidence[asked] @ seen[asked]

    def policy(observations):  # from [n, column] to the probabilities of both actions, [n, 2]
        return np.eye(2)[(observations @ weights > 0).astype(int)]

    return policy


import gymnasium

import dicefootball

envs = gymnasium.make_vec("dicefootball/PocketWild-v0", num_envs=4096, num_levels=256)
observations, _ = envs.reset(seed=0)
observations, rewards, terminated, truncated, _ = envs.step(np.ones(4096, int))


def always_tackle(observations):  # or a torch module, or a Stable-Baselines3 model
    return np.tile([0.0, 1.0], (len(observations), 1))


print(dicefootball.grade("pocket_wild", always_tackle))
