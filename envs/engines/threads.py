"""Shares a kernel's matches among threads. The kernels release the interpreter's lock."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

MAX_THREADS = 256
LEAST_PART = 1024  # matches


def share(work: Callable[[slice], None], count: int, threads: int) -> None:
    """Calls `work` on parts of range(count), in as many threads as have enough to do."""
    threads = min(threads, count // LEAST_PART)
    if threads < 2:
        work(slice(None))
        return
    mine, *rest = (slice(count * i // threads, count * (i + 1) // threads) for i in range(threads))
    others = [_helpers(os.getpid()).submit(work, part) for part in rest]
    try:
        work(mine)
    finally:
        wait(others)
    for other in others:
        other.result()


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(MAX_THREADS)
