"""What the batch engine's kernels read, in one flat tuple. Numba is slow to pass nested ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicefootball.envs.engines.jumps import Jumps, compile_jumps
from dicefootball.envs.model.clock import Due
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import their_nodes
from dicefootball.support.arrays import Ints, Small

NO_ACTION = 2  # seat 0's, from a kick-off until the caller has seen a decision
NO_JUMPS = Jumps(np.zeros((0, 0, 2), np.uint32), np.zeros((0, 3), np.uint32))


class Lookups(NamedTuple):
    chosen: Small  # as in Moves, with a row for NO_ACTION
    restart: Small
    due: Due
    spans: NDArray[np.uint32]
    slots: NDArray[np.uint32]
    after: Small
    length: Small
    in_play: Small
    level: Ints
    their_node: Small


def lookups(game: Game, replies: tuple[float, ...] | None, has_opponent: bool) -> Lookups:
    moves, clock = game.tables.moves, game.clock
    chosen = moves.chosen[:, [0, 1, 0]].copy()
    theirs_alone = np.flatnonzero(moves.asks[:, 1] & ~moves.asks[:, 0])
    callers = np.setdiff1d(moves.decisions, theirs_alone if has_opponent else [])
    chosen[callers, NO_ACTION] = callers[:, None]  # so that a decision at kick-off is asked
    if replies is not None and not game.levels:
        chosen[theirs_alone] = theirs_alone[:, None, None]  # left for the jump to decide
    return Lookups(
        chosen.ravel(),
        moves.restart,
        moves.due,
        *(NO_JUMPS if game.levels else compile_jumps(game, replies)),
        clock.after,
        clock.length,
        clock.in_play,
        game.scoreboards.level,
        their_nodes(game),
    )
