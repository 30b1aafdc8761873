"""The process in which one entrant's code runs, so that it can take nothing else down with it.

Each message is a kind, a size and that many raw bytes. Nothing is pickled.
"""

import json
import os
import struct
import sys
import threading
import time
from typing import IO

import numpy as np

from dicefootball.agents.foreign.hints import Hints
from dicefootball.agents.loading import load_agent
from dicefootball.envs.columns import columns_of
from dicefootball.envs.model.options import load_family
from dicefootball.support.arrays import Ints, Vectors
from dicefootball.support.errors import InputError

HEADER, COUNT = struct.Struct("cI"), struct.Struct("q")
# The kinds of request, and of reply.
LOAD, BEGIN, ANSWER = b"l", b"b", b"a"
DONE, FAILED = b"d", b"f"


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


def question(observations: Vectors, rows: Ints) -> bytes:
    """The number of rows, the rows, and then the observations."""
    return COUNT.pack(len(rows)) + rows.tobytes() + observations.tobytes()


def _parse_question(data: bytes, columns: int) -> tuple[Vectors, Ints]:
    (count,) = COUNT.unpack_from(data)
    rows = np.frombuffer(data, np.int64, count, COUNT.size)
    observations = np.frombuffer(data, np.float32, offset=COUNT.size + rows.nbytes)
    return observations.reshape(-1, columns).copy(), rows.copy()


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    request = json.loads(receive(requests)[1])
    sys.path[:] = request["path"]
    family = load_family(request["game"], request["options"])
    agent = load_agent(family, request["agent"], Hints(request["trust"]))
    columns = len(columns_of(family.first).index)
    send(replies, DONE, json.dumps([agent.remembers, agent.most_matches]).encode())
    while True:
        kind, data = receive(requests)
        if kind == BEGIN:
            agent.begin(int(data))
            send(replies, DONE)
        else:
            send(replies, DONE, agent.answer(*_parse_question(data, columns)).tobytes())


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def main() -> None:
    # Keep the pipes for ourselves: the entrant prints to standard error, and reads nothing.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = sys.stderr
    threading.Thread(target=_leave_with, args=(os.getppid(),), daemon=True).start()
    send(replies, DONE)
    try:
        _serve(requests, replies)
    except Exception as error:
        send(replies, FAILED, reason(error).encode(errors="backslashreplace"))


if __name__ == "__main__":
    main()
