"""Anything that can be called, and that no other file claims."""

from typing import Any

import numpy as np

from dicefootball.agents.agent import FIRST_ROW, Agent, name_of
from dicefootball.agents.foreign.hints import Hints, described, doubt_logits, with_encoding
from dicefootball.agents.foreign.shapes import Shapes
from dicefootball.envs.columns import columns_of
from dicefootball.envs.model.family import Family
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import rows, softmax
from dicefootball.support.arrays import Floats, Ints, Vectors
from dicefootball.support.errors import InputError


def read(family: Family, given: Any, hints: Hints) -> Agent:
    if not callable(given):
        raise InputError(
            f"{given!r:.80} is not an agent. Give a name, a run folder, a policy function, a torch "
            "module, a Stable-Baselines3 model, an [n, 2] table, or an object with reset and act."
        )
    return Function(given, family.first, hints)


class Function(Agent):
    def __init__(self, function: Any, game: Game, hints: Hints) -> None:
        self._function, self._hints, self.__name__ = function, hints, name_of(function)
        self._shapes = Shapes()
        self.made_for = None if hints.observation == "vector" else game
        outputs = "logits" if hints.logits else "probabilities"
        self.reading = with_encoding(f"a function that returns {outputs}", hints.observation)

    def __call__(self, observations: Vectors) -> Any:
        if self.made_for is not None:
            observations = columns_of(self.made_for).encode(self._hints.observation, observations)
        outputs = self._function(observations)
        if not self._hints.logits:
            return outputs
        logits = rows(outputs)
        doubt_logits(logits)
        return softmax(logits)

    def answer(self, observations: Vectors, rows: Ints = FIRST_ROW) -> Floats:
        try:
            return self._shapes.answer(super().answer, observations)
        except (TypeError, ValueError) as error:
            if isinstance(error, InputError) or not self._takes_one(observations[0]):
                raise
            raise InputError(
                f"{described(self._function)} takes one observation at a time, and a policy takes "
                'a batch. In JAX, pass jax.vmap of it, with outputs="logits" if it returns those.'
            ) from error

    def public(self) -> Any:
        return self if self._hints.describe_calls else self._function

    def _takes_one(self, observation: Vectors) -> bool:
        try:
            return bool(np.shape(self._function(observation)) == (2,))
        except Exception:
            return False
