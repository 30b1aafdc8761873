"""How far a policy is from optimal, exactly, and at which decisions."""

from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from dicefootball.agents.asking import tabulate
from dicefootball.agents.contract import likeliest
from dicefootball.agents.mixes import Mix
from dicefootball.agents.reading import reading
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy
from dicefootball.evaluation.mistakes import NEGLIGIBLE, Mistake, Regrets
from dicefootball.solver import exact
from dicefootball.solver.regret import punisher
from dicefootball.support.arrays import Floats


@dataclass(frozen=True)
class Against:
    """An agent's result against one opponent, beside the best and that of random play."""

    agent: str  # the opponent
    value: float
    ceiling: float  # the best response's value
    random: float
    share: float | None  # random is 0 and the best response is 1; None if they are level
    upper_bound: bool = False  # against a mix, the ceiling is one: it knows the member drawn
    stderr: float = 0.0  # of the value, if it was sampled


@dataclass(frozen=True)
class Grade:
    """An agent's measures, in units of P(win) - P(loss). They are exact unless `matches` is set."""

    exploitability: float | None  # the value of the best response to it; None if sampled
    skill: float | None  # random is 0 and optimal is 1; None where no decision matters
    regret: dict[str, float]  # by kind of decision
    mistakes: list[Mistake]  # the five costliest, costliest first
    greedy: "Grade | None" = None  # the same for its likeliest actions
    reading: str = field(default="", compare=False)  # how the agent was read
    # By kind: a coin flip is 0 and no mistake is 1. None where a coin would lose nothing.
    learned: dict[str, float | None] = field(default_factory=dict)
    against: Against | None = None
    upper_bound: bool = False  # for a mix, exploitability is one, and skill a lower bound
    matches: int | None = None
    regret_stderr: dict[str, float] | None = None


def grade(game: Game, agent: Mix[Policy], against: Mix[Policy] | None, name: str) -> Grade:
    """`name` is that of the opponent."""
    tables = agent.map(partial(tabulate, game))
    opponent = against.map(partial(tabulate, game)) if against else None
    stochastic = grade_tables(game, tables, opponent, name)
    greedy = grade_tables(game, tables.map(likeliest), opponent, name)
    return replace(stochastic, greedy=greedy, reading=reading(agent))


def grade_tables(
    game: Game, agent: Mix[Floats], opponent: Mix[Floats] | None = None, name: str = ""
) -> Grade:
    exploitability = agent.mean(partial(exact.exploitability, game))
    baseline = _exploitability_of_random(game)
    if opponent is None:
        against, regrets, best = None, Regrets(game), exact.equilibrium(game)
        for table, share in agent:
            visits = exact.visits(game, table, punisher(game, best, table))
            regrets.add(share, game, best, table, visits)
    else:
        against, regrets = results_against(game, agent, opponent, name)
    return Grade(
        exploitability,
        None if baseline < NEGLIGIBLE else 1 - exploitability / baseline,
        regrets.by_kind,
        regrets.mistakes,
        learned=regrets.learned,
        against=against,
        upper_bound=len(agent) > 1,
    )


def results_against(
    game: Game, agent: Mix[Floats], opponent: Mix[Floats], name: str
) -> tuple[Against, Regrets]:
    regrets, ceiling = Regrets(game), 0.0
    for theirs, their_share in opponent:
        best = exact.best_strategy(game, theirs)
        ceiling += their_share * best.value
        for table, share in agent:
            regrets.add(share * their_share, game, best, table, exact.visits(game, table, theirs))
    return compared(game, opponent, name, ceiling, regrets), regrets


def compared(
    game: Game, opponent: Mix[Floats], name: str, ceiling: float, regrets: Regrets
) -> Against:
    """The regrets are just what an agent falls short of the ceiling by."""
    value = ceiling - sum(regrets.by_kind.values())
    random = opponent.mean(lambda theirs: exact.result(game, exact.uniform(game), theirs).value)
    share = None if ceiling - random < NEGLIGIBLE else (value - random) / (ceiling - random)
    return Against(name, value, ceiling, random, share, len(opponent) > 1)


@lru_cache
def _exploitability_of_random(game: Game) -> float:
    return exact.exploitability(game, exact.uniform(game))
