"""Observations and solver states match one to one."""

from contextlib import suppress

import numpy as np
import pytest
from support import IDS, OutOfDiceError, Script

import dicefootball
from dicefootball.envs.engines.match import Match, RandomChance
from dicefootball.envs.game import load_game
from dicefootball.envs.observations import observer_of


class Faces(Script):
    def pick(self, cumulative):
        return super().pick(cumulative) % len(cumulative)  # it may be the toss


def reachable(game):
    """Every (vector, index) at which the one-match engine asks a seat, by trying every roll."""
    seen, visited, observer = set(), set(), observer_of(game)
    match = Match(game, RandomChance(0))
    deals, first = game.tables.moves.deals, game.clock.first
    waiting = [
        (p, game.clock.length[p], 0, game.tables.moves.restart[d, s])
        for d in deals
        for p, s in first
    ]
    while waiting:
        if (state := waiting.pop()) in visited:
            continue
        visited.add(state)
        match.period, match.clock, match.lead, match.node = state
        if match.period == len(game.periods) - 1:
            continue
        running = match.clock or game.tables.moves.penalty[match.node]
        asked = match.asked if running else ()
        for seat in asked:
            view = match.seen_from(seat)
            seen.add((observer.one("vector", *view).tobytes(), observer.one("index", *view)))
        moves = (
            [((a, b), ()) for a in (0, 1) for b in (0, 1)]
            if asked
            else [(None, (f,)) for f in range(1, 7)]
        )
        for actions, faces in moves:
            match.period, match.clock, match.lead, match.node = state
            match.chance, match.over = Faces(*faces), False
            with suppress(OutOfDiceError):
                match.decide(*actions) if actions else match._roll_on()
            waiting.append((match.period, match.clock, match.lead, match.node))
    return seen


@pytest.mark.parametrize("game", IDS)
@pytest.mark.parametrize("tiebreak", [False, True])
def test_the_solver_has_just_the_states_that_play_can_reach(game, tiebreak):
    options = {"half_length": 5, "tiebreak": tiebreak}
    solution = dicefootball.solve(game, **options)
    solved = set(zip(map(bytes, solution.observations), solution.indices, strict=True))
    assert solved == reachable(load_game(game, options))
    assert len({vector for vector, _ in solved}) == len(set(solution.indices)) == solution.states


@pytest.mark.parametrize("name", IDS)
def test_every_vector_leads_back_to_its_own_state(name):
    game = load_game(name, {"half_length": 12, "tiebreak": True})
    cells, views = np.indices((game.grid.size, game.tables.n_views)).reshape(2, -1)
    observer = observer_of(game)
    np.testing.assert_equal(observer.locate(observer.vectors(cells, views)), (cells, views))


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
