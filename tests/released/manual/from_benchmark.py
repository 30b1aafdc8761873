from stable_baselines3 import PPO

import dicefootball


def learn(task):
    env = task.sb3_vec_env(min(task.max_envs, 64), reward="goals")
    model = PPO("MlpPolicy", env, n_steps=16, batch_size=env.num_envs * 16, learning_rate=0.003)
    return model.learn(10**9, callback=lambda *_: task.matches_left > 0)


if __name__ == "__main__":
    card = dicefootball.benchmark(learn, tasks=["torino_loaded"], budgets=[1_000], seeds=[100])
    print(card.score)
