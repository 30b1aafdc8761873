"""PSRO: a population grows by replies, each trained against the Nash mix of those before it."""

import tempfile
from pathlib import Path

import dicefootball

GAME, REPLIES, OPTIONS = "torino_aimed", 5, {"half_length": 5}
SETTINGS = {"algorithm": "q-learning", "steps": 4_000_000, "gamma": 0.0, "checkpoints": 1}

with tempfile.TemporaryDirectory() as scratch:
    population, values = {"odds": "odds", "evens": "evens"}, []
    for number in range(REPLIES):
        ratings = dicefootball.tournament(GAME, population, **OPTIONS).ratings
        nash = dicefootball.mix([(population[r.label], r.nash_weight) for r in ratings])
        reply = dicefootball.train(
            GAME, Path(scratch, str(number)), opponent=nash, config=SETTINGS, **OPTIONS
        )
        population[f"reply {number + 1}"] = reply
        values.append(reply.history[-1]["value"])
        weights = ", ".join(f"{r.label} {r.nash_weight:.2f}" for r in ratings if r.nash_weight)
        print(f"reply {number + 1} makes {values[-1]:.3f} against {weights}")

assert 0 < values[-1] < values[0] / 2  # the mix grows harder to beat
