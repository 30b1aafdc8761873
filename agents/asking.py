"""Asks a policy what it would do: in a sample of states, or in all of them."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from dicefootball.agents import baselines
from dicefootball.agents.mixes import Mix
from dicefootball.agents.network import Network
from dicefootball.envs.engines.match import Match, RandomChance
from dicefootball.envs.engines.opponent import Opponent
from dicefootball.envs.model.clock import HALF_LENGTH
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State
from dicefootball.envs.observations import observer_of
from dicefootball.envs.policy import Policy, Stationary, ask
from dicefootball.envs.tabular import LevelTables, TablePolicy
from dicefootball.support.arrays import Floats, Ints, Vectors
from dicefootball.support.errors import InputError
from dicefootball.support.progress import track

BATCH = 4096  # small enough for a network's layers to stay in cache
LEAST_CALLS = 32  # so that a policy which tosses one coin for a whole call is found out
ROUNDING = 1e-5
SAMPLE, SAMPLE_MATCHES = 1024, 200


class UnrepeatableError(InputError):
    """The policy's answers do not follow from the observation alone."""


def is_ours(policy: object) -> bool:
    """Our own policies can answer for any state, and always answer alike."""
    is_heuristic = str(getattr(policy, "__module__", "")).startswith(baselines.__name__)
    return is_heuristic or isinstance(policy, Stationary | TablePolicy | LevelTables | Network)


def tabulate(game: Game, policy: Policy) -> Floats:
    """The probability of action 1 in every state of one level.

    Someone else's policy is asked only about states that can arise, and is asked twice.
    """
    from dicefootball.solver import exact  # a policy can play without Numba

    if isinstance(policy, TablePolicy) and policy.game == game:
        return policy.table
    exact.check_solvable(game)
    if isinstance(policy, LevelTables) and policy.game.on(game.levels) == game:
        return policy.table_of(game)
    if is_ours(policy):
        states = np.arange(math.prod(game.table_shape))
        return _answers(game, policy, np.array_split(states, 1 + len(states) // BATCH))
    states = np.flatnonzero(exact.reachable(game))
    batches = np.array_split(states, calls := max(len(states) // BATCH, LEAST_CALLS))
    table = _answers(game, policy, batches)
    # Other neighbours in the batch may change a network's rounding, but no more.
    moved = abs(table - _answers(game, policy, [states[i::calls] for i in range(calls)]))
    if (moved > ROUNDING).any() and (
        moved.sum() > 1e-3 * len(states)
        or abs(table - _answers(game, policy, batches)).max() > ROUNDING
    ):
        raise UnrepeatableError(
            "The policy answers differently when asked again: it samples its action, keeps "
            "state, or mixes up the rows of a batch. Exact measures need the probabilities "
            "that it samples from. To play it as written, use match --sample N."
        )
    return table


def table_if_any(game: Game, policy: Policy) -> Floats | None:
    """None if the game is too big to tabulate, or the policy must be asked every time."""
    from dicefootball.solver.exact import solvable

    with suppress(UnrepeatableError):
        return tabulate(game, policy) if solvable(game) else None
    return None


def as_opponent(game: Game, mix: Mix[Policy]) -> Opponent:
    lone = partial(table_if_any, game, mix.members[0]) if len(mix) == 1 else None
    return Opponent(mix.members, mix.shares, lone)


def sample(game: Game) -> Vectors:
    """Observations at which a seat is asked, from seeded random play."""
    if seen := _sample(game) or _sample(replace(game, half_length=HALF_LENGTH)):
        return np.array(seen[:: 1 + len(seen) // (2 * SAMPLE)])
    return observer_of(game).templates[0, :1].copy()  # these dice never lead to a decision


@lru_cache(maxsize=4)
def _sample(game: Game) -> list[Vectors]:
    chance, observer, seen = RandomChance(0), observer_of(game), list[Vectors]()
    for _ in range(SAMPLE_MATCHES):
        match = Match(game, chance, level=chance.choice(game.levels) if game.levels else None)
        while not match.over:
            seen += [observer.one(match.seen_by(seat)) for seat in match.asked]
            match.decide(chance.random() < 0.5, chance.random() < 0.5)
        if len(seen) >= SAMPLE:
            break
    return seen


def _answers(game: Game, policy: Policy, batches: list[Ints]) -> Floats:
    table = np.full(game.table_shape, 0.5)
    for batch in track([batch for batch in batches if len(batch)], "Asking the policy"):
        states = State.at(game, *np.divmod(batch, game.tables.n_asked))
        table.put(batch, ask(policy, observer_of(game).vectors(states)))
    return table
