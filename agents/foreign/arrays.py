"""An [n, 2] array, with a row for each index, or for each of `solve`'s states."""

from typing import Any

import numpy as np

from dicefootball.agents.agent import Agent
from dicefootball.agents.foreign.hints import Hints, doubt_logits
from dicefootball.agents.tables import TablePolicy
from dicefootball.envs.model.family import Family
from dicefootball.envs.model.state import State
from dicefootball.envs.policy import checked, rows, softmax
from dicefootball.support.errors import InputError

TYPES = "numpy:ndarray", "builtins:list", "torch:Tensor"


def read(family: Family, given: Any, hints: Hints) -> Agent:
    from dicefootball.solver import exact  # other kinds can play without Numba

    game = family.only("A table")
    answers, table = rows(given), exact.uniform(game)
    if hints.logits:
        doubt_logits(answers)
        answers = softmax(answers)
    scoreboards, nodes = np.nonzero(exact.reachable(game))
    if len(answers) == game.n_indices:
        answers = answers[State.at(game, scoreboards, nodes).index]
    elif len(answers) != len(scoreboards):
        raise InputError(
            f"A table for {game} has the shape ({game.n_indices}, 2), over the index encoding, or "
            f"({len(scoreboards)}, 2), in the rows of solve, not {answers.shape}."
        )
    table[scoreboards, nodes] = checked(answers, len(scoreboards))
    return TablePolicy(game, table)
