"""Torino's baselines, and a hand-written policy for each game, meant to be copied.

In your copy, `column = dicefootball.columns(GAME)` names the columns, and a policy returns
`np.stack([1 - p, p], axis=1)`, where p is its chance of action 1.
"""

import numpy as np

from dicefootball.agents.baselines import named
from dicefootball.envs.games.torino.rules import ON_TARGET
from dicefootball.envs.policy import two_actions
from dicefootball.solver.matrix_games import assured, best_mean
from dicefootball.support.arrays import Floats, Vectors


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


def work_out_the_odds(observations: Vectors) -> Floats:
    """Plays each shot as a matrix game for its goal alone, with no thought of corners or clock."""
    see, n = named("torino_wild", observations), len(observations)
    chances = (observations[:, -12:].reshape(n, 2, 6) + 1) / 6

    def terms(on_target: Vectors) -> tuple[Vectors, ...]:
        """Of the shooter's chance to score. A keeper on odds is beaten by an even face."""
        evens, odds = ((chances * on_target[:, None])[..., i::2].sum(axis=2) for i in (1, 0))
        (p, r), (q, s) = evens.T, odds.T  # with die 0, and with die 1
        return p + q + r + s, r + s - p - q, q + s - p - r, p + s - q - r

    def worth(place: str) -> Vectors:
        mean, a, b, c = terms(TARGETS[place][None])
        return np.asarray(mean + assured(a, b, c, best_mean(a, b, c)))

    _, a, b, c = terms(
        np.array([see[f"position={place}"] for place in TARGETS]).T @ np.array([*TARGETS.values()])
    )
    shot = np.where(see["decision=aim"] > 0, best_mean(a, b, c), best_mean(-b, -a, -c))
    return two_actions(
        np.where(see["decision=pass"] > 0, worth("shirt 10") > worth("shirt 8"), (1 + shot) / 2)
    )


TARGETS = {
    place: np.isin(range(1, 7), faces).astype(np.float32) for place, faces in ON_TARGET.items()
}
