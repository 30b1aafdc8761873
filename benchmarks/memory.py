"""What an entrant with memory adds to a tournament, beside a plain loop over the single env."""

import time
from collections.abc import Callable

import gymnasium
import numpy as np
from measure import GAMES, table

import dicefootball

MATCHES = 1000


class Alternates:
    def reset(self) -> None:
        self.last = 0

    def act(self, observation: np.ndarray) -> int:
        self.last = 1 - self.last
        return self.last


def plain_loop(game: str) -> None:
    for opponent in GAMES[game]["agents"]:
        env, agent = gymnasium.make(GAMES[game]["id"], opponent=opponent), Alternates()
        for _ in range(MATCHES):
            agent.reset()
            seen, ended = env.reset()[0], False
            while not ended:
                seen, _, ended, _, _ = env.step(agent.act(seen))


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def row(game: str) -> list[str]:
    field = GAMES[game]["agents"]
    dicefootball.tournament(game, ["random", Alternates()], matches=2)  # loads the compiled code
    alone, loop = seconds(dicefootball.tournament, game, field), seconds(plain_loop, game)
    entrants = Alternates(), f"{__file__}:Alternates"
    added = (seconds(dicefootball.tournament, game, [*field, e]) - alone for e in entrants)
    return [game, f"{loop:.1f} s", *(f"{extra / loop:.2f}" for extra in added)]


if __name__ == "__main__":
    header = ["Game", "Plain loop", "An object, × that", "As code in its own process, × that"]
    table(header, map(row, ["torino_aimed", "pocket_strict"]))
