"""OpenSpiel's counterfactual regret minimisation, on the shortest torino_aimed."""

import pyspiel
from open_spiel.python.algorithms import cfr, exploitability

import dicefootball

game = dicefootball.openspiel_game("torino_aimed", half_length=1)
pyspiel.random_sim_test(game, num_sims=10, serialize=True, verbose=False)

solver = cfr.CFRPlusSolver(game)
before = exploitability.exploitability(game, solver.average_policy())
for _ in range(15):
    solver.evaluate_and_update_policy()
after = exploitability.exploitability(game, solver.average_policy())

ours = dicefootball.grade("torino_aimed", "random", half_length=1).exploitability
print(f"exploitability {before:.9f} at first (we make it {ours:.9f}), and then {after:.9f}")
assert abs(before - ours) < 1e-9
assert after < before
