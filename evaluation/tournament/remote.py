"""An agent in a worker process, behind the same interface as one in ours."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import numpy as np

from dicefootball.agents.agent import FIRST_ROW, Agent
from dicefootball.envs.model.family import Family
from dicefootball.evaluation.tournament import worker
from dicefootball.support.arrays import Floats, Ints, Vectors
from dicefootball.support.errors import InputError

STARTING = 120  # seconds for Python itself to start, which is not the entrant's time


class Process:
    """A worker, which is ended if it takes longer than `timeout` seconds over a request."""

    def __init__(self, timeout: float) -> None:
        self._timeout, self._deadline, self._hung = timeout, float("inf"), False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", worker.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **os.environ},
            start_new_session=True,  # so that whatever it starts can be ended with it
        )
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            self._kill()
            with suppress(OSError), self._process:  # closes the pipes, and waits
                pass

    def exchange(self, kind: bytes | None, data: bytes = b"", timeout: float = 0) -> bytes:
        """With no kind of request, it only waits for the worker to speak."""
        timeout = timeout or self._timeout
        assert self._process.stdin
        assert self._process.stdout
        self._deadline = time.monotonic() + timeout
        try:
            if kind is not None:
                worker.send(self._process.stdin, kind, data)
            reply, data = worker.receive(self._process.stdout)
        except (EOFError, OSError):
            status = self._process.wait()
            if self._hung:
                raise InputError(
                    f"Timed out: no answer within {timeout:g} s (--timeout)."
                ) from None
            raise InputError(f"Its process exited with status {status}.") from None
        finally:
            self._deadline = float("inf")
        if reply == worker.FAILED:
            raise InputError(data.decode())
        return data

    def _watch(self) -> None:
        while not self._closed.wait(0.05):
            if time.monotonic() > self._deadline:
                self._hung = True
                self._kill()

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if hasattr(os, "killpg"):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()


class Remote(Agent):
    reading = "an agent in a process of its own"

    def __init__(self, process: Process, family: Family, word: str, trust: bool) -> None:
        self._process = process
        process.exchange(None, timeout=STARTING)
        request = {
            "game": family.first.name,
            "options": family.options,
            "agent": word,
            "trust": trust,
            "path": [place for place in sys.path if isinstance(place, str)],  # as Python does
        }
        reply = process.exchange(worker.LOAD, json.dumps(request).encode())
        self.remembers, self.most_matches = json.loads(reply)

    def begin(self, matches: int) -> None:
        if self.remembers:
            self._process.exchange(worker.BEGIN, str(matches).encode())

    def answer(self, observations: Vectors, rows: Ints = FIRST_ROW) -> Floats:
        question = worker.question(observations, rows)
        return np.frombuffer(self._process.exchange(worker.ANSWER, question))
