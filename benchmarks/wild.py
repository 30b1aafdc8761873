"""What wild dice cost, beside the fixed game that each plays as."""

from measure import in_a_process, rates, table, vector_work

FIXED = {"torino_wild": "torino_aimed", "pocket_wild": "pocket"}
MILLION = """
import dicefootball, gymnasium, numpy
env = gymnasium.make_vec(dicefootball.games()[{0!r}]["id"], 1_000_000)
observations, _ = env.reset(seed=0)
for _ in range(10):
    observations = env.step(numpy.ones(1_000_000, int))[0]
"""


def row(wild: str) -> list[str]:
    rate = rates({game: vector_work(game, 4096) for game in (wild, FIXED[wild])})
    step = f"{rate[wild] / 1e6:.1f}", f"{rate[FIXED[wild]] / rate[wild]:.2f}"
    return [wild, *step, f"{in_a_process(MILLION.format(wild))[1]:.2f} GB"]


header = ["Game", "M steps/s", "A step, × fixed", "A million envs"]
table(header, map(row, FIXED))
