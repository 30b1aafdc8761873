"""Sweeps."""

from pathlib import Path
from typing import Any

from dicefootball.support.storage import PathLike
from dicefootball.training.sweep import plan, sweeping
from dicefootball.training.sweep.summary import Sweep


def sweep(
    file: PathLike,
    out: PathLike,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    **options: Any,
) -> Sweep:
    """Trains the games × settings × seeds of a sweep file, skipping runs that `out` has.

    It uses the Dask `scheduler` if given, and otherwise starts `workers` local processes.
    """
    return sweeping.sweep(plan.read_plan(Path(file), options), Path(out), scheduler, workers)
