"""The policy contract, and policies as tables."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dicefootball.envs.columns import Vectors
from dicefootball.envs.errors import InputError
from dicefootball.envs.game import Game
from dicefootball.envs.observations import observer_of
from dicefootball.envs.progress import track

Floats = NDArray[np.float64]
Policy = Callable[[Vectors], ArrayLike]
"""Maps vector observations, float32[n, d], to action probabilities, [n, 2].

It answers each row on its own, and the same way every time.
"""

BATCH = 4096  # small enough for a network's layers to stay in cache
CONTRACT = "A policy returns [n, 2] probabilities: each row is zero or more and adds up to 1."


def ask(policy: Policy, observations: Vectors) -> Floats:
    """The probability of action 1 for each observation."""
    return checked(policy(observations), len(observations))


def checked(answer: Any, n: int) -> Floats:
    try:
        rows = np.asarray(answer, np.float64)
    except (TypeError, ValueError, RuntimeError):
        raise InputError(f"The policy returned a {type(answer).__name__}. {CONTRACT}") from None
    if rows.shape != (n, 2):
        raise InputError(f"The policy returned the shape {rows.shape}, not ({n}, 2). {CONTRACT}")
    first, second = rows.T
    total = first + second
    valid = (abs(total - 1) <= 1e-4) & (first >= 0) & (second >= 0)
    if not valid.all():
        row = rows[valid.argmin()]
        fault = "NaN" if np.isnan(row).any() else f"the row {row.tolist()}"
        raise InputError(f"The policy returned {fault}. {CONTRACT}")
    chance: Floats = second / total
    return chance


def checked_action(action: Any) -> int:
    try:
        if (number := operator.index(action)) in (0, 1):
            return number
    except TypeError:
        pass
    raise InputError(f"An action must be the integer 0 or 1, not {action!r}.")


def checked_opponent(opponent: Policy) -> Policy:
    if not callable(opponent):
        raise InputError(f"Expected a policy, not {opponent!r}. load_agent makes one from a name.")
    return opponent


def two_actions(chance: ArrayLike) -> Floats:
    """Rows of probabilities, from the probability of action 1."""
    second = np.asarray(chance, np.float64)
    return np.stack([1 - second, second], axis=-1)


@dataclass(frozen=True)
class Steady:
    """A policy that promises to ignore the lead, the clock and the period.

    The batch engine can then treat its decisions as just more dice.
    """

    policy: Policy

    def __call__(self, observations: Vectors) -> ArrayLike:
        return self.policy(observations)


@dataclass(frozen=True, eq=False)
class TablePolicy:
    """A policy for one game and one set of options."""

    game: Game
    table: Floats  # [cell, view that asks seat 0] the probability of action 1

    def __call__(self, observations: Vectors) -> Floats:
        cells, views = observer_of(self.game).locate(np.asarray(observations))
        asked = views < self.game.tables.n_asked
        chance = np.full(len(views), 0.5)
        chance[asked] = self.table[cells[asked], views[asked]]
        return two_actions(chance)

    def __deepcopy__(self, memo: object) -> Self:
        return self


def tabulate(game: Game, policy: Policy) -> Floats:
    """Asks a policy about every state, and gives the probability of action 1 in each."""
    if isinstance(policy, TablePolicy) and policy.game == game:
        return policy.table
    table = np.empty(game.table_shape)
    if table.size == 0:
        return table
    observer, views = observer_of(game), np.arange(game.tables.n_asked)
    stride = max(1, BATCH // len(views))
    for start in track(range(0, len(table), stride), "Asking the policy"):
        cells = np.arange(start, min(start + stride, len(table)))
        vectors = observer.vectors(cells[:, None], views)
        table[cells] = ask(policy, vectors.reshape(-1, vectors.shape[-1])).reshape(len(cells), -1)
    return table
