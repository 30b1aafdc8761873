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
from dicefootball.evaluation.grading import Grade, compared
from dicefootball.evaluation.mistakes import Regrets
from dicefootball.evaluation.sampling import Moments, draw_pairs, play, seed_of_pair
from dicefootball.solver import exact
from dicefootball.solver.regret import worth


def sampled_grade(
    game: Game, agent: Mix[Agent], against: Mix[Policy], name: str, matches: int, seed: int
) -> Grade:
    opponent, regrets, ceiling = against.map(partial(tabulate, game)), Regrets(game), 0.0
    counts = draw_pairs(agent, opponent, matches, seed)
    kind_of = np.array(
        [game.kinds.index(x["decision"]) for x in game.tables.shown[: game.tables.n_asked]], int
    )
    moments = Moments()
    for j, (theirs, share) in enumerate(opponent):
        best, rival = exact.best_strategy(game, theirs), TablePolicy(game, theirs)
        ceiling += share * best.value
        # Against a fixed opponent regret is linear, so mean play in each state stands for them all.
        visits, played = np.zeros((2, *game.table_shape))
        for i, mine in enumerate(agent.members):
            for block in play(game, (mine, rival), counts[i, j], seed_of_pair(seed, i, j)):
                asked = game.tables.moves.asks[block.states.node, 0]
                where = block.states.scoreboard[asked], block.states.node[asked]
                chances, payoffs = block.chances[asked], best.payoffs[where]
                np.add.at(visits, where, 1)
                np.add.at(played, where, chances)
                costs = np.zeros((len(block.results), len(game.kinds)))
                cost = worth(payoffs, best.mixes[where]) - worth(payoffs, chances)
                np.add.at(costs, (block.match[asked], kind_of[where[1]]), cost)
                moments.add(np.c_[costs, costs.sum(axis=1)])
        regrets.add(1 / matches, game, best, played / np.maximum(visits, 1), visits)
    *errors, error = moments.stderr.tolist()
    return Grade(
        None,
        None,
        regrets.by_kind,
        regrets.mistakes,
        reading=reading(agent),
        learned=regrets.learned,
        against=replace(compared(game, opponent, name, ceiling, regrets), stderr=error),
        matches=matches,
        regret_stderr=dict(zip(game.kinds, errors, strict=True)),
    )
