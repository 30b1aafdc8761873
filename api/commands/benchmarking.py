"""The benchmark."""

import os
from collections.abc import Callable, Iterable
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from dicefootball.arguments import AgentLike
from dicefootball.support.errors import InputError, one_of, require, whole_number
from dicefootball.support.storage import PathLike
from dicefootball.training.benchmark.protocol import DIVISIONS, Plan
from dicefootball.training.benchmark.results import Scorecard

if TYPE_CHECKING:
    from dicefootball.training.benchmark.task import Task


def benchmark(
    entry: str | Callable[["Task"], AgentLike],
    out: PathLike | None = None,
    *,
    quick: bool = False,
    tasks: str | Iterable[str] | None = None,
    budgets: int | str | Iterable[int] | None = None,
    seeds: int | str | Iterable[int] | None = None,
    division: Literal["general", "open"] | None = None,
    priors: str | None = None,
    compare: PathLike | Iterable[PathLike] = (),
    timeout: float = 1800,
    scheduler: str | None = None,
    workers: int | None = None,
) -> Scorecard:
    """Runs an entry on each task, budget and seed, and grades it. It needs the `sweep` extra.

    In a script, call it under `if __name__ == "__main__":`.

    Args:
        entry: A function that takes a `Task` and returns an agent. It may also be named, as
            "file.py:name" or "module:name", or be one of "ppo", "dqn" and "minimax-q".
        out: A folder for the scorecard. Runs that it already holds are skipped.
        quick: Whether to make only 45 runs, on tuning seeds, in place of all 200.
        tasks: Run only these tasks.
        budgets: Run only these budgets.
        seeds: Run only these seeds.
        division: The division that you enter. The default is "open".
        priors: What the entry assumes about the games, in words.
        compare: Folders of other results to compare with.
        timeout: The seconds allowed for one run and its grade.
        scheduler: The address of your own Dask cluster.
        workers: How many local processes to use. The default is one for each core.

    Returns:
        The score, with its interval and every run.

    Example:
        >>> card = dicefootball.benchmark("ppo", tasks=["torino_aimed"], budgets=[100], seeds=[100])
        >>> card.complete
        False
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
