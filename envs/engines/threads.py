"""Shares a kernel's matches among threads. The kernels release the interpreter's lock."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_THREADS = 256
LEAST_PART = 1024  # matches


def share(threads: int, kernel: Callable[..., None], *arrays: NDArray[Any]) -> None:
    """Calls the kernel on parts of the arrays, in as many threads as have enough to do."""
    if (threads := min(threads, len(arrays[0]) // LEAST_PART)) < 2:
        kernel(*arrays)
        return
    mine, *rest = zip(*(np.array_split(array, threads) for array in arrays), strict=True)
    others = [_helpers(os.getpid()).submit(kernel, *part) for part in rest]
    try:
        kernel(*mine)
    finally:
        wait(others)
    for other in others:
        other.result()


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(MAX_THREADS)
