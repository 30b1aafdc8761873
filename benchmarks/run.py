"""Runs the benchmarks, each in a fresh process, and prints Markdown tables.

python benchmarks/run.py [NAME...]
"""

import os
import platform
import subprocess
import sys
from pathlib import Path

CORES = {
    "learners": 1,
    "vector": 1,
    "both_seats": 1,
    "in_jax": 1,
    "threads": 2,
    "adapters": 1,
    "search": 1,
    "start_up": 1,
    "apart": 1,
    "footprint": 1,
    "solving": 1,
    "passes": 1,
    "grading": 1,
    "auditing": 1,
    "buggy_learning": 1,
    "luck": 1,
    "ranking": 2,
    "memory": 2,
}


def main() -> None:
    names = sys.argv[1:] or list(CORES)
    if unknown := set(names) - set(CORES):
        sys.exit(f"Unknown benchmark {', '.join(unknown)}. Choose from: {', '.join(CORES)}.")
    print(f"{platform.platform()}, Python {platform.python_version()}", flush=True)
    cores = sorted(os.sched_getaffinity(0))
    for name in names:
        os.sched_setaffinity(0, cores[: CORES[name]])  # the child inherits it
        print(f"\n## {name}\n", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)


if __name__ == "__main__":
    main()
