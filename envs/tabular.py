"""A policy as a table, for one game and one set of options."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dicefootball.envs.model.game import Game
from dicefootball.envs.observations import observer_of
from dicefootball.envs.policy import two_actions
from dicefootball.support.arrays import Floats, Vectors
from dicefootball.support.errors import InputError


@dataclass(frozen=True, eq=False)
class TablePolicy:
    game: Game
    table: Floats  # [scoreboard, node that asks seat 0] the probability of action 1

    def __call__(self, observations: Vectors) -> Floats:
        if (states := observer_of(self.game).locate(np.asarray(observations))) is None:
            raise InputError(
                f"This policy is a table for {self.game}, and cannot play under other options."
            )
        asked = states.node < self.game.tables.n_asked
        chance = np.full(len(asked), 0.5)
        chance[asked] = self.table[states.scoreboard[asked], states.node[asked]]
        return two_actions(chance)

    def __deepcopy__(self, memo: object) -> Self:
        return self
