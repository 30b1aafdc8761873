"""OpenSpiel as an outside witness: it walks whole histories with code that is not ours."""

import pyspiel
import pytest
from open_spiel.python import policy as spiel_policy
from open_spiel.python.algorithms import exploitability
from support import IDS, house_dice, network

import dicefootball
from dicefootball.agents.asking import tabulate
from dicefootball.envs.policy import TablePolicy

# Every face leads to a decision that still matters in a half of two rolls.
BUSY = house_dice(
    "pocket_strict", midfield=["inside the area"] * 3 + ["tackle", "shoot", "offside"]
)
QUIET = house_dice("torino_aimed", opening=[0, 1, 2, 0, 2, 0])


@pytest.mark.parametrize("game", IDS)
@pytest.mark.parametrize("tiebreak", [False, True])
def test_random_sim(game, tiebreak):
    spiel = dicefootball.openspiel_game(game, half_length=6, tiebreak=tiebreak)
    pyspiel.random_sim_test(spiel, num_sims=5, serialize=True, verbose=False)


class Ours(spiel_policy.Policy):
    def __init__(self, spiel, policy):
        super().__init__(spiel, [0, 1])
        self.policy = policy

    def action_probabilities(self, state, player_id=None):
        return dict(enumerate(self.policy(state.vector(state.current_player())[None])[0]))


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("torino_loaded", {"half_length": 1}),
        ("torino_aimed", {"half_length": 1}),
        ("torino_aimed", {"half_length": 1, "dice": QUIET}),
        ("pocket_strict", {"half_length": 2, "dice": BUSY}),
    ],
)
def test_exploitability_agrees(game, options):
    spiel = dicefootball.openspiel_game(game, **options)
    # As a table, since a float32 network's last digit depends on the size of the batch.
    policy = TablePolicy(spiel.game, tabulate(spiel.game, network(game, 0)))
    ours = dicefootball.grade(game, policy, **options).exploitability
    assert ours > 1e-3
    assert exploitability.exploitability(spiel, Ours(spiel, policy)) == pytest.approx(
        ours, abs=1e-9
    )
