"""Tests the advantages for each suspect's bias, and puts the suspect that fits best first."""

import numpy as np

from dicefootball.evaluation.audits.findings import Finding, z_score
from dicefootball.evaluation.audits.rollout import Rollout, following
from dicefootball.evaluation.audits.suspects import suspects
from dicefootball.support.arrays import Flags, Floats
from dicefootball.support.jit import compiled


def biases(rollout: Rollout) -> list[Finding]:
    """An error holds its own step's bias, and through the trace a share of each later step's."""
    trace, trained = _trace(rollout), rollout.trained
    share = trace * rollout.continues  # of the next step's advantage
    hidden = share * ~following(trained)  # the same, where we are not given that advantage

    # The next advantage that we are given averages 0 too. Without it, an error has far less noise.
    carried = _summed((share * following(rollout.advantage))[..., None], hidden)[..., 0]
    own_error = rollout.error - trained * carried

    # What is left has this step's bias, and that of any hidden steps that follow it.
    listed = suspects(rollout, trace)
    expected = np.stack([suspect.bias for suspect in listed], axis=-1)
    if hidden[trained].any():
        expected = _forecast(_summed(expected, hidden), expected, trained)

    fits = {}
    for suspect, bias in zip(listed, np.moveaxis(expected, -1, 0), strict=True):
        weights = trained * bias
        scores = [z_score(errors, weights, rollout.match) for errors in (own_error, rollout.error)]
        z = max((z for z in scores if z * suspect.sign >= 0), key=abs, default=0.0)
        fit = np.vdot(own_error, weights) / (np.linalg.norm(weights) or 1)
        finding = Finding(suspect.where, z, suspect.likely_cause)
        fits[finding] = fit * suspect.sign if suspect.sign else abs(fit)
    return sorted(fits, key=lambda finding: -fits[finding])


def _trace(rollout: Rollout) -> float:
    """The share of a step's luck that reaches the advantage before it. In GAE, that is γλ."""
    both_trained = rollout.continues & rollout.trained & following(rollout.trained)
    luck = both_trained * following(rollout.td_error - rollout.true_advantage)
    luck *= following(rollout.continues)
    passed_on, own = np.vdot(rollout.error, luck), np.vdot(following(rollout.error), luck)
    return float(np.clip(passed_on / own, 0, 1)) if own else 0.0


@compiled
def _summed(terms: Floats, onward: Floats) -> Floats:
    """Adds to each of the [step, seat, ...] terms that share of the next step's sum."""
    sums = terms.copy()
    for step in range(len(sums) - 2, -1, -1):
        for seat, term in np.ndindex(sums.shape[1:]):
            sums[step, seat, term] += onward[step, seat] * sums[step + 1, seat, term]
    return sums


def _forecast(later: Floats, known: Floats, among: Flags) -> Floats:
    """The best linear forecast of what comes later, since a weight may not depend on that."""
    inputs = known[among]
    return np.asarray(known @ np.linalg.lstsq(inputs.T @ inputs, inputs.T @ later[among])[0])
