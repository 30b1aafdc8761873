"""A process apart, for other people's code: it can take nothing else down with it.

Each message is a kind, a size and that many raw bytes.
"""

import os
import signal
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from dicefootball.support.errors import InputError

HEADER = struct.Struct("cI")
DONE, FAILED = b"d", b"f"  # the kinds of reply
STARTING = 120  # seconds for Python itself to start, which is not the entrant's time


class Process:
    """Runs a module that calls `serve`, and ends it if a request takes over `timeout` seconds."""

    def __init__(self, module: str, timeout: float) -> None:
        self._timeout, self._deadline, self._hung = timeout, float("inf"), False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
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
        """With no kind of request, it only waits for the process to speak."""
        timeout = timeout or self._timeout
        assert self._process.stdin
        assert self._process.stdout
        self._deadline = time.monotonic() + timeout
        try:
            if kind is not None:
                send(self._process.stdin, kind, data)
            reply, data = receive(self._process.stdout)
        except (EOFError, OSError):
            status = self._process.wait()
            if self._hung:
                raise InputError(
                    f"Timed out: no answer within {timeout:g} s (--timeout)."
                ) from None
            raise InputError(f"Its process exited with status {status}.") from None
        finally:
            self._deadline = float("inf")
        if reply == FAILED:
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


def send(pipe: IO[bytes], kind: bytes, data: bytes = b"") -> None:
    pipe.write(HEADER.pack(kind, len(data)) + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[bytes, bytes]:
    if len(header := pipe.read(HEADER.size)) < HEADER.size:
        raise EOFError
    kind, size = HEADER.unpack(header)
    if len(data := pipe.read(size)) < size:
        raise EOFError
    return kind, data


def reason(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def serve(answer: Callable[[IO[bytes], IO[bytes]], None]) -> None:
    """In the new process. `answer` is given the pipes of requests and of replies."""
    # Keep the pipes for ourselves: the entrant prints to standard error, and reads nothing.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = sys.stderr
    threading.Thread(target=_leave_with, args=(os.getppid(),), daemon=True).start()
    send(replies, DONE)
    try:
        answer(requests, replies)
    except Exception as error:
        with suppress(BrokenPipeError):  # the error may be that whoever asked has gone
            send(replies, FAILED, reason(error).encode(errors="backslashreplace"))
        os._exit(1)  # or Python would try that pipe again
