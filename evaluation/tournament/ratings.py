"""Ratings from a matrix of values, in which value[i, j] is what agent i makes against agent j."""

import numpy as np
from scipy import linalg, optimize, special

from dicefootball.envs.policy import Floats

ROUNDING = 1e-9  # smaller values are a draw
ELO_PER_LOGIT, MEAN_ELO = 400 / np.log(10), 1500
SUREST = 1e-4  # no score is taken as nearer to 0 or 1 than this, which keeps ratings finite


def nash_averages(value: Floats) -> Floats:
    """Each agent's value against the field's maximum-entropy Nash mix. The best have 0."""
    value = np.where(abs(value) < ROUNDING, 0, value)
    return np.asarray(np.round(value @ nash_mix(value), 9).clip(max=0) + 0.0)  # never -0.0


def nash_mix(value: Floats) -> Floats:
    """Of the mixes that no agent beats, the most even. Copies of an agent share its weight."""
    n, scale = len(value), abs(value).max(axis=1, keepdims=True)
    beats = value / np.where(scale > 0, scale, 1)

    # Each agent is either in some equilibrium, or loses to one (Tucker's theorem). Making the
    # least of (weight + loss) as large as it can be finds an equilibrium with the widest support.
    solution = optimize.linprog(
        c=[*np.zeros(n), -1],
        A_ub=np.block([[beats, np.zeros((n, 1))], [beats - np.eye(n), np.ones((n, 1))]]),
        b_ub=np.zeros(2 * n),
        A_eq=[[*np.ones(n), 0]],
        b_eq=[1],
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    mix = np.asarray(solution.x)[:n].clip(min=0)
    support = mix > -beats @ mix

    # The other equilibria lie along the directions that keep every agent in the support level.
    directions = linalg.null_space(np.vstack([beats[support], np.ones(n)])[:, support], 1e-10)
    if directions.shape[1]:
        start = mix[support]
        limits = np.vstack([np.eye(len(start)), -beats[~support][:, support]])

        def unevenness(step: Floats) -> tuple[float, Floats]:
            weights = (start + directions @ step).clip(min=1e-16)
            return weights @ np.log(weights), directions.T @ np.log(weights)

        evenest = optimize.minimize(
            unevenness,
            np.zeros(directions.shape[1]),
            jac=True,
            constraints=optimize.LinearConstraint(limits @ directions, lb=-limits @ start),
            method="SLSQP",
            options={"ftol": 1e-16, "maxiter": 500},
        )
        mix[support] = (start + directions @ evenest.x).clip(min=0)
    return np.asarray(mix / mix.sum())


def elo(value: Floats) -> Floats:
    """Bradley-Terry ratings of greatest likelihood, with a draw as half a win."""
    score = ((1 + value) / 2).clip(SUREST, 1 - SUREST)

    def surprise(strength: Floats) -> Floats:
        expected = special.expit(strength[:, None] - strength)
        return np.asarray((expected - score).sum(axis=1) + strength.mean())  # and centred on 0

    strength = optimize.root(surprise, np.zeros(len(value)), method="lm", tol=1e-12).x
    return np.asarray(MEAN_ELO + ELO_PER_LOGIT * strength).round(6)
