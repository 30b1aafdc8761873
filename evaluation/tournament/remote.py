"""An agent in a worker process, behind the same interface as one in ours."""

import json
import os
import signal
import struct
import subprocess
import sys
import threading
import time
from contextlib import suppress

import numpy as np

from dicefootball.agents.contract import Agent
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import two_actions
from dicefootball.evaluation.tournament import worker
from dicefootball.support.arrays import Floats, Vectors
from dicefootball.support.errors import InputError

STARTING = 120  # seconds for Python itself to start, which is not the entrant's time


class Remote:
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

    def load(self, game: Game, agent: str, trust: bool) -> Agent:
        self._exchange(None, b"", STARTING)
        request = {"game": game.name, "options": game.options, "agent": agent, "trust": trust}
        (remembers,) = self._exchange(
            worker.LOAD, json.dumps({**request, "path": sys.path}).encode()
        )
        return self if remembers else self.policy

    def policy(self, observations: Vectors) -> Floats:
        return two_actions(np.frombuffer(self._exchange(worker.ASK, observations.tobytes())))

    def reset(self) -> None:
        self._exchange(worker.RESET, b"")

    def act(self, observation: Vectors) -> int:
        return int(self.chance_of_action_1(observation))

    def chance_of_action_1(self, observation: Vectors) -> float:
        return float(*struct.unpack("d", self._exchange(worker.ACT, observation.tobytes())))

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            self._kill()
            with suppress(OSError), self._process:  # closes the pipes, and waits
                pass

    def _exchange(self, kind: bytes | None, data: bytes, timeout: float = 0) -> bytes:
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
