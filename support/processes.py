"""A fresh Python that calls functions for us. It is the only way that we isolate a user's code.

Whatever the process starts ends with it, and it ends with us, even if we are killed.
"""

import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from typing import IO, Any, TypeVar

from dicefootball.support.errors import InputError
from dicefootball.support.origins import reason

T = TypeVar("T")
POLL = 0.05  # seconds between looks at a process
GRACE = 2  # seconds for a process to close its files, once it is no longer needed
DEPTH, MAX_DEPTH = "DICEFOOTBALL_DEPTH", 4  # of processes within processes
# It ends a group of processes once we write to it, or die. A thread within the group would not do,
# since compiled code can keep that from running.
GUARD = "import os, sys; os.read(0, 1); getattr(os, 'killpg', os.kill)(int(sys.argv[1]), 9)"


class Process:
    def __init__(
        self,
        preload: str,
        timeout: float | None = None,
        label: str | None = None,
        environment: Mapping[str, str] = {},
        is_wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        """It imports the module `preload`, and then has `timeout` seconds for each call.

        A fault is put down to the `label`, unless it has a line in the user's code.
        """
        self._label, self._one_at_a_time = label, threading.Lock()
        self._child = _Child(environment, is_wanted)
        self.close = weakref.finalize(self, self._child.close)
        self._timeout: float | None = None
        self.call(_import, preload)
        self._timeout = timeout

    @property
    def is_inherited(self) -> bool:
        """After a fork, its pipes still belong to the process that started it."""
        return self._child.parent != os.getpid()

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Whatever goes wrong there is raised here, as an InputError."""
        request = pickle.dumps((function, arguments))
        with self._one_at_a_time:
            try:
                reply = self._child.exchange(pickle.dumps((self._label, request)), self._timeout)
            except ChildProcessError as error:
                raise InputError(f"{self._label}: {error}" if self._label else str(error)) from None
        result: T
        result, fault, trace = pickle.loads(reply)
        if fault is not None:
            raise InputError(fault) from ChildProcessError(trace)
        return result


class _Child:
    """The process itself, its guard, and a thread that watches over both."""

    def __init__(self, environment: Mapping[str, str], is_wanted: Callable[[], bool]) -> None:
        depth = int(os.environ.get(DEPTH, 0)) + 1
        if depth > MAX_DEPTH:
            raise InputError(
                "This code names itself as it loads. Put the script's own work under "
                '`if __name__ == "__main__":`.'
            )
        # Each process of JAX would take most of a GPU.
        usual = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false", **os.environ}
        self._python = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**usual, **environment, DEPTH: str(depth)},
            start_new_session=True,  # a group of its own, which Ctrl-C does not reach
        )
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", GUARD, str(self._python.pid)],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.parent, self._deadline, self._why_ended = os.getpid(), math.inf, ""
        self._stop = threading.Event()
        self._watcher = threading.Thread(target=self._watch, args=(is_wanted,), daemon=True)
        self._watcher.start()

    def exchange(self, request: bytes, timeout: float | None) -> bytes:
        assert self._python.stdin
        assert self._python.stdout
        self._timeout = timeout or math.inf
        self._deadline = time.monotonic() + self._timeout
        try:
            _send(self._python.stdin, request)
            return _receive(self._python.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.close()
            raise ChildProcessError(self._fate()) from None
        except BaseException:  # after Ctrl-C, its reply would pass for the next one
            self._why_ended = "Its process was interrupted. Load it again."
            self._end()
            raise
        finally:
            self._deadline = math.inf

    def close(self) -> None:
        if self.parent != os.getpid():
            return
        assert self._python.stdin
        assert self._python.stdout
        with suppress(OSError):
            self._python.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._python.wait(GRACE)
        self._end()
        self._python.stdout.close()

    def _end(self) -> None:
        self._stop.set()
        if threading.current_thread() is not self._watcher:  # garbage is collected in any thread
            self._watcher.join()

    def _watch(self, is_wanted: Callable[[], bool]) -> None:
        while not self._stop.wait(POLL) and self._python.poll() is None and is_wanted():
            if time.monotonic() > self._deadline:
                self._why_ended = f"Timed out: no answer within {self._timeout:g} s (--timeout)."
                break
        self._guard.communicate(b"!")
        self._python.wait()

    def _fate(self) -> str:
        status = self._python.wait()
        if self._why_ended:
            return self._why_ended
        if status >= 0:
            return f"Its process exited with status {status}."
        hint = " A lack of memory is a common cause." * (status == -9)
        return f"Its process ended on signal {-status} ({signal.strsignal(-status)}).{hint}"


def serve() -> None:
    """In the new process."""
    # The pipes are ours: the user's code prints to standard error, and reads nothing.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = sys.stderr
    with suppress(EOFError, BrokenPipeError), requests, replies:
        while True:
            _send(replies, _reply(*pickle.loads(_receive(requests))))
    gc.freeze()  # or Python would take a while to sweep up before it exits


def _reply(label: str | None, request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps((function(*arguments), None, None))
    except (Exception, SystemExit) as error:
        return pickle.dumps((None, reason(error, label), traceback.format_exc()))


def _import(module: str) -> None:
    import_module(module)


def _send(pipe: IO[bytes], message: bytes) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    message: bytes = pickle.load(pipe)
    return message
