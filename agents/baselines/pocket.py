"""Pocket's baselines, and a hand-written policy for each game, meant to be copied.

In your copy, `column = dicefootball.columns(GAME)` names the columns, and a policy returns
`np.stack([1 - p, p], axis=1)`, where p is its chance of action 1.
"""

import numpy as np

from dicefootball.agents.baselines import named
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


def weigh_the_dice(observations: Vectors) -> Floats:
    """Works out each choice's chance of a goal soon, with a guess at what open play is worth."""
    see = named("pocket_wild", observations)
    shoot, highlights, goalie, tackle = (observations[:, -24:].T.reshape(4, 6, -1) + 1) / 6
    from_goalie = goalie[0] + goalie[1] + goalie[2] * OPEN_PLAY
    from_shoot = (shoot[4] + shoot[5] * from_goalie) / (1 - shoot[0])
    from_highlights = (highlights[2] + highlights[3]) * from_shoot + highlights[4] * from_goalie
    from_highlights += (highlights[0] + highlights[5]) * OPEN_PLAY * 2 / 3
    won, play_on, foul = tackle[0] + tackle[1], tackle[2] + tackle[3], tackle[4] + tackle[5]
    in_the_area = foul * (1 - goalie[2] - goalie[3]) + play_on * OPEN_PLAY < from_goalie
    late = see["clock"] < 0.07  # four rolls or fewer: too few for open play, but not a free kick
    elsewhere = won > foul * np.where(late, 2, from_highlights / 3)
    defending = np.where(see["decision=area"] > 0, in_the_area, elsewhere)
    return two_actions(
        np.where(see["decision=free_kick"] > 0, from_shoot > from_highlights, defending)
    )


OPEN_PLAY = 0.2  # a guess at the chance that a forward's possession ends in a goal
NEVER_TACKLE = Stationary(never_tackle)
