"""A mix of agents, of which each match draws one."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Generic, TypeVar

import numpy as np

from dicefootball.support.errors import InputError

PREFIX, MAX_MEMBERS = "mix:", 1000
T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True, eq=False)
class Mix(Generic[T]):
    """Also how the code holds a lone agent, or its table: as a mix of one."""

    members: Sequence[T]
    shares: Sequence[float] = (1.0,)

    def __iter__(self) -> Iterator[tuple[T, float]]:
        return zip(self.members, self.shares, strict=True)

    def __len__(self) -> int:
        return len(self.members)

    def map(self, function: Callable[[T], U]) -> "Mix[U]":
        return Mix([function(member) for member in self.members], self.shares)

    def mean(self, function: Callable[[T], float]) -> float:
        return sum(share * function(member) for member, share in self)

    def draw(self, rng: np.random.Generator) -> T:
        return self.members[rng.choice(len(self), p=self.shares) if len(self) > 1 else 0]


def as_mix(agent: Any) -> Mix[Any]:
    return agent if isinstance(agent, Mix) else Mix([agent])


def weighted(entries: Iterable[tuple[Any, float]]) -> Mix[Any]:
    """A member that is itself a mix is spread out, and one with no weight is dropped."""
    members, weights = list[Any](), list[float]()
    for entry in entries:
        if not (isinstance(entry, tuple | list) and len(entry) == 2):
            raise InputError(f"A mix is a list of (agent, weight) pairs, not of {entry!r:.60}.")
        agent, weight = entry
        if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
            raise InputError(f"A weight is a finite number of 0 or more, not {weight!r:.60}.")
        for member, share in as_mix(agent) if weight else ():
            members.append(member)
            weights.append(share * float(weight))
    if not 0 < sum(weights) < math.inf or len(members) > MAX_MEMBERS:
        raise InputError(
            f"A mix has 1 to {MAX_MEMBERS:,} members, whose weights have a finite sum above 0."
        )
    return Mix(members, np.divide(weights, np.sum(weights)).tolist())


def is_mix(word: object) -> bool:
    """Without a comma or a weight, `mix:name` is an agent in the user's own mix.py."""
    return isinstance(word, str) and word.startswith(PREFIX) and ("," in word or "@" in word)


def entries_of(word: str) -> list[tuple[str, float]]:
    """The members of `mix:AGENT@WEIGHT,AGENT`, where a weight left out is 1."""
    entries = []
    for part in map(str.strip, word.removeprefix(PREFIX).split(",")):
        agent, sign, weight = part.rpartition("@")
        if not sign or os.path.exists(part):  # noqa: PTH110 (Path.exists fails on long words)
            agent, weight = part, "1"
        try:
            entries.append((agent.strip(), float(weight)))
        except ValueError:
            raise InputError(f"In {word:.200}, the weight of {agent!r} is not a number.") from None
        if is_mix(agent):
            raise InputError(f"In {word:.200}, write the members of both mixes as one list.")
    return entries
