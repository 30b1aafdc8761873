"""How the JAX engine rolls: by jumps where every match has the same dice, and else one by one.

A roll gives an outcome, packed as a jump's. At a decision, it goes nowhere.
"""

import jax.numpy as jnp
import numpy as np
from jax import Array

from dicefootball.envs.engines.in_jax.basics import Stream, at
from dicefootball.envs.engines.jumps import compile_jumps
from dicefootball.envs.engines.wild import wild_dice
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.levels import die_code

HORIZON = 12  # longer than the batch engine's, since under vmap all wait for the slowest match


class SameDice:
    def __init__(self, game: Game) -> None:
        self._spans, self._slots = compile_jumps(game, None, HORIZON)

    def deal(self, stream: Stream) -> tuple[None, None]:
        return None, None

    def roll(self, codes: None, clock: Array, node: Array, stream: Stream) -> Array:
        first, count = at(self._spans, jnp.minimum(clock, HORIZON), node)
        high, low = stream.first >> 16, stream.first & 0xFFFF
        slot = first + (high * count + (low * count >> 16) >> 16)  # a 64-bit product's top half
        return at(self._slots, slot, stream.second >= at(self._slots, slot, 2))

    def show(self, codes: None, vectors: Array) -> Array:
        return vectors


class LevelDice:
    def __init__(self, game: Game, levels: range) -> None:
        self._wild = wild_dice(game, levels, 1)

    def deal(self, stream: Stream) -> tuple[Array, Array]:
        """A level, and each die's code."""
        wild = self._wild
        # The remainder of all 64 bits, a few at a time: that of 32 would favour the low levels.
        place = stream.first % wild.n_levels
        for shift in (0, 8, 16, 24):
            place = (place << 8 | stream.second >> shift & 255) % wild.n_levels
        level = wild.first_level + place
        shown = die_code(level, np.arange(len(wild.shown), dtype=np.uint32))
        codes = jnp.asarray(wild.codes[0], jnp.uint32).at[wild.shown].set(shown)
        return level.astype(jnp.int32), codes

    def roll(self, codes: Array, clock: Array, node: Array, stream: Stream) -> Array:
        wild = self._wild
        passed = stream.first >= at(wild.thresholds[:, :5], at(codes, at(wild.die, node)))
        return at(wild.outcomes, clock > 0, node, passed.sum())

    def show(self, codes: Array, vectors: Array) -> Array:
        """Fills in the last columns."""
        chances = at(self._wild.columns, codes[self._wild.shown]).ravel()
        return vectors.at[:, -len(chances) :].set(chances)
