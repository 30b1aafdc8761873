"""The exact grade of a checkpoint, as a row of its run's history."""

from dicefootball.agents.asking import UnrepeatableError, tabulate
from dicefootball.agents.mixes import Mix
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.levels import TEST, TRAINING
from dicefootball.envs.policy import Policy
from dicefootball.envs.tabular import TablePolicy
from dicefootball.evaluation.grading import Tally
from dicefootball.solver.exact import solvable

Row = dict[str, float | None]
FEW_LEVELS = 2  # in a grade before the last, so that grading is a small part of a run


def measures(game: Game, policy: Policy, against: Mix[Policy | None] | None, is_last: bool) -> Row:
    """The exact grade, and the results `against` an opponent, in which None is the policy itself.

    A wild game is graded on the first test `levels`, and on its `own_levels` if it has few. The row
    is empty if the game is too long to solve.
    """
    if not solvable(game.level(0)):
        return {}
    players = [policy, *(against.members if against else ())]
    if not game.levels or any(isinstance(player, TablePolicy) for player in players):
        return _measures(game, policy, against)  # a table plays only its own level
    count = len(TEST) if is_last else FEW_LEVELS
    row = _measures(game.on(TEST[:count]), policy, against) | {"levels": count}
    if game.levels != TRAINING:
        tally = Tally(own := game.on(game.levels[:count]))
        for level in own.each_level():
            tally.add_exploitability(level, Mix([tabulate(level, policy)]))
        grade = tally.grade()
        row |= {
            "own_skill": grade.skill,
            "own_exploitability": grade.exploitability,
            "own_levels": own.n_levels,
        }
    return row


def _measures(game: Game, policy: Policy, against: Mix[Policy | None] | None) -> Row:
    strongest, results = Tally(game), Tally(game)
    rivals = [rival for rival in against.members if rival is not None] if against else []
    for level in game.each_level():
        table = tabulate(level, policy)
        strongest.add(level, Mix([table]), None)
        if against and rivals:
            try:
                theirs = [
                    table if rival is None else tabulate(level, rival) for rival in against.members
                ]
            except UnrepeatableError:  # no result against it is exact
                against = None
            else:
                results.add_results(level, Mix([table]), Mix(theirs, against.shares))
    grade, result = strongest.grade(), results.grade()
    row: Row = {"skill": grade.skill, "exploitability": grade.exploitability}
    row |= {f"regret_{kind}": regret for kind, regret in grade.regret.items()}
    if against and result.against:
        row |= {"value": result.against.value, "ceiling": result.against.ceiling}
        if len(rivals) == len(against):
            row |= {"share": result.against.share}
            row |= {f"learned_{kind}": learned for kind, learned in result.learned.items()}
    return row


def by_kind(row: Row, measure: str) -> Row:
    prefix = f"{measure}_"
    return {k.removeprefix(prefix): v for k, v in row.items() if k.startswith(prefix)}
