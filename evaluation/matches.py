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
from dicefootball.evaluation.sampling import Moments, draw_cases, play, seed_of
from dicefootball.solver import exact
from dicefootball.solver.luck import Advantages
from dicefootball.support.progress import track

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
    results = []
    for level in track(game.each_level(), "Solving"):
        mine, theirs = (mix.map(partial(tabulate, level)) for mix in policies)
        results += [
            np.multiply(exact.result(level, a, b), p * q) for a, p in mine for b, q in theirs
        ]
    win, draw, loss = (np.sum(results, axis=0) / game.n_levels).tolist()
    return MatchResult(win, draw, loss, win - loss, 0.0, "exact")


def sampled(
    game: Game, first: Mix[Agent], second: Mix[Agent], matches: int, seed: int
) -> MatchResult:
    adjusted, moments = exact.solvable(game), Moments()
    levels = game.each_level() if adjusted else [game]  # or the engine draws them
    for (place, i, j), count in np.ndenumerate(
        draw_cases(len(levels), first, second, matches, seed)
    ):
        level, agents = levels[place], (first.members[i], second.members[j])
        for block in play(level, agents, int(count), seed_of(seed, place, i, j)):
            results = values = block.results
            if adjusted:
                moved = Advantages(level)(block.states, block.actions)
                values = np.bincount(block.match, moved, len(results))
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
        adjusted,
        *errors,
    )
