"""A level is a number that fixes the weights of a wild game's dice, for ever."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dicefootball.support.arrays import Vectors
from dicefootball.support.errors import InputError, whole_number

TRAINING, TEST = range(10_000_000), range(10_000_000, 10_000_032)
LEVELS = range(10_000_256)  # those after the test levels are for tuning
MAX_SOLVED = 256  # levels, for whatever needs a solution of each
SEARCHED = 32_768  # levels at a time, which fit in the cache
LEVEL_OPTIONS = ("level", "num_levels", "start_level")
# [code, face] A die's code has two bits for each face, whose weight is two to that power.
WEIGHTS = 2.0 ** (np.arange(4096)[:, None] >> 2 * np.arange(6) & 3)


def scrambled(bits: Any) -> Any:
    """MurmurHash3's finaliser, for Numba's integers or for arrays of uint32."""
    bits = (bits ^ bits >> 16) * np.uint32(0x85EBCA6B) & np.uint32(0xFFFFFFFF)
    bits = (bits ^ bits >> 13) * np.uint32(0xC2B2AE35) & np.uint32(0xFFFFFFFF)
    return bits ^ bits >> 16


def die_code(level: Any, die: Any) -> Any:
    code = 0
    for face in range(6):
        code |= scrambled(64 * level + 6 * die + face + 1) >> 30 << 2 * face
    return code


def weights_of(level: int, dice: Sequence[str]) -> dict[str, list[float]]:
    codes = die_code(level, np.arange(len(dice), dtype=np.uint32))
    return dict(zip(dice, WEIGHTS[codes].tolist(), strict=True))


def find_level(chances: Vectors, among: range) -> int | None:
    """The first whose dice have these chances, [die, face]."""
    odds = WEIGHTS / WEIGHTS.sum(axis=1, keepdims=True)
    fits = (abs(odds - chances[:, None]) < 1e-5).all(axis=2)  # [die, code]
    for start in among[::SEARCHED] if fits.any(axis=1).all() else ():
        levels = np.arange(start, min(start + SEARCHED, among.stop), dtype=np.uint32)
        for die, fit in enumerate(fits):
            levels = levels[fit[die_code(levels, die)]] if len(levels) else levels
        if len(levels):
            return int(levels[0])
    return None


def checked_level(level: object, name: str = "level") -> int:
    return whole_number(name, level, 0, LEVELS[-1])


def chosen_levels(options: Mapping[str, Any]) -> range | None:
    level, count, start = map(options.get, LEVEL_OPTIONS)
    if count is None and start is None:
        return None if level is None else range(first := checked_level(level), first + 1)
    if level is not None:
        raise InputError("Give level, or num_levels and start_level, but not both.")
    first = 0 if start is None else checked_level(start, "start_level")
    count = 0 if count is None else whole_number("num_levels", count, 0, len(LEVELS) - first)
    if not (levels := range(first, first + count) or TRAINING[first:]):
        raise InputError(f"Level {first:,} is past the training levels. Give num_levels too.")
    if levels[0] in TRAINING and levels[-1] not in TRAINING:
        raise InputError(f"These levels run on into the test levels, which start at {TEST[0]:,}.")
    return levels


def levels_in_words(levels: range) -> str:
    if levels in (TRAINING, TEST):
        return "all training levels" if levels == TRAINING else f"the {len(TEST)} test levels"
    return f"level {levels[0]}" if len(levels) == 1 else f"levels {levels[0]} to {levels[-1]}"
