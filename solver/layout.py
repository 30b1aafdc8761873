"""A game as the arrays that the solver's compiled passes read."""

from functools import lru_cache
from typing import NamedTuple

from dicefootball.envs.model.clock import Clock
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import their_nodes, their_scoreboards
from dicefootball.envs.model.tables import Moves
from dicefootball.support.arrays import Floats, Ints, Small


class Layout(NamedTuple):
    moves: Moves
    chances: Floats
    faces: tuple[int, ...]  # only its length counts, which Numba knows as it compiles
    clock: Clock
    tied: Ints  # these three are those of Scoreboards
    reach: Ints
    final_reach: Ints
    their_scoreboard: Ints
    their_node: Small


@lru_cache(maxsize=4)
def layout_of(game: Game) -> Layout:
    return Layout(
        moves=game.tables.moves,
        chances=game.chances,
        faces=(0,) * game.tables.faces,
        clock=game.clock,
        tied=game.scoreboards.tied,
        reach=game.scoreboards.reach,
        final_reach=game.scoreboards.final_reach,
        their_scoreboard=their_scoreboards(game),
        their_node=their_nodes(game),
    )
