"""Shares a kernel's matches among threads. The kernels release the interpreter's lock."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from dicefootball.envs.engines.kernels import BLOCK

MAX_THREADS = 256


def share(work: Callable[[slice], None], count: int, threads: int) -> None:
    """Calls `work` on parts of range(count), in as many threads as can each have a block."""
    threads = min(threads, count // BLOCK)
    if threads < 2:
        work(slice(None))
        return
    mine, *rest = (slice(count * i // threads, count * (i + 1) // threads) for i in range(threads))
    others = [_helpers(os.getpid()).submit(work, part) for part in rest]
    work(mine)
    for other in others:
        other.result()


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(MAX_THREADS)
