"""The memory of a million envs."""

from measure import ALL_GAMES, in_a_process, table

MILLION = """
import gymnasium, numpy
env = gymnasium.make_vec("dicefootball:{id}", 1_000_000)
observations, _ = env.reset(seed=0)
for _ in range(10):
    observations = env.step(numpy.ones(1_000_000, int))[0]
"""

table(
    ["Game", "A million envs, peak GB"],
    ([name, f"{in_a_process(MILLION.format(**game))[1]:.2f}"] for name, game in ALL_GAMES.items()),
)
