from stable_baselines3 import PPO

import dicefootball

env = dicefootball.sb3_vec_env("torino_loaded", num_envs=512, reward="goals")
model = PPO("MlpPolicy", env, n_steps=64, batch_size=4096, n_epochs=2, gamma=1, gae_lambda=0.3)
grades = dicefootball.GradeCallback("torino_loaded", every=50_000)
model.learn(100_000, callback=grades)
print(grades.history[-1]["skill"], dicefootball.grade("torino_loaded", model).regret)
