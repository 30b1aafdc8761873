"""The batch engine's kernels for matches that each have their own dice, and so no jumps."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from dicefootball.envs.columns import chance_columns
from dicefootball.envs.engines.match_row import Matches, Words, draw, u64
from dicefootball.envs.model.clock import ROLL
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.levels import WEIGHTS, die_code, scrambled
from dicefootball.support.arrays import Ints, Small, Vectors
from dicefootball.support.jit import compiled

register_jitable(scrambled)
_die_code = compiled(die_code)


class WildDice(NamedTuple):
    first_level: int
    n_levels: int
    shown: Small  # the dice that a level weights
    codes: NDArray[np.uint16]  # [match, die] a row of the next two
    thresholds: NDArray[np.uint32]  # [code, face] 32 random bits from here on pass this face
    columns: Vectors  # [code, face] as an observation has them
    die: Small  # [node]
    outcomes: NDArray[np.uint32]  # [1 if time is left and else 0, node, face] packed as a jump's


def wild_dice(game: Game, levels: range, num_envs: int) -> WildDice:
    moves, names = game.tables.moves, list(game.dice.all_weights)
    weights = np.vstack([WEIGHTS, list(game.dice.all_weights.values())])  # then the dice that stay
    chances = weights / weights.sum(axis=1, keepdims=True)
    rolled = moves.rolled << 16 | 1 << 8 | 128 + moves.goal
    stays = np.arange(len(moves.die))[:, None] << 16 | 128
    return WildDice(
        levels.start,
        len(levels),
        shown=np.array([names.index(name) for name in game.wild], np.int32),
        codes=np.tile(len(WEIGHTS) + np.arange(len(names), dtype=np.uint16), (num_envs, 1)),
        thresholds=np.rint(chances.cumsum(axis=1) * 2**32).clip(max=2**32 - 1).astype(np.uint32),
        columns=chance_columns(chances),
        die=moves.die,
        outcomes=np.where(moves.due[..., None] == ROLL, rolled, stays).astype(np.uint32),
    )


@compiled
def draw_levels(matches: Matches, rows: Ints, wild: WildDice) -> None:
    for row in rows:
        match = matches[row]
        match.stream, bits = draw(match.stream)
        match.level = level = wild.first_level + np.int32(bits % u64(wild.n_levels))
        for number, die in enumerate(wild.shown):
            wild.codes[row, die] = _die_code(int(level), number)


@compiled
def roll(matches: Matches, going: Words, draws: Words, wild: WildDice) -> None:
    """Turns each draw's high 32 bits into one roll's outcome. At a decision, it goes nowhere."""
    codes, thresholds, die, outcomes = wild.codes, wild.thresholds, wild.die, wild.outcomes
    for i in range(u64(len(going))):
        match, bits, face = matches[going[i]], np.uint32(draws[i] >> u64(32)), u64(0)
        code = codes[going[i], u64(die[match.node])]
        for passed in range(5):
            face += u64(bits >= thresholds[code, passed])
        draws[i] = outcomes[u64(match.clock > 0), match.node, face]


@compiled
def show_chances(wild: WildDice, rows: Ints, out: Vectors) -> None:
    """Writes the last columns of vector observations."""
    codes, columns, shown = wild.codes, wild.columns, wild.shown
    first = u64(out.shape[1] - 6 * len(shown))
    for i in range(u64(len(rows))):
        for number in range(u64(len(shown))):
            code, start = codes[u64(rows[i]), u64(shown[number])], first + u64(6) * number
            for face in range(6):
                out[i, start + u64(face)] = columns[code, face]
