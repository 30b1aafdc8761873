"""A policy as a table, for one game and one set of options."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from dicefootball.envs.columns import columns_of
from dicefootball.envs.model.game import Game
from dicefootball.envs.observations import observer_of
from dicefootball.envs.policy import Policy, two_actions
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


class LevelTables:
    """A table for each level of a wild game, made when it is first needed."""

    def __init__(self, game: Game, table_of: Callable[[Game], Floats]) -> None:
        self.game, self.table_of = game, table_of
        self._chances, self._made = columns_of(game).chances, dict[int, TablePolicy]()
        self._levels = game.each_level()
        shown = (observer_of(level).templates[0, 0, self._chances] for level in self._levels)
        self._places = {chances.tobytes(): place for place, chances in enumerate(shown)}

    def __call__(self, observations: Vectors) -> Floats:
        seen = np.asarray(observations, np.float32)
        places = np.array([self._places.get(row.tobytes(), -1) for row in seen[:, self._chances]])
        if (places < 0).any():
            raise InputError(f"This policy has tables for {self.game}, and cannot play other dice.")
        answers = np.empty((len(seen), 2))
        for place in np.unique(places).tolist():
            if place not in self._made:
                self._made[place] = TablePolicy(level := self._levels[place], self.table_of(level))
            answers[places == place] = self._made[place](seen[places == place])
        return answers

    def __deepcopy__(self, memo: object) -> Self:
        return self


def from_tables(game: Game, table_of: Callable[[Game], Floats]) -> Policy:
    return LevelTables(game, table_of) if game.levels else TablePolicy(game, table_of(game))
