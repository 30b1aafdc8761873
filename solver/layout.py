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
    clock: Clock
    level: Ints  # these three are those of Scoreboards
    reach: Ints
    final_reach: Ints
    their_scoreboard: Ints
    their_node: Small


@lru_cache(maxsize=4)
def layout_of(game: Game) -> Layout:
    boards, theirs = game.scoreboards, (their_scoreboards(game), their_nodes(game))
    extent = boards.level, boards.reach, boards.final_reach
    return Layout(game.tables.moves, game.chances, game.clock, *extent, *theirs)
