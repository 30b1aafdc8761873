"""What a process of its own costs: to start a run, to load a named agent, and to grade one."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path

from measure import table

import dicefootball

GAME, TURNS = "pocket_strict", 7
POLICIES = {
    "numpy": "policy = lambda seen: numpy.tile([0.0, 1.0], (len(seen), 1))",
    "torch": "from torch.nn import Linear, ReLU, Sequential\n"
    "policy = Sequential(Linear(37, 64), ReLU(), Linear(64, 64), ReLU(), Linear(64, 2))",
}
ENTRY = """
import time
def learn(task):
    print(time.time(), file=open("reached", "a"))
    raise SystemExit
"""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    kept = work()  # so that ending a process is not timed
    elapsed = time.perf_counter() - start
    del kept
    return elapsed


def medians(*works: Callable[[], object]) -> list[float]:
    _, *turns = ([*map(seconds, works)] for _ in range(TURNS + 1))
    return [*map(statistics.median, zip(*turns, strict=True))]


def from_run_to_run(word: str) -> float:
    """The entry does nothing, so this is all that it takes to end one run and start the next."""
    Path("reached").unlink(missing_ok=True)
    dicefootball.benchmark(word, tasks=GAME, budgets=100, seeds=range(TURNS + 1), workers=1)
    times = [*map(float, Path("reached").read_text().split())]
    return statistics.median(b - a for a, b in pairwise(times))


def row(library: str) -> list[str]:
    module = f"with_{library}"
    Path(f"{module}.py").write_text(f"import {library}\n{POLICIES[library]}\n{ENTRY}")
    importing = partial(subprocess.run, [sys.executable, "-c", f"import {library}"], check=True)
    load = partial(dicefootball.load_agent, GAME, f"{module}.py:policy")
    imported, loaded = medians(importing, load)
    started = from_run_to_run(f"{module}.py:learn")
    agents = import_module(module).policy, load()
    as_object, as_name = medians(*(partial(dicefootball.grade, GAME, x) for x in agents))
    extra = (f"{taken - imported:.2f} s" for taken in (started, loaded))
    return [library, f"{imported:.2f} s", *extra, f"{as_name / as_object:.2f}"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        sys.path.insert(0, folder)
        header = ["It uses", "Importing that", "A run, more", "A named agent, more"]
        table([*header, "Its grade, × an object's"], map(row, POLICIES))
