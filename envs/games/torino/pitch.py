"""Where the ball can be in Torino, and how a match is drawn."""

from dicefootball.rules import Pitch

PITCH = Pitch(
    positions={
        "centre": (0.5, 0.5),
        "shirt 5": (0.6, 0.5),
        "shirt 7": (0.78, 0.86),
        "shirt 8": (0.7, 0.68),
        "shirt 9": (0.79, 0.5),
        "shirt 10": (0.7, 0.3),
        "right corner": (0.98, 0.97),
        "left corner": (0.98, 0.03),
        "penalty spot": (0.89, 0.5),
    },
    badges={"die 0": "shoots with die 0", "die 1": "shoots with die 1"},
    keeper=lambda state: {0: ("odds", 0.45), 1: ("evens", 0.55)}.get(state.keeper),
)
