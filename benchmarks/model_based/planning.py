"""The policy: backward induction in the learned model, for the dice on view."""

from functools import lru_cache

import numpy as np
import torch
from experience import Experience
from model import Model
from views import ROLLS_IN_A_HALF, SCENES, Reader

MAX_LEAD = 12  # a greater lead is played as this one
LEADS = np.arange(-MAX_LEAD, MAX_LEAD + 1)


class Planner:
    """Its arrays of values end in [lead, attacker's cards, defender's cards].

    A value is the attacker's chance to win less its chance to lose.
    """

    def __init__(self, reader: Reader, seen: Experience, model: Model) -> None:
        self.reader, self.seen, self.model = reader, seen, model
        self.plan_for = lru_cache(maxsize=4)(self._plan)
        self.situation_of = np.zeros(SCENES, int)
        situations, sides = seen.asked.nonzero()
        self.situation_of[seen.scenes[situations, sides]] = situations

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        view = self.reader.view(observations)
        place = np.stack(
            [
                view.half.clip(0, 1),
                view.clock.clip(1) - 1,
                view.defends,
                self.situation_of[view.scene],
                view.attackers_lead.clip(-MAX_LEAD, MAX_LEAD) + MAX_LEAD,
                view.attackers_cards,
                view.defenders_cards,
            ]
        )
        chances = observations[:, self.reader.chance_columns]
        second, left = np.zeros(len(observations)), np.ones(len(observations), bool)
        while left.any():  # one level at a time
            first = left.argmax()
            rows = (chances == chances[first]).all(axis=1)
            plan = self.plan_for(self.reader.dice(observations[first]).tobytes())
            second[rows], left[rows] = plan[*place[:, rows]], False
        return np.column_stack([1 - second, second])

    def _plan(self, dice: bytes) -> np.ndarray:
        """The chance of action 1, by [half, clock - 1, side, situation, lead, cards, cards]."""
        chances = torch.tensor(np.frombuffer(dice, np.float32)).view(1, -1, 6)
        from_move, from_node = (rolls[0].double().numpy() for rolls in self.model.rolls(chances))
        cards = len(self.seen.benched)
        at_full_time = np.sign(LEADS)[:, None, None] * np.ones((cards, cards))
        at_half_time, second = self._half(from_move, from_node, at_full_time)
        _, first = self._half(from_move, from_node, at_half_time)
        return np.stack([first, second])

    def _half(
        self, from_move: np.ndarray, from_node: np.ndarray, at_the_end: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Gives the values at the start of a half, and the play throughout it."""
        seen, hidden = self.seen, len(from_node)
        values = np.broadcast_to(at_the_end, (hidden + len(seen.scenes), *at_the_end.shape))
        plays = []
        for _ in range(ROLLS_IN_A_HALF):
            turned = _turned(values)
            onward = np.concatenate([values, _one_more(values, -3), turned, _one_more(turned, -3)])
            plain, booked = np.tensordot(from_move, onward, 1).swapaxes(0, 1)
            of_moves = plain + _one_more(booked, -1)

            # A move that was never seen is taken to be as good as the average one.
            payoffs = np.tile(of_moves.mean(0), (len(seen.scenes), 2, 2, 1, 1, 1))
            payoffs[*seen.moves.T] = of_moves
            if len(seen.instant):
                worth, _ = self._decided(payoffs)
                payoffs[*seen.instant[:, :3].T] = worth[seen.instant[:, 3]]
            worth, play = self._decided(payoffs)
            values = np.concatenate([np.tensordot(from_node, onward, 1), worth])
            plays.append(play)

        # A whole half from the end, it hardly matters who has the ball, or where.
        at_the_start = worth.mean(0)
        return (at_the_start + _turned(at_the_start)) / 2, np.stack(plays)

    def _decided(self, payoffs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Solves each situation, given [situation, attacker's action, defender's action, ...]."""
        payoffs, asked, benched = payoffs.copy(), self.seen.asked, self.seen.benched
        payoffs[~asked[:, 0], 1] = payoffs[~asked[:, 0], 0]
        payoffs[~asked[:, 1], :, 1] = payoffs[~asked[:, 1], :, 0]
        # What a benched defender does is never seen, so it is taken to do its worst.
        payoffs[..., benched] = payoffs[..., benched].max(axis=2, keepdims=True)
        return equilibrium(np.moveaxis(payoffs, 0, 2))


def equilibrium(payoffs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Solves 2×2 zero-sum games, [row, column, ...], in which the row maximises.

    Gives their values, and each side's chance of action 1.
    """
    (a, b), (c, d) = payoffs
    worst_of_row, best_of_column = payoffs.min(axis=1), payoffs.max(axis=0)
    assured, twist = worst_of_row.max(axis=0), a - b - c + d
    is_mixed = (best_of_column.min(axis=0) > assured) & (twist != 0)
    twist = np.where(is_mixed, twist, 1)
    row = np.where(is_mixed, (a - b) / twist, worst_of_row.argmax(axis=0)).clip(0, 1)
    column = np.where(is_mixed, (a - c) / twist, best_of_column.argmin(axis=0)).clip(0, 1)
    return np.where(is_mixed, a + row * (c - a), assured), np.stack([row, column])


def _turned(values: np.ndarray) -> np.ndarray:
    """The values to a side that has just lost the ball."""
    return -np.flip(values, -3).swapaxes(-1, -2)


def _one_more(values: np.ndarray, axis: int) -> np.ndarray:
    """The values after one more goal or card, as far as the axis goes."""
    return values.take(np.arange(values.shape[axis]) + 1, axis, mode="clip")
