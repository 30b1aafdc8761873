"""Plays one match from decision to decision."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from dicefootball.envs.engines.in_jax.basics import Stream, at, either
from dicefootball.envs.engines.in_jax.rolling import dice_of
from dicefootball.envs.model.clock import ASK, WHISTLE, WIDE_LEAD
from dicefootball.envs.model.family import Family


class Match(NamedTuple):
    period: Array
    clock: Array
    lead: Array  # seat 0's
    node: Array
    in_play: Array  # False once a shoot-out has begun


class Progress(NamedTuple):
    """What the loop carries."""

    match: Match
    stream: Stream
    going: Array
    restarted: Array
    earned: Array  # by the match that ended, if it restarted


class Referee:
    def __init__(self, family: Family, reward: str) -> None:
        self.dice: Any = dice_of(family)
        self._moves, self._clock = family.first.tables.moves, family.first.clock
        self._by_goals = reward == "goals"

    def kick_off(self, stream: Stream) -> Match:
        """Deals and tosses, but rolls nothing."""
        moves, clock = self._moves, self._clock
        deal = at(moves.deals, stream.first % len(moves.deals))
        period, start = at(clock.first, stream.second & 1)
        node = at(moves.restart, deal, start)
        return Match(period, at(clock.length, period), 0 * period, node, period >= 0)

    def choose(self, match: Match, actions: Array) -> Match:
        return match._replace(node=at(self._moves.chosen, match.node, *(actions == 1)))

    def is_over(self, match: Match) -> Array:
        return match.period == len(self._clock.after)

    def earned(self, match: Match) -> Array:
        """Seat 0's reward over the match so far."""
        if self._by_goals:
            return match.lead * match.in_play
        return jnp.sign(match.lead) * self.is_over(match)

    def unpaid_goals(self, match: Match) -> Array:
        """What a new match has earned before its first step. Only its result is ever paid."""
        return self.earned(match) * self._by_goals

    def advance(
        self, match: Match, codes: Any, stream: Stream, then: tuple[Match, Any] | None = None
    ) -> Progress:
        """To a decision or to the end, after which `then`, a match and its codes, takes over.

        Both are played in one loop, since under vmap each loop is as long as its slowest match.
        """

        def jump(progress: Progress) -> Progress:
            match, stream, _, restarted, earned = progress
            dice = either(restarted, then[1], codes) if then else codes
            match = self._land(match, self.dice.roll(dice, match.clock, match.node, stream))
            due = at(self._moves.due, match.clock > 0, match.node)
            match = either(due == WHISTLE, self._after_whistle(match, stream.second & 1), match)
            if then is None:
                return Progress(match, stream.following(), due < ASK, restarted, earned)
            ends = self.is_over(match) & ~restarted
            earned, match = either(ends, (self.earned(match), then[0]), (earned, match))
            return Progress(match, stream.following(), (due < ASK) | ends, restarted | ends, earned)

        # These are made from the match, so that under shard_map they vary as it does.
        start = Progress(match, stream, match.node >= 0, match.node < 0, 0 * match.node)
        return jax.lax.while_loop(lambda progress: progress.going, jump, start)

    def _land(self, match: Match, outcome: Array) -> Match:
        outcome = outcome.astype(jnp.int32)
        node, rolls, goals = outcome >> 16, outcome >> 8 & 255, (outcome & 255) - 128
        clock = jnp.maximum(match.clock - rolls, 0)
        return match._replace(node=node, clock=clock, lead=match.lead + goals)

    def _after_whistle(self, match: Match, toss: Array) -> Match:
        clock, place = self._clock, WIDE_LEAD + jnp.clip(match.lead, -WIDE_LEAD, WIDE_LEAD)
        # It is worked out at full time too, and then thrown away.
        period, start = at(clock.after, match.period * ~self.is_over(match), place, toss)
        node = at(self._moves.restart, match.node, start)
        in_play = match.in_play & at(clock.in_play > 0, period)
        return Match(period, at(clock.length, period), match.lead, node, in_play)
