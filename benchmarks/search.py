"""What a clone and a start from an observation cost, in steps of the same env."""

from itertools import count

import gymnasium
from measure import GAMES, Work, aec_work, rates, table

import dicefootball


def solo_work(env: gymnasium.Env) -> Work:
    def work() -> int:
        env.reset()
        steps = 1
        while not env.step(steps & 1)[2]:
            steps += 1
        return steps

    env.reset(seed=0)
    return work


def row(game: str) -> list[str]:
    solo, still = (gymnasium.make(GAMES[game]["id"]).unwrapped for _ in range(2))
    aec, start = dicefootball.env(game), {"observation": still.reset(seed=0)[0]}
    aec.reset(seed=0)
    seeds = count()
    rate = rates(
        {
            "step": solo_work(solo),
            "clone": lambda: still.clone(next(seeds)) and 1,
            "start": lambda: still.reset(options=start) and 1,
            "aec step": aec_work(dicefootball.env(game)),
            "aec clone": lambda: aec.clone(next(seeds)) and 1,
        },
        seconds=0.1,
    )
    costs = ("step", "clone"), ("aec step", "aec clone"), ("step", "start")
    return [game, f"{1e6 / rate['clone']:.0f} µs", *(f"{rate[a] / rate[b]:.1f}" for a, b in costs)]


table(["Game", "clone", "Gymnasium steps", "AEC steps", "A start, in steps"], map(row, GAMES))
