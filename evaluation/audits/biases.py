"""Tests the advantages for each suspect's bias, and puts the suspect that fits best first."""

import numpy as np

from dicefootball.evaluation.audits.findings import Finding, z_score
from dicefootball.evaluation.audits.rollout import Rollout, following
from dicefootball.evaluation.audits.suspects import suspects
from dicefootball.support.arrays import Flags, Floats
from dicefootball.support.jit import compiled


def biases(rollout: Rollout) -> list[Finding]:
    trace, trained = _trace(rollout), rollout.trained
    onward = trace * rollout.continues
    skipped = onward * ~following(trained)
    # The next advantage averages 0 too. Taking it off leaves less noise, and only this step's bias.
    carried = _summed((onward * following(rollout.advantage))[..., None], skipped)[..., 0]
    own_error = rollout.error - trained * carried

    listed = suspects(rollout, trace)
    effects = np.stack([suspect.bias for suspect in listed], axis=-1)
    if skipped[trained].any():
        effects = _expected(_summed(effects, skipped), effects, trained)

    fits = {}
    for suspect, effect in zip(listed, np.moveaxis(effects, -1, 0), strict=True):
        weights = trained * effect
        scores = (z_score(x, weights, rollout.match) for x in (own_error, rollout.error))
        finding = Finding(suspect.where, max(scores, key=abs), suspect.likely_cause)
        fit = np.vdot(own_error, weights) / (np.linalg.norm(weights) or 1)
        fits[finding] = fit * suspect.sign or abs(fit)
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


def _expected(later: Floats, known: Floats, among: Flags) -> Floats:
    """The best linear forecast of what comes later, since a weight may not depend on that."""
    inputs = known[among]
    return np.asarray(known @ np.linalg.lstsq(inputs.T @ inputs, inputs.T @ later[among])[0])
