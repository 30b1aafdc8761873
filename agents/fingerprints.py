"""Says whether an agent is the one that it was.

Code can read any file, so no list of files can show that it is unchanged. It is known by what it
plays instead.
"""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dicefootball.agents import asking
from dicefootball.agents.code import Coded
from dicefootball.agents.saved import WEIGHTS
from dicefootball.agents.sources import BEST_RESPONSE, source_of
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy, ask
from dicefootball.solver.exact import solvable
from dicefootball.support.arrays import Floats


class Fingerprint(NamedTuple):
    """Of a policy. It allows for the rounding of another machine."""

    origin: str
    answers: tuple[float, ...] = ()  # a few weighted sums of all its probabilities

    def matches(self, other: "Fingerprint") -> bool:
        alike = self.origin == other.origin and len(self.answers) == len(other.answers)
        return alike and np.allclose(self.answers, other.answers, rtol=0, atol=1e-3)


def origin(game: Game, agent: Any) -> str | None:
    """What settles all that an agent is: a built-in name, or the digest of a run's weights."""
    if not isinstance(agent, str | os.PathLike):
        return None
    kind, place, _, responses = source_of(game, agent)
    if kind == "folder" and Path(place, WEIGHTS).is_file():
        return BEST_RESPONSE * responses + _digest(Path(place, WEIGHTS))
    return BEST_RESPONSE * responses + place if kind == "built-in" else None


def exact_fingerprint(known: str | None, tables: Iterable[Floats] | None) -> str | None:
    """From an agent's origin and each level's table. With neither, a change cannot be ruled out."""
    if known is None and tables is None:
        return None
    digest = hashlib.sha256((known or "").encode())
    for table in tables or ():
        digest.update(table.data)
    return digest.hexdigest()


def fingerprint(game: Game, agent: Any, policy: Policy) -> Fingerprint:
    """`policy` is `agent`, loaded. One that samples its actions is known by its source alone."""
    if known := origin(game, agent):
        return Fingerprint(known)
    level = game.level(0)
    answers = asking.table_if_any(level, policy) if solvable(level) else _sampled(game, policy)
    if answers is None:
        files: list[Path] = policy.code.files if isinstance(policy, Coded) else []
        return Fingerprint(" ".join(["samples", *sorted(map(_digest, files))]))
    scattered = np.arange(answers.size) ** 2 % 1_000_003
    return Fingerprint("", tuple(float(answers.ravel() @ np.cos(k * scattered)) for k in (1, 2, 3)))


def _sampled(game: Game, policy: Policy) -> Floats | None:
    first, second = (ask(policy, asking.sample(game)) for _ in range(2))
    return first if np.allclose(first, second, rtol=0, atol=asking.ROUNDING) else None


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
