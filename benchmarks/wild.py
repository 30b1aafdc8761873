"""What wild dice cost, beside the fixed game that each plays as."""

from measure import in_a_process, rates, table, vector_work

FIXED = {"torino_wild": "torino_aimed", "pocket_wild": "pocket"}
GRADE = """
import dicefootball, measure, time
dicefootball.grade({0!r}, measure.network({0!r}), half_length=1)  # loads the compiled code
start = time.perf_counter()
dicefootball.grade({0!r}, measure.network({0!r}))
print(time.perf_counter() - start)
"""
MILLION = """
import dicefootball, gymnasium, numpy
env = gymnasium.make_vec(dicefootball.games()[{0!r}]["id"], 1_000_000)
observations, _ = env.reset(seed=0)
for _ in range(10):
    observations = env.step(numpy.ones(1_000_000, int))[0]
"""


def row(wild: str) -> list[str]:
    rate = rates({game: vector_work(game, 4096) for game in (wild, FIXED[wild])})
    (seconds, peak), (fixed_seconds, fixed_peak) = (
        in_a_process(GRADE.format(game), own_time=True) for game in (wild, FIXED[wild])
    )
    step = f"{rate[wild] / 1e6:.1f}", f"{rate[FIXED[wild]] / rate[wild]:.2f}"
    grade = f"{seconds:.0f} s, {seconds / fixed_seconds:.0f}", f"{peak / fixed_peak:.2f}"
    return [wild, *step, f"{in_a_process(MILLION.format(wild))[1]:.2f} GB", *grade]


header = [
    "Game",
    "M steps/s",
    "A step, × fixed",
    "A million envs",
    "Grade, × fixed",
    "Its memory, × fixed",
]
table(header, map(row, FIXED))
