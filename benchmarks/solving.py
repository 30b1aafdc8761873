"""Solving and grading, beside OpenSpiel's value iteration on Pig."""

import sys
import time

import pyspiel
from measure import GAMES, in_a_process, network, table
from open_spiel.python.algorithms.value_iteration import value_iteration

import dicefootball
from dicefootball.solver import exact

GRADE = "import dicefootball, measure; dicefootball.grade({!r}, {}, half_length={})"


def row(game: str) -> list[str]:
    exact.equilibrium.cache_clear()
    start = time.perf_counter()
    states = dicefootball.solve(game).states
    seconds = time.perf_counter() - start
    start = time.perf_counter()
    exact.equilibrium.cache_clear()
    dicefootball.grade(game, network(game))
    took = time.perf_counter() - start
    exact.equilibrium.cache_clear()
    start = time.perf_counter()
    truth = dicefootball.evaluate(game, network(game), network(game, 1), reward="goals", gamma=0.9)
    assert len(truth.values) == len(truth.visits) == len(truth.observations)
    evaluating = (time.perf_counter() - start) / took
    peak = in_a_process(GRADE.format(game, f"measure.network({game!r})", 60))[1]
    long = in_a_process(GRADE.format(game, "'random'", 600))
    grades = ("{:.2f} s, {:.2f} GB".format(*cost) for cost in ((took, peak), long))
    return [
        game,
        f"{states:,}",
        f"{seconds:.3f} s",
        f"{states / seconds / pig:,.0f}",
        *grades,
        f"{evaluating:.1f}",
    ]


sys.setrecursionlimit(100_000)  # it lists the states depth first
start = time.perf_counter()
values = value_iteration(pyspiel.load_game("pig", {"winscore": 20}), -1, 1e-9, cyclic_game=True)
pig = len(values) / (time.perf_counter() - start)
print(f"OpenSpiel on Pig to 20: {pig:,.0f} states a second\n")

for name in GAMES:
    dicefootball.evaluate(name, "random")
    dicefootball.grade(name, "random")  # compiles the rules and the kernels
header = ["Game", "States", "Solve", "× OpenSpiel", "Grade a 64×64 network", "Grade at 600 rolls"]
table([*header, "evaluate, × a grade"], map(row, GAMES))
