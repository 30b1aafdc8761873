"""Says in plain words what two agents learned about the keeper, tackles and free kicks.

python examples/what_was_learned.py [TORINO_LOADED_AGENT POCKET_AGENT]
"""

import sys

import numpy as np

import dicefootball

torino, pocket = sys.argv[1:] or ("pretrained", "pretrained")
LESSONS = [
    ("Keeper", "torino_loaded", torino, "keeper", "stands on evens for {:.0%} of shots"),
    ("Tackles", "pocket", pocket, "tackle", "takes {:.0%} of its chances to tackle"),
    ("Free kicks", "pocket", pocket, "free_kick", "shoots {:.0%} of those in range"),
]

print("What was learned, against a random opponent:")
for title, game, agent, kind, habit in LESSONS:
    truth = dicefootball.evaluate(game, agent, against="random")
    asked = truth.observations[:, dicefootball.columns(game)[f"decision={kind}"]]
    often = np.average(truth.probabilities[:, 1], weights=truth.visits * asked)
    learned = dicefootball.grade(game, agent, against="random").learned[kind]
    print(f"  {title}: in {game} it {habit.format(often)},")
    print(f"    and avoids {learned:.1%} of what a coin flip would lose there.")
