"""Values and grades."""

from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from dicefootball.agents import loading
from dicefootball.agents.agent import name_of
from dicefootball.agents.foreign.hints import Hints
from dicefootball.envs.engines.match import REWARDS
from dicefootball.envs.model.options import load_family
from dicefootball.evaluation import grading
from dicefootball.evaluation.agent_report.files import GradeFile, write_report
from dicefootball.evaluation.grades import Grade
from dicefootball.evaluation.solution import Solution
from dicefootball.evaluation.true_values import Evaluation
from dicefootball.rules import GameSpec
from dicefootball.support.errors import InputError, one_of
from dicefootball.support.storage import PathLike
from dicefootball.support.threads import checked_threads


def solve(game: str | GameSpec, **options: Any) -> Solution:
    """The equilibrium: values, action values and probabilities, beside their observations."""
    return Solution(load_family(game, options).only("solve"))


def evaluate(
    game: str | GameSpec,
    agent: Any = None,
    against: Any = "random",
    *,
    reward: str = "win",
    gamma: float = 1.0,
    best: bool = False,
    trust: bool = False,
    **options: Any,
) -> Evaluation:
    """A policy's true values and visits in the Gymnasium env with this opponent and reward.

    With `best`, they are those of the best policy for that reward and discount, not the agent's.
    """
    family, hints = load_family(game, options), Hints(trust)
    only = family.only("evaluate")
    one_of("reward", reward, REWARDS)
    if not (isinstance(gamma, Real) and 0 <= float(gamma) <= 1):
        raise InputError(f"gamma must be a number from 0 to 1, not {gamma!r}.")
    if agent is None and not best:
        raise InputError("Give an agent to evaluate, or best=True.")
    own = None if best else loading.load_policy(family, agent, hints).table(only)
    opponent = loading.load_policy(family, against, hints).table(only)
    return Evaluation(only, own, opponent, reward, gamma)


def grade(
    game: str | GameSpec,
    agent: Any,
    *,
    against: Any = None,
    out: PathLike | None = None,
    sample: int | None = None,
    seed: int = 0,
    observation: str = "vector",
    outputs: str | None = None,
    normalization: PathLike | None = None,
    trust: bool = False,
    num_threads: int = 1,
    **options: Any,
) -> Grade:
    """A policy's exploitability, skill, regret and costliest mistakes, and its greedy version's.

    With `against`, regret is measured from the best response to that agent. With `sample`, any
    agent plays so many matches against it, or against `optimal`, and its regret is estimated.
    That uses the `seed`, and only one thread. The other keywords are those of `skill`.
    """
    family, hints = load_family(game, options), Hints(trust, observation, outputs, normalization)
    threads = checked_threads(num_threads)
    has_report = out is not None
    if out is not None:
        GradeFile.found_in(Path(out))  # a folder of other files is refused before the work is done

    if sample is None:
        policy = loading.load_policies(family, agent, hints)
        opponent = None if against is None else loading.load_policies(family, against, Hints(trust))
        graded = grading.grade(
            family, policy, opponent, name_of(against), with_choices=has_report, threads=threads
        )
    else:
        # Only these need the batch engine.
        from dicefootball.evaluation.sampled_grades import sampled_grade
        from dicefootball.evaluation.sampling import Sides

        against = "optimal" if against is None else against
        mine = loading.load_mix(family, agent, hints)
        sides = Sides(mine, loading.load_policies(family, against, Hints(trust)))
        graded = sampled_grade(family, sides, name_of(against), sample, seed, has_report)

    if out is None:
        return graded.grade
    return replace(graded.grade, report=write_report(Path(out), family, name_of(agent), graded))


def skill(
    game: str | GameSpec,
    agent: Any,
    *,
    observation: str = "vector",
    outputs: str | None = None,
    normalization: PathLike | None = None,
    trust: bool = False,
    num_threads: int = 1,
    **options: Any,
) -> float | None:
    """Only the skill of a policy's grade, which is quicker. None where no decision matters.

    `num_threads` solve the levels side by side, which changes no result. The policy is asked only
    from the caller's thread. The other keywords are those of `load_agent`.
    """
    family, hints = load_family(game, options), Hints(trust, observation, outputs, normalization)
    threads = checked_threads(num_threads)
    policy = loading.load_policies(family, agent, hints)
    return grading.exploitation_of(family, policy, threads).skill
