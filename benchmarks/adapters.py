"""One AEC env beside PettingZoo's tictactoe, and sb3_vec_env beside DummyVecEnv."""

from functools import partial

import gymnasium
import pettingzoo
from measure import GAMES, Work, aec_work, random_actions, rates, table
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

import dicefootball

ENVS = 512


def sb3_work(env: VecEnv) -> Work:
    actions = random_actions(ENVS)
    env.reset()
    return lambda: len(env.step(next(actions))[1])


def row(game: str) -> list[str]:
    single = partial(gymnasium.make, GAMES[game]["id"])
    rate = rates(
        {
            "aec": aec_work(dicefootball.env(game)),
            "tictactoe": aec_work(pettingzoo.make("aec", "classic/tictactoe-v3")),
            "sb3": sb3_work(dicefootball.sb3_vec_env(game, ENVS)),
            "dummy": sb3_work(DummyVecEnv([single] * ENVS)),
        },
        rounds=5,
    )
    aec = f"{rate['aec'] / 1e3:.0f}", f"{rate['aec'] / rate['tictactoe']:.1f}"
    return [game, *aec, f"{rate['sb3'] / 1e6:.1f}", f"{rate['sb3'] / rate['dummy']:.0f}"]


table(["Game", "AEC, k steps/s", "× tictactoe", "SB3, M steps/s", "× DummyVecEnv"], map(row, GAMES))
