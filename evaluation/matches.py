"""The result of two agents' matches: exact if both are policies, and otherwise sampled."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from dicefootball.agents.asking import tabulate
from dicefootball.agents.contract import Agent, has_memory
from dicefootball.agents.mixes import Mix
from dicefootball.envs.model.game import Game
from dicefootball.evaluation.sampling import Moments, draw_pairs, play, seed_of_pair
from dicefootball.solver import exact
from dicefootball.solver.luck import Advantages

MATCHES = 1000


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
    game: Game, first: Mix[Agent], second: Mix[Agent], sample: int | None, seed: int
) -> MatchResult:
    if sample is not None or any(map(has_memory, [*first.members, *second.members])):
        return sampled(game, first, second, MATCHES if sample is None else sample, seed)
    policies: list[Mix[Any]] = [first, second]
    mine, theirs = (mix.map(partial(tabulate, game)) for mix in policies)
    results = [np.multiply(exact.result(game, a, b), p * q) for a, p in mine for b, q in theirs]
    win, draw, loss = np.sum(results, axis=0).tolist()
    return MatchResult(win, draw, loss, win - loss, 0.0, "exact")


def sampled(
    game: Game, first: Mix[Agent], second: Mix[Agent], matches: int, seed: int
) -> MatchResult:
    pairs = draw_pairs(first, second, matches, seed)
    advantages, moments = Advantages(game) if exact.solvable(game) else None, Moments()
    for (i, j), count in np.ndenumerate(pairs):
        agents = first.members[i], second.members[j]
        for results, match, states, actions, _ in play(
            game, agents, int(count), seed_of_pair(seed, i, j)
        ):
            values = (
                np.bincount(match, advantages(states, actions), len(results))
                if advantages
                else results
            )
            moments.add(np.c_[results > 0, results == 0, results < 0, values].astype(float))
    win, draw, loss, value = moments.mean.tolist()
    errors = [math.sqrt(rate * (1 - rate) / matches) for rate in (win, draw, loss)]
    return MatchResult(
        win,
        draw,
        loss,
        value,
        float(moments.stderr[-1]),
        "sampled",
        int(matches),
        bool(advantages),
        *errors,
    )
