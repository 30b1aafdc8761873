"""Hand-written policies for Pocket, which are meant to be copied."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import dicefootball

Array = NDArray[Any]
COLUMNS = dicefootball.columns("pocket")
OPEN_PLAY = 0.2  # a guess at the chance that a forward's possession ends in a goal


def named(observations: Array) -> dict[str, Array]:
    """Each column by its name. A wild game has more, which come last."""
    return dict(zip(COLUMNS, observations.T, strict=False))


def two_actions(chance: Array) -> Array:
    """Both actions' probabilities, from that of action 1."""
    second = chance.astype(float)
    return np.stack([1 - second, second], axis=1)


def never_tackle(observations: Array) -> Array:
    return two_actions(named(observations)["decision=free_kick"])


def tackle_until_late(observations: Array) -> Array:
    """Always tackles and shoots, but risks no free kick on the wing as a half runs out."""
    see = named(observations)
    late = see["clock"] < 0.09  # five rolls or fewer: the column is rolls left / 60
    return two_actions(~(late & (see["position=wing"] > 0)))


def tackle_with_care(observations: Array) -> Array:
    """Under a strict referee, never tackles in the area or on the wing, and shoots free kicks."""
    see = named(observations)
    return two_actions(see["position=area"] + see["position=wing"] == 0)


def weigh_the_dice(observations: Array) -> Array:
    """Works out each choice's chance of a goal soon, with a guess at what open play is worth."""
    see = named(observations)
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
