"""The process in which one entrant's code runs, so that it can take nothing else down with it.

Each message is a kind, a size and that many raw bytes. Nothing is pickled.
"""

import json
import os
import struct
import sys
import threading
import time
from typing import IO, Any

import numpy as np

from dicefootball.agents.contract import has_memory, recall
from dicefootball.agents.reading import Hints
from dicefootball.agents.sources import load_agent
from dicefootball.envs.columns import columns_of
from dicefootball.envs.model.options import load_game
from dicefootball.envs.policy import ask
from dicefootball.support.errors import InputError

HEADER = struct.Struct("cI")
# The kinds of request, and of reply.
LOAD, ASK, RESET, ACT = b"l", b"q", b"r", b"a"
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


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    request = json.loads(receive(requests)[1])
    sys.path[:] = request["path"]
    game = load_game(request["game"], request["options"])
    agent: Any = load_agent(game, request["agent"], Hints(request["trust"]))
    width = len(columns_of(game).index)
    send(replies, DONE, bytes([has_memory(agent)]))
    while True:
        kind, data = receive(requests)
        observations = np.frombuffer(data, np.float32).copy()
        if kind == ACT:
            send(replies, DONE, struct.pack("d", recall(agent, observations)))
        elif kind == ASK:
            send(replies, DONE, ask(agent, observations.reshape(-1, width)).tobytes())
        else:
            agent.reset()
            send(replies, DONE)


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
