"""The time from a command to its answer, beside importing Gymnasium and PettingZoo."""

import statistics
import subprocess
import sys
import time

from measure import AS_INSTALLED, table

COMMANDS = {
    "import gymnasium, pettingzoo": ["-c", "import gymnasium, pettingzoo"],
    "the same, and dicefootball": ["-c", "import gymnasium, pettingzoo, dicefootball"],
    **{
        f"dicefootball {line}": ["-m", "dicefootball", *line.split()]
        for line in ("games", "grade pocket pretrained")
    },
}


def seconds(arguments: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=AS_INSTALLED, check=True, capture_output=True)
    return time.perf_counter() - start


_, *turns = ([*map(seconds, COMMANDS.values())] for _ in range(10))
peer, *_ = medians = [*map(statistics.median, zip(*turns, strict=True))]
table(
    ["Command", "Seconds", "× the first"],
    ([name, f"{x:.2f}", f"{x / peer:.2f}"] for name, x in zip(COMMANDS, medians, strict=True)),
)
