"""Observations and solver states match one to one."""

import copy

import numpy as np
import pytest

import dicefootball
from dicefootball.envs.engines.match import ManualMatch
from dicefootball.envs.model.clock import ASK, ROLL, WHISTLE
from dicefootball.envs.model.state import State
from dicefootball.envs.observations import observer_of
from support import IDS, ONE_LEVEL, load_game


def reachable(game):
    """Every (vector, index) at which the one-match engine asks a seat, by trying every roll."""
    seen, visited, observer = set(), set(), observer_of(game)
    waiting = [ManualMatch(game, d, t) for d in range(len(game.tables.moves.deals)) for t in (0, 1)]
    moves = {
        ROLL: [(ManualMatch.roll, face) for face in range(6)],
        WHISTLE: [(ManualMatch.whistle, toss) for toss in (0, 1)],
        ASK: [(ManualMatch.choose, a, b) for a in (0, 1) for b in (0, 1)],
    }
    while waiting:
        match = waiting.pop()
        if (state := (match.period, match.clock, match.lead, match.node)) not in visited:
            visited.add(state)
            for mine in map(match.seen_by, match.asked if match.due == ASK else ()):
                seen.add((observer.one(mine).tobytes(), mine.index))
            for move, *arguments in moves.get(match.due, ()):
                waiting.append(copy.copy(match))
                move(waiting[-1], *arguments)
    return seen


@pytest.mark.parametrize("game", IDS)
@pytest.mark.parametrize("tiebreak", [False, True])
def test_the_solver_has_just_the_states_that_play_can_reach(game, tiebreak):
    options = {"half_length": 5, "tiebreak": tiebreak, **ONE_LEVEL[game]}
    solution = dicefootball.solve(game, **options)
    solved = set(zip(map(bytes, solution.observations), solution.indices, strict=True))
    assert solved == reachable(load_game(game, options))
    assert len({vector for vector, _ in solved}) == len(set(solution.indices)) == solution.states


@pytest.mark.parametrize("name", IDS)
def test_every_vector_leads_back_to_its_own_state(name):
    game = load_game(name, {"half_length": 12, "tiebreak": True, **ONE_LEVEL[name]})
    states = State.at(game, *np.divmod(np.arange(game.n_indices), game.tables.n_observed))
    observer = observer_of(game)
    assert np.array_equal(observer.locate(game, observer.vectors(states)).index, states.index)


@pytest.mark.parametrize("game", ["torino_aimed", "pocket_strict"])
def test_the_batch_engine_shows_the_solvers_states_in_every_encoding(game):
    options = {"half_length": 12, "tiebreak": True}
    solution = dicefootball.solve(game, **options)
    vector_of = dict(zip(solution.indices, solution.observations, strict=True))
    envs = [
        dicefootball.batch_env(game, 50, observation=o, **options)
        for o in ("vector", "index", "dict")
    ]
    steps, rng = [env.reset(0) for env in envs], np.random.default_rng(0)
    for _ in range(60):
        vectors, indices, fields = (step.observations for step in steps)
        asked = steps[0].asked
        assert np.array_equal([vector_of[i] for i in indices[asked]], vectors[asked])
        assert np.array_equal(fields["decision"] > 0, asked)
        assert np.allclose(fields["clock"][..., 0], 60 * vectors[..., -1])
        actions = rng.integers(0, 2, (50, 2))
        steps = [env.step(actions) for env in envs]
