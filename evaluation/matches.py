"""The result of two agents' matches: exact if both are policies, and otherwise sampled."""

import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dicefootball.agents.asking import tabulate
from dicefootball.agents.contract import Agent, has_memory
from dicefootball.envs.engines.batch import Batch
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import ask, checked_action
from dicefootball.solver import exact
from dicefootball.solver.luck import Advantages
from dicefootball.support.arrays import Floats, Vectors
from dicefootball.support.errors import whole_number
from dicefootball.support.progress import track

MATCHES, MAX_MATCHES = 1000, 100_000_000
WIDTH = 8192  # matches played side by side


@dataclass(frozen=True)
class MatchResult:
    """From the first agent's side."""

    win: float
    draw: float
    loss: float
    value: float  # P(win) - P(loss)
    stderr: float  # of the value
    method: str  # "exact" or "sampled"
    matches: int | None = None
    luck_adjusted: bool = False  # whether value and stderr have the luck of the dice taken out
    win_stderr: float = 0.0
    draw_stderr: float = 0.0
    loss_stderr: float = 0.0


def head_to_head(
    game: Game, first: Agent, second: Agent, sample: int | None, seed: int
) -> MatchResult:
    if sample is not None or has_memory(first) or has_memory(second):
        return sampled(game, first, second, MATCHES if sample is None else sample, seed)
    win, draw, loss = exact.result(game, tabulate(game, first), tabulate(game, second))
    return MatchResult(win, draw, loss, win - loss, 0.0, "exact")


def sampled(game: Game, first: Agent, second: Agent, matches: int, seed: int) -> MatchResult:
    matches = whole_number("sample", matches, 2, MAX_MATCHES)
    remembers = has_memory(first) or has_memory(second)
    agents, width = seated(first, second), 1 if remembers else min(matches, WIDTH)
    batch, advantages = Batch(game, width), Advantages(game) if exact.solvable(game) else None
    batch.reset(whole_number("seed", seed, 0))
    rng = np.random.default_rng([seed, 1])

    counts, total, squares = np.zeros(3), 0.0, 0.0
    for played in track(range(0, matches, width), "Playing matches"):
        results, values = _play(batch, agents, advantages, rng)
        results, values = results[: matches - played], values[: matches - played]
        counts += np.bincount(1 - results, minlength=3)
        total, squares = total + float(values.sum()), squares + float(values @ values)
        batch.restart(batch.everyone)

    rates, value = counts / matches, total / matches
    stderr = (max(squares / matches - value**2, 0) / (matches - 1)) ** 0.5
    win, draw, loss = rates.tolist()
    errors = np.sqrt(rates * (1 - rates) / matches).tolist()
    return MatchResult(
        win, draw, loss, value, stderr, "sampled", matches, bool(advantages), *errors
    )


def _play(
    batch: Batch,
    agents: tuple[Agent, Agent],
    advantages: Advantages | None,
    rng: np.random.Generator,
) -> tuple[NDArray[np.int32], Floats]:
    """Plays every match of the batch to its end. Gives their results, plain and adjusted."""
    for agent in agents:
        if has_memory(agent):
            agent.reset()
    adjusted = np.zeros(batch.size)
    while (asked := batch.asked()).any():
        actions = np.zeros((batch.size, 2), np.int64)
        for seat, agent in enumerate(agents):
            if len(rows := asked[:, seat].nonzero()[0]):
                actions[rows, seat] = act(agent, batch.vectors(seat, rows), rng)
        rows = np.flatnonzero(asked.any(axis=1))
        if advantages:
            adjusted[rows] += advantages(batch.states(rows), actions[rows])
        batch.step(actions, rows)
    results = np.sign(batch.matches["lead"])
    return results, adjusted if advantages else results.astype(float)


def seated(first: Agent, second: Agent) -> tuple[Agent, Agent]:
    """An agent that plays itself gets a second memory."""
    shared = first is second and has_memory(first)
    return first, copy.deepcopy(second) if shared else second


def act(agent: Agent, observations: Vectors, rng: np.random.Generator) -> NDArray[np.int64]:
    if has_memory(agent):
        return np.array([checked_action(agent.act(row)) for row in observations])
    return (rng.random(len(observations)) < ask(agent, observations)).astype(np.int64)
