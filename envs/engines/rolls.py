"""Tables that play roll by roll, for matches that each have their own dice."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from dicefootball.envs.engines.match_row import Matches, Words, draw, land, u64
from dicefootball.envs.model.clock import ROLL, Due
from dicefootball.envs.model.declarations import FACES
from dicefootball.envs.model.game import Game, chance_columns
from dicefootball.envs.model.levels import WEIGHTS, die_code, scrambled
from dicefootball.support.arrays import Floats, Ints, Small, Vectors
from dicefootball.support.jit import compiled, inlined

Codes = NDArray[np.uint16]  # [match, die] each a row of `thresholds` and of `columns`

register_jitable(scrambled)
_die_code = compiled(die_code)


class Rolls(NamedTuple):
    codes: Codes
    thresholds: NDArray[np.uint32]  # [code, face] 32 random bits from here on pass this face
    columns: Vectors  # [code, face] as an observation has them
    wild: Small  # [wild die] its die, the first code for a die of its size, and that size
    # Its length, which Numba knows as it compiles, is the number of thresholds that can be passed.
    passable: tuple[int, ...]
    die: Small  # [node]
    due: Due
    outcomes: NDArray[np.uint32]  # [1 if time is left and else 0, node, face] packed as a jump's

    def roll(self, matches: Matches, going: Words, draws: Words) -> None:
        """Rolls on to a decision, or until time is up. A roll takes a draw's high 32 bits."""
        rolling = going.copy()
        while len(rolling):
            faces = _faces(self, matches, rolling, draws)
            for i in range(u64(len(rolling))):
                match = matches[rolling[i]]
                land(match, np.int64(self.outcomes[u64(match.clock > 0), match.node, faces[i]]))
            rolling = _still_rolling(matches, rolling, self.due)
            for i in range(u64(len(rolling))):
                match = matches[rolling[i]]
                match.stream, draws[i] = draw(match.stream)


@inlined
def _faces(rolls: Rolls, matches: Matches, rolling: Words, draws: Words) -> NDArray[np.uint32]:
    found = np.empty(len(rolling), np.uint32)  # each die's code, and then its face
    codes, thresholds, die = rolls.codes, rolls.thresholds, rolls.die
    for i in range(u64(len(rolling))):
        found[i] = codes[rolling[i], u64(die[matches[rolling[i]].node])]
    # Apart, since each load waits for the last, and a short loop keeps more matches under way.
    for i in range(u64(len(rolling))):
        code, bits, face = found[i], np.uint32(draws[i] >> u64(32)), u64(0)
        for passed in range(len(rolls.passable)):
            face += u64(bits >= thresholds[code, passed])
        found[i] = face
    return found


@inlined
def _still_rolling(matches: Matches, rolling: Words, due: Due) -> Words:
    left = u64(0)
    for row in rolling:
        rolling[left] = row
        left += u64((matches[row].clock > 0) & (due[1, matches[row].node] == ROLL))
    return rolling[:left]


def compile_rolls(game: Game, num_envs: int) -> Rolls:
    moves, own, faces = game.tables.moves, game.tables.weights, game.tables.faces
    # The codes that levels give come first, for each size of die. Then each die has one of its own.
    sizes = sorted(set(game.wild_faces.values()))
    of_levels = [np.pad(WEIGHTS[:, :size], ((0, 0), (0, faces - size))) for size in sizes]
    weights = np.vstack([*of_levels, list(own.values())])
    own_codes = len(weights) - len(own) + np.arange(len(own), dtype=np.uint16)
    chances = weights / weights.sum(axis=1, keepdims=True)
    wild = [
        (list(own).index(die), sizes.index(size) * len(WEIGHTS), size)
        for die, size in game.wild_faces.items()
    ]
    rolled = moves.rolled << 16 | 1 << 8 | 128 + moves.goal
    stays = np.arange(len(moves.die))[:, None] << 16 | 128
    return Rolls(
        codes=np.tile(own_codes, (num_envs, 1)),
        thresholds=np.rint(chances.cumsum(axis=1) * 2**32).clip(max=2**32 - 1).astype(np.uint32),
        columns=chance_columns(chances[:, :FACES], np.count_nonzero(weights, axis=1)[:, None]),
        wild=np.array(wild, np.int32),
        passable=(0,) * (faces - 1),
        die=moves.die,
        due=moves.due,
        outcomes=np.where(moves.due[..., None] == ROLL, rolled, stays).astype(np.uint32),
    )


@compiled
def draw_levels(matches: Matches, rows: Ints, first: int, count: int) -> None:
    for row in rows:
        match = matches[row]
        match.stream, bits = draw(match.stream)
        match.level = first + np.int32(bits % u64(count))


@compiled
def draw_listed_levels(matches: Matches, rows: Ints, levels: Ints, cumulative: Floats) -> None:
    """`cumulative` is the running total of their chances, which ends at 1."""
    for row in rows:
        match = matches[row]
        match.stream, bits = draw(match.stream)
        point = (bits >> u64(11)) * 2.0**-53
        match.level = levels[np.searchsorted(cumulative, point, side="right")]


@compiled
def weigh_dice(matches: Matches, rows: Ints, wild: Small, codes: Codes) -> None:
    """Gives each match the codes of its level."""
    for row in rows:
        level = int(matches[row].level)
        for number in range(len(wild)):
            codes[row, wild[number, 0]] = wild[number, 1] + _die_code(level, number)


@compiled
def show_chances(codes: Codes, columns: Vectors, wild: Small, rows: Ints, out: Vectors) -> None:
    """Writes the last columns of vector observations, [row, viewer, column]."""
    first = u64(out.shape[2] - wild[:, 2].sum())
    for i in range(u64(len(rows))):
        start = first
        for number in range(u64(len(wild))):
            code, size = codes[u64(rows[i]), u64(wild[number, 0])], wild[number, 2]
            for face in range(FACES):  # a loop of a fixed length is unrolled
                if face < size:
                    out[i, 0, start + u64(face)] = columns[code, face]
            start += u64(size)
        for viewer in range(1, out.shape[1]):
            for j in range(first, start):
                out[i, viewer, j] = out[i, 0, j]
