"""Values and grades."""

from numbers import Real
from typing import Any

from dicefootball.agents import sources
from dicefootball.agents.asking import tabulate
from dicefootball.agents.contract import name_of
from dicefootball.agents.reading import Hints
from dicefootball.envs.engines.match import REWARDS
from dicefootball.envs.model.options import load_game
from dicefootball.evaluation import grading
from dicefootball.evaluation.grading import Grade
from dicefootball.solver.evaluation import Evaluation
from dicefootball.solver.solution import Solution
from dicefootball.support.errors import InputError, one_of
from dicefootball.support.storage import PathLike


def solve(game: str, **options: Any) -> Solution:
    """The equilibrium: values, action values and probabilities, beside their observations."""
    return Solution(load_game(game, options))


def evaluate(
    game: str,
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
    loaded, hints = load_game(game, options), Hints(trust)
    loaded.check_one_level("evaluate")
    one_of("reward", reward, REWARDS)
    if not (isinstance(gamma, Real) and 0 <= float(gamma) <= 1):
        raise InputError(f"gamma must be a number from 0 to 1, not {gamma!r}.")
    if agent is None and not best:
        raise InputError("Give an agent to evaluate, or best=True.")
    own = None if best else tabulate(loaded, sources.load_policy(loaded, agent, hints))
    opponent = tabulate(loaded, sources.load_policy(loaded, against, hints))
    return Evaluation(loaded, own, opponent, reward, gamma)


def grade(
    game: str,
    agent: Any,
    *,
    against: Any = None,
    sample: int | None = None,
    seed: int = 0,
    observation: str = "vector",
    outputs: str | None = None,
    normalization: PathLike | None = None,
    trust: bool = False,
    **options: Any,
) -> Grade:
    """A policy's exploitability, skill, regret and costliest mistakes, and its greedy version's.

    With `against`, regret is measured from the best response to that agent. With `sample`, any
    agent plays so many matches against it, or against `optimal`, and its regret is estimated. The
    other keywords are those of `load_agent`.
    """
    loaded, hints = load_game(game, options), Hints(trust, observation, outputs, normalization)
    against = "optimal" if against is None and sample is not None else against
    load: Any = sources.load_policies if sample is None else sources.load_mix
    mine = load(loaded, agent, hints)
    rival = None if against is None else sources.load_policies(loaded, against, Hints(trust))
    if rival is None or sample is None:
        return grading.grade(loaded, mine, rival, name_of(against))
    from dicefootball.evaluation.sampled_grades import sampled_grade  # it needs the batch engine

    return sampled_grade(loaded, mine, rival, name_of(against), sample, seed)
