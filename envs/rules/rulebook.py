"""What a rulebook is made of. The clock and the score are not its business."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

FACES = (1, 2, 3, 4, 5, 6)


class Position(Protocol):
    """All that the compiler asks of a rulebook's state."""

    @property
    def attacker(self) -> int: ...

    @property
    def ball(self) -> str: ...


S = TypeVar("S", bound=Position)
D = TypeVar("D")


class Outcome(NamedTuple, Generic[S]):
    state: S
    commentary: str
    goal: bool = False  # for the side that was attacking


class Roll(NamedTuple, Generic[S]):
    die: str
    outcomes: Sequence[Outcome[S]]  # one for each face
    weights: Sequence[float] = (1, 1, 1, 1, 1, 1)
    by_defender: bool = False


class Decision(NamedTuple, Generic[S]):
    """Names what each side is asked. If both are asked, they choose at the same time."""

    then: Callable[[int, int], S]  # from the attacker's action and the defender's
    attacker: str | None = None
    defender: str | None = None


def attacker_chooses(kind: str, first: S, second: S) -> Decision[S]:
    return Decision(lambda action, _: second if action else first, attacker=kind)


def defender_chooses(kind: str, first: S, second: S) -> Decision[S]:
    return Decision(lambda _, action: second if action else first, defender=kind)


@dataclass(frozen=True)
class Rulebook(Generic[S, D]):
    deals: Callable[[D], Sequence[S]]  # the equally likely states before the toss
    kick_off: Callable[[S, int], S]
    shoot_out_kick: Callable[[S, int], S]
    turn: Callable[[S, D], Roll[S] | Decision[S]]
    is_penalty: Callable[[S], bool]  # penalties are taken even when time is up
    extra_time: bool

    # The words that observations are made of.
    decisions: dict[str, tuple[str, str]]  # each kind, with its actions 0 and 1
    positions: tuple[str, ...]  # where the ball can be
    last_dice: tuple[str, ...]  # the dice that can lead to a decision
    holding: str  # what a side holds for the whole match
    holding_labels: tuple[str, ...]
    holds: Callable[[S, int, D], str]
