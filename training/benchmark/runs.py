"""One run, in a fresh process: the entry learns on a metered task, and its agent is graded."""

import random
import time
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import wrapt

from dicefootball.agents.loading import load_mix
from dicefootball.evaluation.grades.grade import Grade
from dicefootball.evaluation.grades.grading import grade
from dicefootball.support.code import Code
from dicefootball.support.errors import InputError
from dicefootball.support.origins import reason
from dicefootball.training.benchmark.meter import Meter
from dicefootball.training.benchmark.protocol import Cell
from dicefootball.training.benchmark.results import Run
from dicefootball.training.benchmark.task import Task


class Outcome(NamedTuple):
    run: Run
    digests: dict[str, str]  # of each of the entry's own modules that it loaded


def check_entry(code: Code) -> dict[str, str]:
    """Loads it once, so that a fault gets one error, and gives the digests of its modules."""
    if not callable(code.load()):
        raise InputError(
            f"{code.label} is not a function. An entry takes a task, and returns an agent."
        )
    return code.digests()


def make_run(code: Code, cell: Cell) -> Outcome:
    code, meter, started = code.unpacked(), Meter(cell.budget, cell.seed), time.monotonic()
    random.seed(cell.seed)
    np.random.seed(cell.seed)  # noqa: NPY002
    # Torch is slow to import, so it is seeded only if the entry imports it.
    wrapt.register_post_import_hook(lambda torch: torch.manual_seed(cell.seed), "torch")
    try:
        agent = code.load()(Task(cell, meter))
        meter.check_not_overspent()
        meter.close_accounts()
        found = _measures(_graded(cell, agent))
    except (Exception, SystemExit) as error:
        found = {"error": reason(error, code.label)}
    seconds = round(time.monotonic() - started, 2)
    run = Run(*cell, matches=meter.used, seconds=seconds, self_counted=meter.is_self_counted)
    return Outcome(replace(run, **found), code.digests())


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
        "lower_bound": graded.upper_bound,  # on skill, as exploitability has an upper one
        "reading": graded.reading,
    }
