"""Seconds from the command to a checkpoint of some skill. Each run has a core to itself."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from measure import ALL_GAMES, AS_INSTALLED, table

SKILLS, LIMIT = (0.9, 0.95), 120
NEAR = 0.1  # a wild checkpoint is graded in full if its logged skill is this close to a target
LEARNERS = "minimax-q", "ppo", "dqn", "q-learning", "stock PPO"
GRADE = "import dicefootball, sys; print(dicefootball.grade(*sys.argv[1:], trust=True).skill)"
CORES = SimpleQueue[int]()


def command(game: str, learner: str, folder: Path) -> list[object]:
    if learner == "stock PPO":
        return [Path(__file__).with_name("stock_ppo.py"), game, folder / "run"]
    (folder / "config.toml").write_text(f'algorithm = "{learner}"\nsnapshots = true')
    flags = "--config", folder / "config.toml", "--out", folder / "run"
    return ["-m", "dicefootball", "train", game, "--final-split", "test", *flags]


def checkpoints(game: str, learner: str, folder: Path) -> list[tuple[float, dict[str, str]]]:
    """Each row of progress.csv, and when it appeared."""
    log, seen, start = folder / "run/progress.csv", [], time.perf_counter()
    arguments = [sys.executable, *map(str, command(game, learner, folder))]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(arguments, env=AS_INSTALLED, **quiet) as run:
        while (now := time.perf_counter() - start) < LIMIT:
            status = run.poll()
            rows = list(csv.DictReader(log.read_text().splitlines())) if log.exists() else []
            seen += [(now, row) for row in rows[len(seen) :]]
            if status:
                raise RuntimeError(f"This failed: {' '.join(arguments)}")
            # A wild game's logged skill is on two levels, and so settles nothing.
            settled = [float(row["skill"]) for row in rows if "levels" not in row]
            if status == 0 or max(settled, default=0) >= SKILLS[-1]:
                break
            time.sleep(0.1)
        run.kill()
    return seen


def full_skill(game: str, folder: Path, row: dict[str, str], target: float) -> float:
    if row.get("levels", "32") == "32" or float(row["skill"]) < target - NEAR:
        return float(row["skill"])
    (snapshot,) = (x for x in (folder / "run/snapshots").iterdir() if x.stem == row["steps"])
    grading = [sys.executable, "-c", GRADE, game, snapshot]
    return float(subprocess.run(grading, check=True, capture_output=True).stdout)


def seconds_to_skills(game: str, learner: str) -> list[float]:
    """For as many of the skills as it reaches."""
    os.sched_setaffinity(0, [core := CORES.get()])  # this thread's, which its children inherit
    times: list[float] = []
    with tempfile.TemporaryDirectory() as name:
        for seconds, row in checkpoints(game, learner, folder := Path(name)):
            if left := SKILLS[len(times) :]:
                skill = full_skill(game, folder, row, left[0])
                times += [seconds for target in left if skill >= target]
    CORES.put(core)
    return times


def compile_first(game: str, learner: str) -> None:
    """Numba compiles on first use, which is not timed."""
    with tempfile.TemporaryDirectory() as name:
        short = sys.executable, *command(game, learner, Path(name)), "--steps=1", "--half-length=2"
        subprocess.run([*map(str, short)], env=AS_INSTALLED, check=True, capture_output=True)


def cell(times: list[float]) -> str:
    return " / ".join([*(f"{t:.0f}" for t in times), "–", "–"][: len(SKILLS)])


for core in os.sched_getaffinity(0):
    CORES.put(core)
games = [game for game in ALL_GAMES if game != "torino"]
cases = [(g, x) for g in games for x in LEARNERS if x != "q-learning" or "wild" not in g]
for learner in LEARNERS[:-1]:
    compile_first("pocket", learner)
for learner in LEARNERS[:2]:
    compile_first("pocket_wild", learner)
with ThreadPoolExecutor(CORES.qsize()) as pool:
    reached = dict(zip(cases, pool.map(seconds_to_skills, *zip(*cases, strict=True)), strict=True))

print(f"Seconds to a skill of {SKILLS[0]} / {SKILLS[1]}, within {LIMIT} s\n")
table(
    ["Game", *LEARNERS],
    ([g, *(cell(reached[g, x]) if (g, x) in reached else "" for x in LEARNERS)] for g in games),
)
ours, ppo = (reached["torino_aimed", x][:1] for x in LEARNERS[:2])
if ours and ppo:
    print(f"\nTo {SKILLS[0]} on torino_aimed, minimax-Q ÷ PPO: {ours[0] / ppo[0]:.2f}")
