"""One run, in a process apart: the entry learns on a metered task, and its agent is graded."""

import pickle
import random
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import torch

from dicefootball.agents.loading import load_mix
from dicefootball.envs.engines.batch import Batch
from dicefootball.envs.model.options import load_family
from dicefootball.evaluation.grades import Grade
from dicefootball.evaluation.grading import grade
from dicefootball.support.errors import InputError
from dicefootball.support.processes import DONE, receive, send, serve
from dicefootball.support.progress import quietly
from dicefootball.training.benchmark.entries import Entry, digests
from dicefootball.training.benchmark.meter import Meter
from dicefootball.training.benchmark.protocol import Cell
from dicefootball.training.benchmark.results import Outcome, Run
from dicefootball.training.benchmark.task import Task
from dicefootball.training.learners.torch_state import borrowed_globals


def _warm_up() -> None:
    """Loads what every run needs, so that the first one's timeout does not pay for it."""
    family = load_family("torino_wild", {"level": 0, "half_length": 1})
    Batch(family, 1).reset(0)
    with quietly():
        grade(family, load_mix(family, "random"), with_greedy=False)


def work(entry: Entry, cell: Cell) -> Outcome:
    meter, started = Meter(cell.budget, cell.seed), time.monotonic()
    with tempfile.TemporaryDirectory() as spare, quietly(), borrowed_globals(threads=1):
        random.seed(cell.seed)
        np.random.seed(cell.seed)  # noqa: NPY002
        torch.manual_seed(cell.seed)
        program, learn = entry.load(Path(spare, "entry"))
        try:
            agent = program.run(learn, Task(cell, meter))
            meter.check_not_overspent()
            matches = meter.used
            found = _measures(program.run(_graded, cell, agent))
        except InputError as error:
            matches, found = meter.used, {"error": str(error)}
        sources = digests(program.folder, program.files)
    seconds = round(time.monotonic() - started, 2)
    run = Run(*cell, matches=matches, seconds=seconds, self_counted=meter.is_self_counted)
    return Outcome(replace(run, **found), sources)


def _graded(cell: Cell, agent: Any) -> Grade:
    if agent is None:
        raise InputError("The entry returned None. Return the agent that it has learned.")
    family = cell.to_grade_on()
    mix = load_mix(family, agent)
    if any(member.remembers for member in mix.members):
        raise InputError(
            "The entry returned an agent with memory, which cannot be graded exactly. Return a "
            "policy: a function of the observation alone."
        )
    return grade(family, mix, with_greedy=False).grade


def _measures(graded: Grade) -> dict[str, Any]:
    return {
        "skill": graded.skill,
        "exploitability": graded.exploitability,
        "by_level": {level.level: level.exploitability for level in graded.by_level},
        "lower_bound": graded.upper_bound,
        "reading": graded.reading,
    }


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    sys.path[:] = pickle.loads(receive(requests)[1])
    _warm_up()
    send(replies, DONE)
    while True:
        send(replies, DONE, pickle.dumps(work(*pickle.loads(receive(requests)[1]))))


if __name__ == "__main__":
    serve(_serve)
