"""Pocket's baselines, and a hand-written policy for each game, meant to be copied.

In your copy, `column = dicefootball.columns(GAME)` names the columns, and a policy returns
`np.stack([1 - p, p], axis=1)`, where p is its chance of action 1.
"""

from dicefootball.agents.baselines import SECOND, named
from dicefootball.envs.columns import columns_of
from dicefootball.envs.policy import Stationary, two_actions
from dicefootball.support.arrays import Floats, Vectors


def never_tackle(observations: Vectors) -> Floats:
    return two_actions(observations[:, columns_of("pocket").index["decision=free_kick"]])


def tackle_until_late(observations: Vectors) -> Floats:
    """Always tackles and shoots, but risks no free kick on the wing as a half runs out."""
    see = named("pocket", observations)
    late = see["clock"] < 0.09  # five rolls or fewer: the column is rolls left / 60
    return two_actions(~(late & (see["position=wing"] > 0)))


def tackle_with_care(observations: Vectors) -> Floats:
    """Under a strict referee, never tackles in the area or on the wing, and shoots free kicks."""
    see = named("pocket", observations)
    return two_actions(see["position=area"] + see["position=wing"] == 0)


BASELINES = {"always-tackle": SECOND, "never-tackle": Stationary(never_tackle)}
HEURISTICS = {"pocket": tackle_until_late, "pocket_strict": tackle_with_care}
