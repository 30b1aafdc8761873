"""An agent in a worker process, behind the same interface as one in ours."""

import json
import pickle
import sys

import numpy as np

from dicefootball.agents.agent import FIRST_ROW, Agent
from dicefootball.envs.model.family import Family
from dicefootball.evaluation.tournament import worker
from dicefootball.support.arrays import Floats, Ints, Vectors
from dicefootball.support.processes import STARTING, Process


class Remote(Agent):
    reading = "an agent in a process of its own"

    def __init__(self, process: Process, family: Family, word: str, trust: bool) -> None:
        self._process = process
        process.exchange(None, timeout=STARTING)
        path = [place for place in sys.path if isinstance(place, str)]  # as Python does
        reply = process.exchange(worker.LOAD, pickle.dumps((family, word, trust, path)))
        self.remembers, self.most_matches = json.loads(reply)

    def begin(self, matches: int) -> None:
        if self.remembers:
            self._process.exchange(worker.BEGIN, str(matches).encode())

    def answer(self, observations: Vectors, rows: Ints = FIRST_ROW) -> Floats:
        question = worker.question(observations, rows)
        return np.frombuffer(self._process.exchange(worker.ANSWER, question))
