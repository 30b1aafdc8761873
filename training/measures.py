"""The exact grade of a checkpoint, as a row of its run's history."""

from dicefootball.agents.asking import UnrepeatableError, tabulate
from dicefootball.agents.mixes import Mix
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.levels import TEST, TRAINING
from dicefootball.envs.policy import Policy
from dicefootball.envs.tabular import TablePolicy
from dicefootball.evaluation.tallies import Exposure, Results, rivals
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
        exposure = Exposure(own := game.on(game.levels[:count]))
        for level in own.each_level():
            exposure.add(level, Mix([tabulate(level, policy)]))
        row |= {"own_skill": exposure.skill, "own_exploitability": exposure.exploitability}
        row |= {"own_levels": own.n_levels}
    return row


def _measures(game: Game, policy: Policy, against: Mix[Policy | None] | None) -> Row:
    exposure, strongest, results = Exposure(game), Results(game), Results(game)
    if against and all(member is None for member in against.members):
        against = None  # it draws with itself
    for level in game.each_level():
        own = Mix([table := tabulate(level, policy)])
        exposure.add(level, own)
        strongest.add_strongest(level, own)
        try:
            members = against.members if against else ()
            theirs = [table if member is None else tabulate(level, member) for member in members]
        except UnrepeatableError:  # no result against it is exact
            against = None
        for rival in rivals(level, Mix(theirs, against.shares)) if against else ():
            results.add(level, own, rival)
    row: Row = {"skill": exposure.skill, "exploitability": exposure.exploitability}
    row |= {f"regret_{kind}": regret for kind, regret in strongest.regrets.by_kind.items()}
    if against:
        result = results.against("", len(against) > 1)
        row |= {"value": result.value, "ceiling": result.ceiling}
        if all(member is not None for member in against.members):
            row |= {"share": result.share}
            row |= {f"learned_{kind}": x for kind, x in results.regrets.learned.items()}
    return row


def by_kind(row: Row, measure: str) -> Row:
    prefix = f"{measure}_"
    return {k.removeprefix(prefix): v for k, v in row.items() if k.startswith(prefix)}
