"""Checks what a user's game declares, before any of its rules run."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from dicefootball.envs.games import IDS
from dicefootball.rules import Field, GameSpec, Pitch, Rulebook
from dicefootball.support.code import NamedCode
from dicefootball.support.errors import InputError

FACES = 6
MAX_LABELS = 500  # of all fields and decisions together
NONE, POSITION = "none", "position"
OUR_FIELDS = (
    *("possession", "decision", "last_die", "last_face", "period", "next_kick_off"),
    *("my_kicks", "their_kicks", "lead", "clock", "chance", "chances"),
)
OUR_AGENTS = ("random", "optimal", "pretrained", "self")


class RulebookError(InputError):
    """The rules are of a kind that the engines or the solver cannot support."""


def seen_as(field: Field) -> tuple[str, ...]:
    """Its names in an observation."""
    return (f"my_{field.name}", f"their_{field.name}") if field.per_seat else (field.name,)


def labels_of(field: Field) -> tuple[str, ...]:
    """As text, with "none" first."""
    return NONE, *(str(label) for label in field.labels if label != NONE)


def check_declarations(spec: GameSpec) -> None:
    if not _matches(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", spec.name) or spec.name.lower() in IDS:
        raise RulebookError(
            f"A game cannot be named {spec.name!r:.80}. Use up to 64 letters, digits, hyphens and "
            "underscores, and not the name of one of our games."
        )
    _check_type("rules", spec.rules, Rulebook)
    for part in "dice", "baselines", "training":
        _check_type(part, getattr(spec, part), Mapping)
    _check_rulebook(spec.rules)
    for die, weights in spec.dice.items():
        if fault := fault_in_weights(weights):
            raise RulebookError(f"The die {die!r} {fault}.")
    for name, baseline in spec.baselines.items():
        _check_baseline(name, baseline)
    if spec.pitch is not None:
        _check_pitch(spec.pitch, spec.rules.fields)


def fault_in_weights(weights: Any) -> str | None:
    if not _is_list(weights) or not 1 <= len(weights) <= FACES:
        return f"needs a list of one to six weights, not {weights!r:.80}"
    if not all(isinstance(w, Real) and 0 <= float(w) <= 1e12 for w in weights):
        return f"has the weights {weights!r:.80}, but each must be a number from 0 to 1e12"
    return None if math.fsum(weights) > 0 else "has weights that are all zero"


def _check_rulebook(rules: Rulebook[Any]) -> None:
    # A state may itself be a tuple, so a lone one would pass for a list.
    if not _is_list(rules.starts) or not rules.starts or hasattr(rules.starts, "attacker"):
        raise RulebookError(f"starts must be a list of states, not {rules.starts!r:.80}.")
    _check_type("decisions", rules.decisions, Mapping)
    for kind, actions in rules.decisions.items():
        is_pair = _is_list(actions) and len(actions) == 2
        if not (is_pair and all(isinstance(action, str) for action in actions)):
            raise RulebookError(
                f"The decision {kind!r} needs the names of two actions, not {actions!r:.80}."
            )
    for part in "fields", "shown_rolls":
        if not _is_list(getattr(rules, part)):
            raise RulebookError(f"{part} must be a list, not {getattr(rules, part)!r:.80}.")
    for field in rules.fields:
        _check_type("Each field", field, Field)
        if not _is_list(field.labels) or len(field.labels) > MAX_LABELS:
            raise RulebookError(f"The field {field.name!r} needs a list of up to 500 labels.")
        _check_distinct(f"label of {field.name!r}", labels_of(field))

    names = [name for field in rules.fields for name in seen_as(field)]
    for name in (*(field.name for field in rules.fields), *rules.decisions, *rules.shown_rolls):
        if not _matches(r"[\w][\w -]{0,63}", name):
            raise RulebookError(
                f"{name!r:.80} cannot be the name of a field, a decision or a roll. Use up to 64 "
                "letters, digits, spaces, hyphens and underscores."
            )
    _check_distinct("name of a field", [*OUR_FIELDS, *names])
    _check_distinct("name of a decision", [NONE, *rules.decisions])
    _check_distinct("name of a shown roll", [NONE, *rules.shown_rolls])
    count = len(rules.decisions) + sum(len(seen_as(x)) * len(x.labels) for x in rules.fields)
    if count > MAX_LABELS:
        raise RulebookError(f"It has {count:,} labels in all, and the limit is {MAX_LABELS}.")


def _check_baseline(name: str, baseline: Any) -> None:
    if not _matches(r"[a-z0-9][a-z0-9_-]*", name) or name in OUR_AGENTS:
        raise RulebookError(
            f"A baseline cannot be named {name!r:.80}. Use lower-case letters, digits, hyphens and "
            f"underscores, and none of {', '.join(OUR_AGENTS)}."
        )
    is_policy = callable(baseline) or isinstance(baseline, NamedCode)
    if not (is_policy or (isinstance(baseline, Real) and 0 <= float(baseline) <= 1)):
        raise RulebookError(
            f"The baseline {name!r} must be a policy, or a chance of action 1 from 0 to 1, "
            f"not {baseline!r:.80}."
        )


def _check_pitch(pitch: Pitch, fields: Sequence[Field]) -> None:
    _check_type("pitch", pitch, Pitch)
    position = next((field for field in fields if seen_as(field) == (POSITION,)), None)
    if position is None:
        raise RulebookError('A pitch needs a field named "position", which both seats share.')
    for label in labels_of(position)[1:]:
        spot = pitch.positions.get(label, ())
        if len(spot) != 2 or not all(0 <= part <= 1 for part in spot):
            raise RulebookError(f"The pitch needs two numbers from 0 to 1 for {label!r}.")


def _check_type(what: str, given: object, wanted: type) -> None:
    if not isinstance(given, wanted):
        kind = "dict" if wanted is Mapping else wanted.__name__
        raise RulebookError(f"{what} must be a {kind}, not {given!r:.80}.")


def _check_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise RulebookError(f"{name!r} cannot be the {what}, since it is already taken.")


def _is_list(given: object) -> bool:
    return isinstance(given, Sequence) and not isinstance(given, str)


def _matches(pattern: str, name: object) -> bool:
    return isinstance(name, str) and re.fullmatch(pattern, name) is not None
