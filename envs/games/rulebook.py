"""What a rulebook is made of. The clock and the score are not its business."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from dicefootball.envs.games.dice import Dice

FACES = (1, 2, 3, 4, 5, 6)


class StateOfPlay(Hashable, Protocol):
    """All that the compiler asks of a rulebook's state, which is a NamedTuple."""

    @property
    def attacker(self) -> int: ...

    @property
    def ball(self) -> str: ...


S = TypeVar("S", bound=StateOfPlay)
D = TypeVar("D", bound=Dice)


class Outcome(NamedTuple, Generic[S]):
    state: S
    commentary: str
    goal: bool = False  # for the side that was attacking


class Roll(NamedTuple, Generic[S]):
    die: str  # a key of the dice's `all_weights`
    outcomes: Sequence[Outcome[S]]  # one for each face
    by_defender: bool = False
    called: str = ""  # in observations and commentary, if not by the die's own name

    @property
    def name(self) -> str:
        return self.called or self.die


class Decision(NamedTuple, Generic[S]):
    """Names what each side is asked. If both are asked, they choose at the same time."""

    then: Callable[[int, int], S]  # from the attacker's action and the defender's
    attacker: str | None = None
    defender: str | None = None


def attacker_chooses(kind: str, first: S, second: S) -> Decision[S]:
    return Decision(lambda action, _: second if action else first, attacker=kind)


def defender_chooses(kind: str, first: S, second: S) -> Decision[S]:
    return Decision(lambda _, action: second if action else first, defender=kind)


class Pitch(NamedTuple):
    # For each value of a state's `ball`: along and across the pitch, attacking from 0 to 1.
    positions: dict[str, tuple[float, float]]
    badges: dict[str, str | int]  # for each of `holding_labels`: words, or so many yellow cards
    # A word for a keeper who has been placed, and where across the pitch.
    keeper: Callable[[Any], tuple[str, float] | None] = lambda state: None


@dataclass(frozen=True, eq=False)
class Rulebook(Generic[S, D]):
    dice: type[D]
    pitch: Pitch
    deals: Callable[[D], Sequence[S]]  # the equally likely states before the toss
    kick_off: Callable[[S, int], S]  # by this seat. It keeps what the sides hold.
    shoot_out_kick: Callable[[S, int], S]  # the same, for a penalty
    turn: Callable[[S, D], Roll[S] | Decision[S]]
    is_penalty: Callable[[S], bool]  # penalties are taken even when time is up
    extra_time: bool  # whether a tiebreak has it, before the shoot-out

    # The words that observations are made of.
    decisions: dict[str, tuple[str, str]]  # each kind, with its actions 0 and 1
    last_dice: tuple[str, ...]  # the names of the rolls that can lead to a decision
    holding: str  # what a side holds for the whole match
    holding_labels: tuple[str, ...]  # "none" comes first
    holds: Callable[[S, int, D], str]  # a seat's label


Rules = Rulebook[Any, Any]
