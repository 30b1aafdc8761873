"""The error for a user's mistake, and the checks that raise it."""

import operator
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec
from numbers import Real

import numpy as np

EXTRAS = {
    "train": ("stable_baselines3", "torch", "tensorboard", "tomli_w"),
    "render": ("pygame", "PIL"),
    "sweep": ("distributed",),
    "openspiel": ("pyspiel",),
    "jax": ("jax",),
}


class InputError(ValueError):
    """Something that the caller gave us cannot be used. The message names the cause and the fix."""


class MissingExtraError(InputError, ImportError):
    """A feature needs packages that are not installed."""


def unknown(kind: str, name: object, choices: Iterable[object]) -> InputError:
    valid = [str(choice) for choice in choices]
    nearest = get_close_matches(str(name).lower(), valid, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(valid)}.")


def one_of(kind: str, name: str, choices: Iterable[str]) -> str:
    valid = list(choices)
    if name not in valid:
        raise unknown(kind, name, valid)
    return name


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    try:  # an array of no dimensions will do, from NumPy or from JAX
        whole = None if isinstance(value, bool) else operator.index(value)  # type: ignore[arg-type]
    except TypeError:
        whole = None
    if whole is None or whole < low or (high is not None and whole > high):
        span = f"of {low:,} or more" if high is None else f"from {low:,} to {high:,}"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}.")
    return whole


def seconds(name: str, value: object) -> float:
    if not (isinstance(value, Real) and float(value) > 0):
        raise InputError(f"{name} must be a number of seconds above 0, not {value!r:.60}.")
    return float(value)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def require(extra: str) -> None:
    for module in EXTRAS[extra]:
        if find_spec(module) is None:
            raise MissingExtraError(
                f"This needs {module}. In a clone of dicefootball, run: pip install '.[{extra}]' "
                f"(or: pip install 'dicefootball[{extra}] @ git+URL', with the repository's URL)."
            )
