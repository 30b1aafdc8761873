"""Reads an observation by the meanings of its columns."""

from typing import NamedTuple

import numpy as np

import dicefootball

ROLLS_IN_A_HALF, LEAD_UNIT = 60, 4  # by which the clock and the lead columns are divided
SCENE_PARTS = (2, 16, 4, 4)  # room for every possession, position, dealt die and decision
SCENES = int(np.prod(SCENE_PARTS))


class View(NamedTuple):
    """What one seat sees. Each field has a number for every row of a batch."""

    scene: np.ndarray  # a code for who has the ball, where, with which die, and what I am asked
    defends: np.ndarray
    attackers_lead: np.ndarray
    attackers_cards: np.ndarray
    defenders_cards: np.ndarray
    half: np.ndarray
    clock: np.ndarray


class Reader:
    def __init__(self, game: str) -> None:
        self.columns = dicefootball.columns(game)
        self.most_cards = len(self._of("my_cards"))
        self.chance_columns = self._of("chance")

    def view(self, seen: np.ndarray) -> View:
        defends = seen[:, self.columns["possession=them"]] > 0

        def attackers(field: str) -> np.ndarray:
            return np.where(defends, label(f"their_{field}"), label(f"my_{field}"))

        def defenders(field: str) -> np.ndarray:
            return np.where(defends, label(f"my_{field}"), label(f"their_{field}"))

        def label(field: str) -> np.ndarray:
            """Which of a one-hot field's columns is set, counting from 1, or 0 for none."""
            columns = self._of(field)
            return (seen[:, columns] @ np.arange(1, len(columns) + 1, dtype="f4")).astype(np.int16)

        def number(name: str, unit: int) -> np.ndarray:
            return np.rint(seen[:, self.columns[name]] * unit).astype(np.int16)

        parts = defends, label("position"), attackers("die"), label("decision")
        lead = number("lead", LEAD_UNIT)
        return View(
            scene=np.ravel_multi_index(parts, SCENE_PARTS).astype(np.int16),
            defends=defends,
            attackers_lead=np.where(defends, -lead, lead),
            attackers_cards=attackers("cards"),
            defenders_cards=defenders("cards"),
            half=label("period") - 1,
            clock=number("clock", ROLLS_IN_A_HALF),
        )

    def dice(self, seen: np.ndarray) -> np.ndarray:
        """The chance of each face, [die, 6], in one observation.

        The last die stands for all those that are not shown. It has one face, and what that
        leads to is as random as the model needs.
        """
        shown = (seen[self.chance_columns].reshape(-1, 6) + 1) / 6
        return np.vstack([shown, np.eye(1, 6)]).astype(np.float32)

    def _of(self, field: str) -> list[int]:
        return [column for name, column in self.columns.items() if name.startswith(f"{field}=")]
