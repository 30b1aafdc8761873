"""The process in which one entrant's code runs. Nothing that it sends back is unpickled."""

import json
import pickle
import struct
import sys
from typing import IO

import numpy as np

from dicefootball.agents.foreign.hints import Hints
from dicefootball.agents.loading import load_agent
from dicefootball.envs.columns import columns_of
from dicefootball.support.arrays import Ints, Vectors
from dicefootball.support.processes import DONE, receive, send, serve

COUNT = struct.Struct("q")
LOAD, BEGIN, ANSWER = b"l", b"b", b"a"  # the kinds of request


def question(observations: Vectors, rows: Ints) -> bytes:
    """The number of rows, the rows, and then the observations."""
    return COUNT.pack(len(rows)) + rows.tobytes() + observations.tobytes()


def _parse_question(data: bytes, columns: int) -> tuple[Vectors, Ints]:
    (count,) = COUNT.unpack_from(data)
    rows = np.frombuffer(data, np.int64, count, COUNT.size)
    observations = np.frombuffer(data, np.float32, offset=COUNT.size + rows.nbytes)
    return observations.reshape(-1, columns).copy(), rows.copy()


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    family, word, trust, sys.path[:] = pickle.loads(receive(requests)[1])
    agent = load_agent(family, word, Hints(trust))
    columns = len(columns_of(family.first).index)
    send(replies, DONE, json.dumps([agent.remembers, agent.most_matches]).encode())
    while True:
        kind, data = receive(requests)
        if kind == BEGIN:
            agent.begin(int(data))
            send(replies, DONE)
        else:
            send(replies, DONE, agent.answer(*_parse_question(data, columns)).tobytes())


if __name__ == "__main__":
    serve(_serve)
