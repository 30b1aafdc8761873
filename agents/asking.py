"""Asks a policy what it would do: in a sample of states, or in all of them."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from dicefootball.agents.heuristics import HEURISTICS
from dicefootball.agents.network import Network
from dicefootball.envs.columns import Vectors
from dicefootball.envs.engines.match import Match, RandomChance
from dicefootball.envs.errors import InputError
from dicefootball.envs.game import HALF_LENGTH, Game
from dicefootball.envs.grid import Ints
from dicefootball.envs.observations import observer_of
from dicefootball.envs.policy import Floats, Opponent, Policy, Steady, TablePolicy, ask
from dicefootball.envs.progress import track

BATCH = 4096  # small enough for a network's layers to stay in cache
LEAST_CALLS = 32  # so that a policy which tosses one coin for a whole call is found out
ROUNDING = 1e-5
SAMPLE, SAMPLE_MATCHES = 1024, 200


class UnrepeatableError(InputError):
    """The policy's answers do not follow from the observation alone."""


def is_ours(policy: object) -> bool:
    """Our own policies can answer for any state, and always answer alike."""
    is_heuristic = any(policy is heuristic for heuristic in HEURISTICS.values())
    return is_heuristic or isinstance(policy, Steady | TablePolicy | Network)


def tabulate(game: Game, policy: Policy) -> Floats:
    """The probability of action 1 in every state.

    Someone else's policy is asked only about states that can arise, and is asked twice.
    """
    from dicefootball.solver import exact  # a policy can play without Numba

    if isinstance(policy, TablePolicy) and policy.game == game:
        return policy.table
    table, ours = exact.uniform(game), is_ours(policy)
    states = np.arange(table.size) if ours else np.flatnonzero(exact.reachable(game))
    calls = max(len(states) // BATCH, 1 if ours else LEAST_CALLS)
    batches = np.array_split(states, calls)
    _fill(table, game, policy, batches)
    if not ours and len(states):
        # Other neighbours in the batch may change a network's rounding, but no more.
        moved = _moved(table, game, policy, [states[i::calls] for i in range(calls)])
        if moved.max() > ROUNDING and (
            moved.sum() > 1e-3 * len(states)
            or _moved(table, game, policy, batches).max() > ROUNDING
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


def as_opponent(game: Game, policy: Policy) -> Opponent:
    return Opponent(policy, partial(table_if_any, game, policy))


def sample(game: Game) -> Vectors:
    """Observations at which a seat is asked, from seeded random play."""
    if seen := _sample(game) or _sample(replace(game, half_length=HALF_LENGTH)):
        return np.array(seen[:: 1 + len(seen) // (2 * SAMPLE)])
    return observer_of(game).templates[0, :1].copy()  # these dice never lead to a decision


@lru_cache(maxsize=4)
def _sample(game: Game) -> list[Vectors]:
    chance, observer, seen = RandomChance(0), observer_of(game), list[Vectors]()
    for _ in range(SAMPLE_MATCHES):
        match = Match(game, chance)
        while not match.over:
            seen += [observer.one("vector", *match.seen_from(seat)) for seat in match.asked]
            match.decide(chance.random() < 0.5, chance.random() < 0.5)
        if len(seen) >= SAMPLE:
            break
    return seen


def _fill(table: Floats, game: Game, policy: Policy, batches: list[Ints]) -> None:
    for states in track([batch for batch in batches if len(batch)], "Asking the policy"):
        cells, views = np.divmod(states, game.tables.n_asked)
        table[cells, views] = ask(policy, observer_of(game).vectors(cells, views))


def _moved(table: Floats, game: Game, policy: Policy, batches: list[Ints]) -> Floats:
    again = table.copy()
    _fill(again, game, policy, batches)
    again -= table
    return np.abs(again, out=again)
