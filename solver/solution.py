"""A game's equilibrium, as arrays beside the observations that they belong to."""

from functools import cached_property

import numpy as np

from dicefootball.envs.columns import Vectors
from dicefootball.envs.game import Game
from dicefootball.envs.grid import Ints
from dicefootball.envs.observations import observer_of
from dicefootball.envs.policy import Floats, TablePolicy, two_actions
from dicefootball.solver import exact
from dicefootball.solver.regret import mirrored_cells, worth


class Solution:
    """Each array has a row for each state in which a seat can be asked, from that seat's side.

    Values are P(win) - P(loss) from there on, with both seats playing the equilibrium.
    """

    def __init__(self, game: Game) -> None:
        self._game, self._best = game, exact.equilibrium(game)
        self._states = np.nonzero(exact.reachable(game))
        self.value: float = self._best.value
        self.states: int = len(self._states[0])
        self.policy = TablePolicy(game, self._best.mixes)

    @cached_property
    def observations(self) -> Vectors:
        """[states, d] in the vector encoding."""
        return observer_of(self._game).vectors(*self._states)

    @cached_property
    def indices(self) -> Ints:
        """[states] the same observations, in the index encoding."""
        cells, views = self._states
        return cells * self._game.tables.n_views + views

    @cached_property
    def probabilities(self) -> Floats:
        """[states, 2] what `optimal` plays."""
        return two_actions(self._best.mixes[self._states])

    @cached_property
    def values(self) -> Floats:
        """[states]"""
        return worth(self._best.payoffs[self._states], self._best.mixes[self._states])

    @cached_property
    def action_values(self) -> Floats:
        """[states, 2]. At a simultaneous move, against the other seat's equilibrium mix."""
        (cells, views), moves = self._states, self._game.tables.moves
        payoffs, both = self._best.payoffs[cells, views], moves.asks[views, 1]
        reply = np.zeros((self.states, 1))
        theirs = mirrored_cells(self._game)[cells[both]], moves.mirror[views[both]]
        reply[both, 0] = self._best.mixes[theirs]
        return np.asarray(payoffs[..., 0] + reply * (payoffs[..., -1] - payoffs[..., 0]))

    def __repr__(self) -> str:
        return f"<Solution of {self._game}: {self.states:,} states>"
