"""Estimates one policy's value from another's matches, and sets each estimate beside the truth."""

import gymnasium
import numpy as np

import dicefootball

GAME, HALF_LENGTH, MATCHES = "torino_loaded", 6, 50_000

logger = dicefootball.evaluate(GAME, "random", half_length=HALF_LENGTH)
target = dicefootball.evaluate(GAME, "heuristic", half_length=HALF_LENGTH)  # it has the same rows

# Log one match in each env. After its end, an env's row is -1.
env = gymnasium.make_vec(dicefootball.games()[GAME]["id"], MATCHES, half_length=HALF_LENGTH)
rng, log, playing = np.random.default_rng(0), [], np.ones(MATCHES, bool)
observations, _ = env.reset(seed=0)
while playing.any():
    row = np.where(playing, logger.rows(observations), -1)
    action = (rng.random(MATCHES) < logger.probabilities[row, 1]).astype(int)
    observations, reward, ended, _, _ = env.step(action)
    log.append((row, action, reward * playing))
    playing &= ~ended
rows, actions, rewards = map(np.array, zip(*log, strict=True))
returns, decided = rewards.sum(axis=0), rows >= 0

# Importance sampling weights each match by how much likelier the target was to play it so.
ratios = target.probabilities[rows, actions] / logger.probabilities[rows, actions]
weights = ratios.prod(axis=0, where=decided)

# Fitted Q evaluation, with a table: regress on the reward plus the target's next value, and repeat.
next_rows = np.vstack([rows[1:], np.full(MATCHES, -1)])[decided]
cells, values = (2 * rows + actions)[decided], np.zeros(target.states + 1)  # row -1 stays at 0
counts = np.bincount(cells, minlength=2 * target.states).clip(min=1)
for _ in range(len(rows)):
    sums = np.bincount(cells, rewards[decided] + values[next_rows], minlength=len(counts))
    values[:-1] = ((sums / counts).reshape(-1, 2) * target.probabilities).sum(axis=1)
fitted = np.where(decided[0], values[rows[0]], returns).mean()  # a match may have no decision

print(f"The logged matches' mean return  {returns.mean():.3f}")
print(f"Importance sampling              {(weights * returns).mean():.3f}")
print(f"Weighted importance sampling     {np.average(returns, weights=weights):.3f}")
print(f"Fitted Q evaluation              {fitted:.3f}")
print(f"The truth                        {target.value:.3f}")
assert abs(fitted - target.value) < 0.03
