"""The benchmark."""

import os
from collections.abc import Callable, Iterable
from numbers import Real
from pathlib import Path
from typing import Any

from dicefootball.support.errors import InputError, one_of, require, whole_number
from dicefootball.support.storage import PathLike
from dicefootball.training.benchmark.protocol import DIVISIONS, Plan
from dicefootball.training.benchmark.results import Scorecard


def benchmark(
    entry: str | Callable[[Any], Any],
    out: PathLike | None = None,
    *,
    quick: bool = False,
    tasks: str | Iterable[str] | None = None,
    budgets: int | str | Iterable[int] | None = None,
    seeds: int | str | Iterable[int] | None = None,
    division: str | None = None,
    priors: str | None = None,
    compare: PathLike | Iterable[PathLike] = (),
    timeout: float = 1800,
    scheduler: str | None = None,
    workers: int | None = None,
) -> Scorecard:
    """Runs `entry(task)` for each task, budget and seed, and grades the agent that it returns.

    The entry is a function, "file.py:name", "module:name" or one of our learners' names. With
    `out`, the scorecard is written there, and runs that the folder already has are skipped.
    """
    require("sweep")
    from dicefootball.training.benchmark import benchmarking, entries, ours
    from dicefootball.training.cluster import Cluster

    plan = Plan.of(tasks, budgets, seeds, quick)
    if not (isinstance(timeout, Real) and timeout > 0):
        raise InputError(f"timeout must be a number of seconds above 0, not {timeout!r:.60}.")
    if workers is not None:
        whole_number("workers", workers, 1)
    if not isinstance(priors, str | None):
        raise InputError(f"priors must be text, not {priors!r:.60}.")

    claim = benchmarking.Claim(one_of("division", division or "open", DIVISIONS), priors)
    if isinstance(entry, str) and (own := ours.ENTRIES.get(entry)):
        if division not in (None, own.division):
            raise InputError(f"{entry} is our own entry, and is not in the {division} division.")
        claim = benchmarking.Claim(own.division, priors or own.priors)
    folders = [compare] if isinstance(compare, str | os.PathLike) else compare
    return benchmarking.benchmark(
        entries.entry_of(entry),
        claim,
        plan,
        None if out is None else Path(out),
        [*map(Path, folders)],
        benchmarking.Means(Cluster(scheduler, workers), timeout),
    )
