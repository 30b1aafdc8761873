"""Checks the arrays that an audit is given."""

from typing import Any, NamedTuple

import numpy as np

from dicefootball.support.arrays import Flags, Floats, Ints, Vectors, as_array
from dicefootball.support.errors import InputError


class Samples(NamedTuple):
    """Each is [env, step, seat]."""

    rows: Ints
    actions: Ints
    advantages: Floats  # 0 where the learner does not train
    trained: Flags


def checked_array(name: str, given: Any) -> Vectors:
    try:
        return as_array(given, np.float32)
    except (TypeError, ValueError, RuntimeError):
        raise InputError(
            f"{name} must be one array of numbers, not this {type(given).__name__}."
        ) from None


def checked_samples(
    rows: Ints, actions: Any, advantages: Any, mask: Any, both_seats: bool
) -> Samples:
    if rows.ndim < 2 or rows.shape[2:] != ((2,) if both_seats else ()):
        wanted = "[steps, envs, 2, d]" if both_seats else "[steps, envs, d]"
        raise InputError(
            f"The observations must be {wanted}, but their leading shape is {rows.shape}. Do not "
            "flatten or shuffle them, and give a lone env an axis of length 1."
        )
    given = {"actions": actions, "advantages": advantages}
    given["mask"] = np.ones(rows.shape) if mask is None else mask
    actions, advantages, mask = (_shaped(*pair, rows.shape) for pair in given.items())
    if not np.isin(mask, (0, 1)).all():
        raise InputError("The mask must hold only True and False.")
    if not np.isfinite(advantages[mask == 1]).all():
        raise InputError("The advantages hold NaN or infinity, at samples that are trained on.")
    if not np.isin(actions[mask == 1], (0, 1)).all():
        raise InputError(
            "The actions must be 0 or 1. The order is observations, actions, advantages."
        )
    arrays = rows, (actions == 1).astype(np.int64), np.where(mask, advantages, 0), mask == 1
    return Samples._make(np.atleast_3d(array).swapaxes(0, 1) for array in arrays)


def _shaped(name: str, given: Any, shape: tuple[int, ...]) -> Floats:
    array = checked_array(name, given)
    if array.shape not in (shape, (*shape, 1)):  # many libraries keep a last axis of 1
        raise InputError(
            f"The {name} must have the shape {shape}, as the observations do, not {array.shape}."
        )
    return array.reshape(shape).astype(np.float64)
