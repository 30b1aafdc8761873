"""A Dask worker hands its runs to a process apart.

That one can be ended if a run hangs. And Dask's own threads draw from Python's global generator,
which would make a seeded run differ each time.
"""

import pickle
import sys
from functools import cache

from dicefootball.support.errors import InputError
from dicefootball.support.processes import STARTING, Process
from dicefootball.training.benchmark.entries import Entry
from dicefootball.training.benchmark.protocol import Cell
from dicefootball.training.benchmark.results import Outcome, Run
from dicefootball.training.parcels import ONE_RUN

REQUEST, WARMING_UP = b"r", 600  # seconds, in which Numba may have to compile


def work_apart(entry: Entry, cell: Cell, timeout: float) -> Outcome:
    with ONE_RUN:
        process = _process()
        try:
            reply = process.exchange(REQUEST, pickle.dumps((entry, cell)), timeout)
        except InputError as error:
            process.close()
            _process.cache_clear()
            return Outcome(Run(*cell, error=str(error)), {})
    outcome: Outcome = pickle.loads(reply)
    return outcome


@cache
def _process() -> Process:
    """It is kept from run to run, since it takes seconds to start."""
    process = Process("dicefootball.training.benchmark.runs", WARMING_UP)
    process.exchange(None, timeout=STARTING)
    process.exchange(REQUEST, pickle.dumps(sys.path))
    return process
