"""What the benchmarks share."""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from itertools import cycle, pairwise
from typing import Any

import gymnasium
import numpy as np

import dicefootball
from dicefootball.agents.network import Network

ALL_GAMES = dicefootball.games()
GAMES = {name: game for name, game in ALL_GAMES.items() if "wild" not in name}
# pip compiles what it installs, so a process is timed with its bytecode.
AS_INSTALLED = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
Work = Callable[[], int]  # does a little, and says how many steps that was


def rates(works: dict[str, Work], rounds: int = 7, seconds: float = 0.3) -> dict[str, float]:
    """Median steps a second. The works take turns, so a slow spell falls on all of them."""

    def rate(work: Work) -> float:
        steps, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds:
            steps += work()
        return steps / elapsed

    turns = [{name: rate(work) for name, work in works.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(turn[name] for turn in turns[1:]) for name in works}


def random_actions(num_envs: int) -> Iterable[np.ndarray]:
    return cycle(np.random.default_rng(0).integers(0, 2, (16, num_envs)))


def vector_work(game: str, num_envs: int, **options: object) -> Work:
    """Counts decisions: neither the step after a match ends, nor one in which nothing is asked."""
    env = gymnasium.make_vec(ALL_GAMES[game]["id"], num_envs, **options)
    actions = random_actions(num_envs)
    asks = [i for name, i in dicefootball.columns(game).items() if name.startswith("decision=")]
    env.reset(seed=0)

    # Matches with no decision are too rare to look for while timing, so their share is found first.
    asked = unfinished = 0
    for _ in range(max(40, 2_000_000 // num_envs)):
        observations, _, ended, _, _ = env.step(next(actions))
        asked += np.count_nonzero(observations[:, asks])
        unfinished += np.count_nonzero(~ended)

    def work() -> int:
        ended = env.step(next(actions))[2]
        return (num_envs - np.count_nonzero(ended)) * asked // unfinished

    return work


def both_seats_work(game: str, num_envs: int) -> Work:
    """A step of a match counts once, even if both seats are asked."""
    env = dicefootball.batch_env(game, num_envs)
    actions = cycle(np.random.default_rng(0).integers(0, 2, (16, num_envs, 2)))
    kept = env.reset(seed=0)

    def work() -> int:
        nonlocal kept  # a learner holds one step's arrays while it takes the next
        kept = env.step(next(actions))
        return num_envs

    return work


def aec_work(env: Any) -> Work:
    rng = random.Random(0)
    env.reset(seed=0)

    def work() -> int:
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            observation, _, ended, _, info = env.last()
            if ended:
                env.step(None)
                continue
            masked = isinstance(observation, dict)
            env.step(rng.choice(observation["action_mask"].nonzero()[0] if masked else (0, 1)))
            decisions += info.get("asked", 1)
        return decisions

    return work


def network(game: str, seed: int = 0) -> Network:
    """A 64×64 network with random weights."""
    rng, sizes = np.random.default_rng(seed), [len(dicefootball.columns(game)), 64, 64, 2]
    weights = [rng.normal(0, n**-0.5, (m, n)).astype(np.float32) for n, m in pairwise(sizes)]
    return Network([(weight, np.zeros(len(weight), np.float32)) for weight in weights], "tanh")


def in_a_process(code: str, own_time: bool = False) -> tuple[float, float]:
    """The seconds and the peak gigabytes of a fresh Python that runs this code, or times itself."""
    peak = "print(next(x for x in open('/proc/self/status') if 'VmHWM' in x).split()[1])"
    start, here = time.perf_counter(), os.fspath(sys.path[0])
    command = [sys.executable, "-c", f"{code}\n{peak}"]
    done = subprocess.run(command, cwd=here, check=True, capture_output=True, text=True)
    *printed, kilobytes = done.stdout.split()
    seconds = float(printed[-1]) if own_time else time.perf_counter() - start
    return seconds, int(kilobytes) * 1024 / 1e9


def table(header: list[str], rows: Iterable[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)
