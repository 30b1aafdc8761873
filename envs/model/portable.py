"""A user's game as plain data, which runs none of their rules and can go to any process."""

import copyreg
import pickle
from dataclasses import fields, replace
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from dicefootball.envs.model.declarations import labels_of
from dicefootball.envs.model.tables import compile_tables
from dicefootball.rules import Decision, Field, GameSpec, Outcome, Roll
from dicefootball.support.by_value import packed


class Numbered(NamedTuple):
    """Stands for one of the user's states."""

    attacker: int
    number: int


class Answers(dict[Any, Any]):
    """Stands for one of the user's functions. It holds the answer to each tuple of arguments."""

    def __call__(self, *arguments: Any) -> Any:
        return self[arguments]


@lru_cache(maxsize=16)
def portable(spec: GameSpec) -> GameSpec:
    """It compiles to the same tables."""
    rules, readings = spec.rules, compile_tables(spec).readings
    numbered = {state: Numbered(state.attacker, i) for i, state in enumerate(readings)}
    turn, kick_off, shoot_out_kick, is_penalty, keeper = (Answers() for _ in range(5))
    read = {field.name: Answers() for field in rules.fields}
    for own, reading in readings.items():
        state, following = numbered[own], [numbered[later] for later in reading.following]
        turn[state,] = _leading_to(following, reading.turn)
        is_penalty[state,], keeper[state,] = reading.is_penalty, reading.keeper
        for seat in (0, 1):
            kick_off[state, seat] = numbered[reading.restarts[seat]]
            shoot_out_kick[state, seat] = numbered[reading.restarts[2 + seat]]
            for name, labels in reading.labels.items():
                read[name][state, seat] = read[name][state,] = labels[seat]

    plain = replace(
        rules,
        starts=[numbered[state] for state in rules.starts],
        kick_off=kick_off,
        turn=turn,
        fields=[Field(x.name, labels_of(x)[1:], read[x.name], x.per_seat) for x in rules.fields],
        is_penalty=is_penalty,
        shoot_out_kick=shoot_out_kick if rules.shoot_out_kick else None,
    )
    return replace(spec, rules=plain, pitch=spec.pitch and replace(spec.pitch, keeper=keeper))


def _leading_to(following: list[Numbered], turn: Roll[Any] | Decision[Any]) -> Any:
    if isinstance(turn, Decision):
        return replace(turn, then=Answers(zip(product((0, 1), (0, 1)), following, strict=True)))
    outcomes = [
        Outcome(state, str(outcome.commentary), bool(outcome.goal))
        for state, outcome in zip(following, turn.outcomes, strict=False)
    ]
    return replace(turn, outcomes=outcomes)


@lru_cache(maxsize=16)
def _reduced(spec: GameSpec) -> tuple[Any, ...]:
    parts = {part.name: getattr(portable(spec), part.name) for part in fields(GameSpec)}
    return _restored, (packed(parts, f"The baselines of {spec.name}"),)


@lru_cache(maxsize=16)
def _restored(parts: bytes) -> GameSpec:
    """A process compiles a game once, however many envs or jobs bring it."""
    return GameSpec(**pickle.loads(parts))


copyreg.pickle(GameSpec, _reduced)
