"""All that it takes to write a game of your own. docs/own-game.md builds one step by step.

Rules are pure functions over a *state*: any small hashable value, such as a NamedTuple, whose
`attacker` is the seat that has the ball, 0 or 1. The clock and the score are ours, and are no part
of a state.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence, ValuesView
from dataclasses import KW_ONLY, dataclass, field
from types import MappingProxyType
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np

from dicefootball.support.by_value import always_packed

__all__ = ["Decision", "Field", "GameSpec", "Outcome", "Pitch", "Roll", "Rulebook"]

S = TypeVar("S", bound=Hashable)


class Outcome(NamedTuple, Generic[S]):
    """One result of a roll.

    Attributes:
        state: Where play goes on from.
        commentary: What `watch` and `play` say of it.
        goal: Whether the side that was attacking has scored.
    """

    state: S
    commentary: str = ""
    goal: bool = False


@dataclass(frozen=True)
class Roll(Generic[S]):
    """Chance picks one of up to 36 outcomes, which takes one tick of the clock.

    Attributes:
        outcomes: They are equally likely, unless `weights` or `die` is given.
        weights: A list with one number for each outcome, in proportion to its chance.
        die: In place of `weights`, the name of one of the game's `dice`.
        name: What the roll is called, if not by its die's name.
        by_defender: Whether the commentary says that the defender rolls.
    """

    outcomes: Sequence[Outcome[S]]
    weights: Sequence[float] | None = None
    _: KW_ONLY
    die: str | None = None
    name: str | None = None
    by_defender: bool = False


@dataclass(frozen=True)
class Decision(Generic[S]):
    """One side chooses action 0 or 1, or both do at once. It takes no time.

    Attributes:
        then: Gives the next state, from the attacker's action and the defender's. The action of a
            side that is not asked is 0.
        attacker: The kind of decision that the attacker is asked, if any.
        defender: The kind that the defender is asked, if any.
    """

    then: Callable[[int, int], S]
    attacker: str | None = None
    defender: str | None = None

    @classmethod
    def by_attacker(cls, kind: str, first: S, second: S) -> Self:
        """The attacker alone chooses between two states."""
        return cls(lambda action, _: second if action else first, attacker=kind)

    @classmethod
    def by_defender(cls, kind: str, first: S, second: S) -> Self:
        """The defender alone chooses between two states."""
        return cls(lambda _, action: second if action else first, defender=kind)


@dataclass(frozen=True)
class Field:
    """A part of the state that agents see. Each label gets a one-hot column, `name=label`.

    Attributes:
        name: The field named "position" is where the ball is.
        labels: Every value that it can have. "none" is always allowed, and gets no column.
        read: Gives its label, from the state, or with `per_seat` from the state and a seat.
        per_seat: Whether each seat has its own. They are seen as `my_name` and `their_name`.
    """

    name: str
    labels: Sequence[Hashable]
    read: Callable[..., Hashable]
    per_seat: bool = False

    def __post_init__(self) -> None:
        _freeze(self, "labels")


@dataclass(frozen=True, eq=False, kw_only=True)
class Rulebook(Generic[S]):
    """How a game is played. It must treat both seats alike.

    Attributes:
        starts: The equally likely states before the toss. Most games have one.
        kick_off: From a state and a seat, gives the state in which that seat starts a half.
        turn: Says what happens in a state.
        decisions: Each kind of decision, with the names of its actions 0 and 1.
        fields: What agents see. Together they must tell all decisions apart.
        shown_rolls: The names of rolls whose face is seen at the decision that follows.
        is_penalty: Whether a state is played out even when time is up.
        shoot_out_kick: As `kick_off`, for a kick of a shoot-out. A tiebreak needs it.
        extra_time: Whether a tiebreak has extra time before the shoot-out.
    """

    starts: Sequence[S]
    kick_off: Callable[[S, int], S]
    turn: Callable[[S], Roll[S] | Decision[S]]
    decisions: Mapping[str, tuple[str, str]]
    fields: Sequence[Field] = ()
    shown_rolls: Sequence[str] = ()
    is_penalty: Callable[[S], bool] | None = None
    shoot_out_kick: Callable[[S, int], S] | None = None
    extra_time: bool = False

    def __post_init__(self) -> None:
        _freeze(self, "starts", "decisions", "fields", "shown_rolls")


@dataclass(frozen=True)
class Pitch:
    """How a match is drawn.

    Attributes:
        positions: For each label of the field "position", how far along and across the pitch it
            is, from 0 to 1. The attacker plays towards 1.
        badges: For labels of per-seat fields, words to show, or a number of yellow cards.
        keeper: From a state, gives a word for the keeper's choice and a place across the pitch,
            or None if the keeper has not been placed.
    """

    positions: Mapping[str, tuple[float, float]]
    badges: Mapping[str, str | int] = field(default_factory=dict)
    keeper: Callable[[Any], tuple[str, float] | None] | None = None

    def __post_init__(self) -> None:
        _freeze(self, "positions", "badges")


@dataclass(frozen=True, eq=False, repr=False)
class GameSpec:
    """A whole game. Pass it wherever a game's name goes.

    Nothing in it can be changed. `dataclasses.replace` makes another, with some parts replaced.

    Attributes:
        name: Up to 64 letters, digits, hyphens and underscores.
        rules: Its rulebook.
        dice: The weights of each die that a roll names.
        wild: The names of the dice that a level weights. Up to ten, of up to six faces each.
        baselines: Agents that can be named. Each is a policy, or a fixed chance of action 1.
        pitch: Without one, a match is shown as text.
        training: Settings for `train`, by algorithm. The first algorithm is the default.
        questions: A report's heading for each kind of decision.
    """

    name: str
    rules: Rulebook[Any]
    _: KW_ONLY
    dice: Mapping[str, Sequence[float]] = field(default_factory=dict)
    wild: Sequence[str] = ()
    baselines: Mapping[str, Any] = field(default_factory=dict)
    pitch: Pitch | None = None
    training: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    questions: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _freeze(self, "dice", "wild", "baselines", "training", "questions")

    def __repr__(self) -> str:
        return f"GameSpec({self.name!r})"

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _freeze(owner: object, *names: str) -> None:
    for name in names:
        object.__setattr__(owner, name, _frozen(getattr(owner, name)))


def _frozen(given: Any) -> Any:
    """A copy that cannot be changed. Anything else is left for the compiler to judge."""
    if isinstance(given, Mapping):
        return MappingProxyType({key: _frozen(value) for key, value in given.items()})
    if isinstance(given, list | ValuesView) or (isinstance(given, np.ndarray) and given.ndim):
        return tuple(given)
    return given


always_packed(GameSpec)
