"""A hand-written policy for each game, meant to be copied.

In your copy, `column = dicefootball.columns(GAME)` names the columns, and a policy returns
`np.stack([1 - p, p], axis=1)`, where p is its chance of action 1.
"""

import numpy as np

from dicefootball.envs.columns import Vectors, columns_of
from dicefootball.envs.policy import Floats, Policy, two_actions


def named(rulebook: str, observations: Vectors) -> dict[str, Vectors]:
    return {name: observations[:, i] for name, i in columns_of(rulebook).index.items()}


def read_the_die(observations: Vectors) -> Floats:
    """Guards the side of the likelier face. Die 0 favours high faces, and die 1 low ones."""
    see = named("torino", observations)
    higher_face_is_odd = see["position=shirt 8"] + see["position=right corner"] > 0
    evens = (see["their_die=die 0"] > 0) != higher_face_is_odd
    # Shirt 8 scores on 2 or 5, and shirt 10 on 1 or 4. The keeper will cover the likelier.
    shirt_10 = see["my_die=die 1"] > 0
    return two_actions(np.where(see["decision=pass"] > 0, shirt_10, evens))


def keep_them_guessing(observations: Vectors) -> Floats:
    """Mixes everywhere. From shirts 7 and 9 a 6 is on target, which makes die 1 the bigger threat.

    So there the keeper mostly guards evens, and the shooter, who knows it, mostly takes die 0.
    """
    see = named("torino", observations)
    six_scores = see["position=shirt 7"] + see["position=shirt 9"] > 0
    evens, die_1 = np.where(six_scores, 0.7, 0.5), np.where(six_scores, 0.25, 0.45)
    shot = np.where(see["decision=keeper"] > 0, evens, die_1)
    return two_actions(np.where(see["decision=pass"] > 0, 1, shot))


def tackle_until_late(observations: Vectors) -> Floats:
    """Always tackles and shoots, but risks no free kick on the wing as a half runs out."""
    see = named("pocket", observations)
    late = see["clock"] < 0.09  # five rolls or fewer: the column is rolls left / 60
    return two_actions(~(late & (see["position=wing"] > 0)))


def tackle_with_care(observations: Vectors) -> Floats:
    """Under a strict referee, never tackles in the area or on the wing, and shoots free kicks."""
    see = named("pocket", observations)
    return two_actions(see["position=area"] + see["position=wing"] == 0)


HEURISTICS: dict[str, Policy] = {
    "torino": read_the_die,
    "torino_loaded": read_the_die,
    "torino_aimed": keep_them_guessing,
    "pocket": tackle_until_late,
    "pocket_strict": tackle_with_care,
}
