"""The process in which one entrant's code runs, so that it can take nothing else down with it.

Each message is a line of JSON and then `size` raw bytes. Nothing is pickled.
"""

import json
import os
import sys
import threading
import time
from typing import IO, Any

import numpy as np

from dicefootball.agents.contract import Agent, has_memory
from dicefootball.agents.reading import Hints
from dicefootball.agents.sources import load_agent
from dicefootball.envs.model.options import load_game
from dicefootball.envs.policy import ask, checked_action
from dicefootball.support.errors import InputError

Message = dict[str, Any]


def send(pipe: IO[bytes], message: Message, data: bytes = b"") -> None:
    pipe.write(json.dumps({**message, "size": len(data)}).encode() + b"\n" + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[Message, bytes]:
    line = pipe.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    message = json.loads(line)
    if len(data := pipe.read(message["size"])) < message["size"]:
        raise EOFError
    return message, data


def reason(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _load(request: Message) -> Agent:
    sys.path[:] = request["path"]
    game = load_game(request["game"], request["options"])
    return load_agent(game, request["agent"], Hints(request["trust"]))


def _answer(agent: Agent, request: Message, data: bytes) -> bytes:
    observations = np.frombuffer(data, np.float32).copy()
    if not has_memory(agent):
        return ask(agent, observations.reshape(request["rows"], -1)).tobytes()
    if request["call"] == "act":
        return bytes([checked_action(agent.act(observations))])
    agent.reset()
    return b""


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
    send(replies, {})
    try:
        agent = _load(receive(requests)[0])
        send(replies, {"memory": has_memory(agent)})
        while True:
            send(replies, {}, _answer(agent, *receive(requests)))
    except Exception as error:
        send(replies, {"error": reason(error)})


if __name__ == "__main__":
    main()
