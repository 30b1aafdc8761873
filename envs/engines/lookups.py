"""What the batch engine's kernels read, in one flat tuple. Numba is slow to pass nested ones."""

from typing import NamedTuple

import numpy as np

from dicefootball.envs.model.clock import Due
from dicefootball.envs.model.game import Game
from dicefootball.support.arrays import Flags, Small

NO_ACTION = 2  # seat 0's, from a kick-off until the caller has seen a decision


class Lookups(NamedTuple):
    chosen: Small  # as in Moves, with a row for NO_ACTION
    restart: Small
    due: Due
    after: Small
    length: Small
    in_play: Small


def lookups(game: Game, callers: Flags, jumped: Flags) -> Lookups:
    """The decisions at the `callers` nodes wait for the caller. A jump takes those at `jumped`."""
    moves, clock = game.tables.moves, game.clock
    nodes = np.arange(len(moves.chosen))
    chosen = moves.chosen[:, [0, 1, 0]].copy()
    chosen[callers, NO_ACTION] = nodes[callers, None]  # so that a decision at kick-off is asked
    chosen[jumped] = nodes[jumped, None, None]
    return Lookups(
        chosen.ravel(), moves.restart, moves.due, clock.after, clock.length, clock.in_play
    )
