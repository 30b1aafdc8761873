"""Monte Carlo search with clones of an env. Its exact regret falls as its budget grows."""

import gymnasium
import numpy as np

import dicefootball

GAME, ID, HALF_LENGTH = "torino_loaded", "dicefootball/TorinoLoaded-v0", 3


class Search:
    """Plays each action out so many times, at random, and takes the one that scored more."""

    def __init__(self, rollouts):
        self.rollouts, self.rng = rollouts, np.random.default_rng(0)
        self.env = gymnasium.make(ID, half_length=HALF_LENGTH, opponent="random").unwrapped

    def reset(self):
        """It keeps nothing between matches."""

    def act(self, observation):
        self.env.reset(options={"observation": observation})
        seeds = self.rng.integers(2**32, size=self.rollouts)  # both actions meet the same dice
        first, second = (sum(self.rollout(action, seed) for seed in seeds) for action in (0, 1))
        return self.rng.integers(2) if first == second else int(second > first)

    def rollout(self, action, seed):
        env = self.env.clone(seed)
        _, reward, ended, _, _ = env.step(action)
        while not ended:
            _, reward, ended, _, _ = env.step(self.rng.integers(2))
        return reward


regrets = []
for rollouts in (1, 4, 16, 64):
    grade = dicefootball.grade(
        GAME, Search(rollouts), against="random", sample=300, half_length=HALF_LENGTH
    )
    regrets.append(grade.against.ceiling - grade.against.value)
    print(f"{rollouts:2} rollouts: regret {regrets[-1]:.4f} ± {grade.against.stderr:.4f}")
assert regrets == sorted(regrets, reverse=True)
