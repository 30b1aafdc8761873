"""How far a policy is from optimal, exactly, and at which decisions."""

from dataclasses import dataclass, field, replace
from functools import partial

from dicefootball.agents.asking import tabulate
from dicefootball.agents.contract import likeliest
from dicefootball.agents.mixes import Mix
from dicefootball.agents.reading import reading
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.levels import levels_in_words
from dicefootball.envs.policy import Policy
from dicefootball.evaluation.mistakes import Mistake
from dicefootball.evaluation.tallies import Against, Exposure, Level, Results, rivals
from dicefootball.support.progress import track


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
    levels: str | None = None  # those of a wild game that it covers
    worst_levels: list[Level] = field(default_factory=list)  # the most exploitable first


def grade(
    game: Game,
    agent: Mix[Policy],
    against: Mix[Policy] | None = None,
    name: str = "",
    greedy: bool = True,
) -> Grade:
    """`name` is that of the opponent. Over several levels, a measure comes from their means."""
    tallies = [(Exposure(game), Results(game)) for _ in range(1 + greedy)]
    for level in track(game.each_level(), "Grading"):
        given = agent.map(partial(tabulate, level))
        both = [given, given.map(likeliest)] if greedy else [given]
        versions = [*zip(both, tallies, strict=True)]
        for tables, (exposure, results) in versions:
            exposure.add(level, tables)
            if not against:
                results.add_strongest(level, tables)
        for rival in rivals(level, against.map(partial(tabulate, level))) if against else ():
            for tables, (_, results) in versions:
                results.add(level, tables, rival)
    own, *twin = (
        replace(
            grade_of(game, results, against, name),
            exploitability=exposure.exploitability,
            skill=exposure.skill,
            upper_bound=len(agent) > 1,
            worst_levels=exposure.worst_levels,
        )
        for exposure, results in tallies
    )
    return replace(own, greedy=twin[0] if twin else None, reading=reading(agent))


def grade_of(game: Game, results: Results, against: Mix[Policy] | None, name: str) -> Grade:
    """With no exploitability."""
    return Grade(
        None,
        None,
        results.regrets.by_kind,
        results.regrets.mistakes,
        learned=results.regrets.learned,
        against=results.against(name, len(against) > 1) if against else None,
        levels=levels_in_words(game.levels) if game.levels else None,
    )
