"""Where the ball can be in Pocket, and how a match is drawn."""

from dicefootball.rules import Pitch

PITCH = Pitch(
    positions={
        "defence": (0.22, 0.5),
        "midfield": (0.5, 0.5),
        "wing": (0.68, 0.12),
        "forward": (0.76, 0.5),
        "area": (0.89, 0.5),
    },
    badges={"one": 1, "two": 2},
)
