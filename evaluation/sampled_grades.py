"""Grades any agent by playing it, from the exact cost of each decision that it makes."""

from dataclasses import replace
from functools import partial

import numpy as np

from dicefootball.agents.asking import tabulate
from dicefootball.agents.contract import Agent
from dicefootball.agents.mixes import Mix
from dicefootball.agents.reading import reading
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy
from dicefootball.envs.tabular import TablePolicy
from dicefootball.evaluation.grading import Grade, grade_of
from dicefootball.evaluation.sampling import Block, Moments, draw_cases, play, seed_of
from dicefootball.evaluation.tallies import Results, rivals
from dicefootball.solver.exact import Strategy
from dicefootball.solver.regret import worth
from dicefootball.support.arrays import Floats


def sampled_grade(
    game: Game, agent: Mix[Agent], against: Mix[Policy], name: str, matches: int, seed: int
) -> Grade:
    levels, results, moments = game.each_level(), Results(game), Moments()
    counts = draw_cases(len(levels), agent, against, matches, seed)
    for place, level in enumerate(levels):
        for j, rival in enumerate(rivals(level, against.map(partial(tabulate, level)))):
            results.add_bounds(rival)
            # Against a fixed opponent regret is linear, so mean play stands for each decision.
            visits, played = np.zeros((2, *game.table_shape))
            for i, mine in enumerate(agent.members):
                agents, own_seed = (
                    (mine, TablePolicy(level, rival.table)),
                    seed_of(seed, place, i, j),
                )
                for block in play(level, agents, counts[place, i, j], own_seed):
                    moments.add(_costs(block, rival.best, visits, played))
            mean_play = played / np.maximum(visits, 1)
            results.regrets.add(1 / matches, level, rival.best, mean_play, visits)
    grade, (*errors, error) = grade_of(game, results, against, name), moments.stderr.tolist()
    return replace(
        grade,
        reading=reading(agent),
        against=grade.against and replace(grade.against, stderr=error),
        matches=matches,
        regret_stderr=dict(zip(game.kinds, errors, strict=True)),
    )


def _costs(block: Block, best: Strategy, visits: Floats, played: Floats) -> Floats:
    """[match] the regret of each kind and of all. It also adds to `visits` and `played`."""
    game = block.states.game
    kinds = [game.kinds.index(x["decision"]) for x in game.tables.shown[: game.tables.n_asked]]
    asked = game.tables.moves.asks[block.states.node, 0]
    where = block.states.scoreboard[asked], block.states.node[asked]
    chances, payoffs = block.chances[asked], best.payoffs[where]
    np.add.at(visits, where, 1)
    np.add.at(played, where, chances)
    costs = np.zeros((len(block.results), len(game.kinds)))
    lost = worth(payoffs, best.mixes[where]) - worth(payoffs, chances)
    np.add.at(costs, (block.match[asked], np.array(kinds, int)[where[1]]), lost)
    return np.column_stack([costs, costs.sum(axis=1)])
