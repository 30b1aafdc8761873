"""The JAX engine, in the manner of Pgx: `init` and `step` are pure functions of one match."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from dicefootball.envs.columns import CLOCK_UNIT, LEAD_UNIT
from dicefootball.envs.engines.in_jax.basics import Stream, at, either
from dicefootball.envs.engines.in_jax.match import Match, Referee
from dicefootball.envs.engines.match import REWARDS
from dicefootball.envs.model.family import Family
from dicefootball.envs.observations import observer_of
from dicefootball.support.errors import InputError, flag, one_of

SIDES = np.array([1, -1], np.int32)


class JaxState(NamedTuple):
    """The first four are as in a row of `batch_env`. Those after `level` are not public."""

    observations: Array  # [2, d] each seat's vector
    asked: Array  # [2] the seats whose actions count in the next step
    rewards: Array  # [2] paid to both seats, asked or not
    terminated: Array  # with autoreset, the rest is then of a new match
    level: Array | None  # if the match drew one
    match: Match
    codes: Array | None  # of that level's dice
    paid: Array  # seat 0's reward so far


class JaxFootball:
    """A step is a decision point. Without `autoreset`, a finished match stays finished."""

    def __init__(self, family: Family, *, reward: str = "win", autoreset: bool = False) -> None:
        game = family.first
        self._referee = Referee(family, one_of("reward", reward, REWARDS))
        self._autoreset, self._asks = flag("autoreset", autoreset), game.tables.moves.asks
        self._observer = observer_of(game)
        self._templates = np.stack(self._observer.templates_by_seat(), axis=2)
        # XLA would multiply by a reciprocal, and so differ from the other engines in the last bit.
        self._clocks = (np.arange(game.half_length + 1) / CLOCK_UNIT).astype(np.float32)

    def init(self, key: Array) -> JaxState:
        """A new match, at its first decision. Goals before that are paid with the first step."""
        match, (level, codes), stream = self._kick_off(Stream.of(key))
        match, _, _, no, nothing = self._referee.advance(match, codes, stream)
        rewards = (nothing * SIDES).astype(jnp.float32)
        return JaxState(*self._show(match, codes), rewards, no, level, match, codes, nothing)

    def step(self, state: JaxState, actions: Any, key: Array) -> JaxState:
        """Takes integer actions, [2]. That of a seat which is not asked is ignored.

        Compiled code cannot raise, so if another's is neither 0 nor 1 the rewards are NaN.
        """
        actions, referee = _checked(actions, state), self._referee
        following, dealt, stream = self._kick_off(Stream.of(key))
        then = (following, dealt[1]) if self._autoreset else None
        after = referee.advance(referee.choose(state.match, actions), state.codes, stream, then)

        match, restarted = after.match, after.restarted
        earned = jnp.where(restarted, after.earned, referee.earned(match))
        is_legal = (~state.asked | (actions == 0) | (actions == 1)).all()
        rewards = jnp.where(is_legal, ((earned - state.paid) * SIDES).astype(jnp.float32), jnp.nan)
        terminated = restarted if self._autoreset else referee.is_over(match)
        level, codes = either(restarted, dealt, (state.level, state.codes))
        paid = earned * ~restarted
        return JaxState(*self._show(match, codes), rewards, terminated, level, match, codes, paid)

    def _kick_off(self, stream: Stream) -> tuple[Match, tuple[Any, Any], Stream]:
        later = stream.following()
        return self._referee.kick_off(stream), self._referee.dice.deal(later), later.following()

    def _show(self, match: Match, codes: Array | None) -> tuple[Array, Array]:
        """The observations, and who is asked."""
        vectors = at(self._templates, match.period, match.node)
        column = np.arange(vectors.shape[1]) - self._observer.columns.lead
        lead = (SIDES[:, None] * match.lead).astype(jnp.float32) / LEAD_UNIT
        vectors = jnp.where(column == 0, lead, vectors)
        vectors = jnp.where(column == 1, at(self._clocks, match.clock), vectors)
        return self._referee.dice.show(codes, vectors), at(self._asks, match.node)


def _checked(actions: Any, state: JaxState) -> Array:
    array = jnp.asarray(actions)
    if state.terminated.shape:
        raise InputError("step takes one match. For many, use jax.vmap(env.step).")
    if array.shape != (2,) or array.dtype.kind not in "iub":
        raise InputError(
            "Actions must be integers, 0 or 1, in the shape (2,), "
            f"not {array.dtype} in the shape {array.shape}."
        )
    return array
