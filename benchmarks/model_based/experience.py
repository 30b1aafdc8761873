"""Plays at random, and counts what happens between one decision and the next.

A situation is a kind of decision point, such as a shot from one position. A move is a situation
with both sides' actions. A passage is the play from a move to the next situation.
"""

from typing import Any, NamedTuple

import numpy as np
from views import SCENES, Reader, View

MAX_ENVS = 2048
ENDLESS = 999  # the rolls of a passage that the end of a half cuts short


class Point(NamedTuple):
    """A decision point in each env."""

    view: View  # the attacker's
    attacker: np.ndarray  # a seat
    situation: np.ndarray  # a code for both sides' scenes
    asked: np.ndarray  # [n, 2] the attacker, then the defender


class Passages(NamedTuple):
    level: np.ndarray
    situation: np.ndarray
    asked: np.ndarray  # [n, 2]
    actions: np.ndarray  # [n, 2] with 0 for a side that was not asked
    attackers_cards: np.ndarray
    defenders_cards: np.ndarray
    clock: np.ndarray
    rolls: np.ndarray
    card: np.ndarray  # the defender got one
    turnover: np.ndarray  # the other side has the ball at the end
    goals: np.ndarray  # the attacker's, less the defender's
    next_situation: np.ndarray


class Experience(NamedTuple):
    dice: np.ndarray  # [level, die, 6]
    scenes: np.ndarray  # [situation, 2] the attacker's and the defender's
    asked: np.ndarray  # [situation, 2]
    benched: np.ndarray  # [cards] a defender with so many was never asked
    moves: np.ndarray  # [move, 3] the situation and the two actions
    endings: np.ndarray  # counts, [level, move, rolls - 1, card, turnover, goals + 1, situation]
    longer: np.ndarray  # counts, [level, move], of passages with more rolls than those
    instant: np.ndarray  # [n, 4] a situation, two actions, and the situation that follows at once


def play(task: Any, reader: Reader) -> tuple[Passages, dict[int, np.ndarray]]:
    """Spends the budget. Gives every passage, and the dice of each level."""
    env = task.batch_env(min(task.max_envs, MAX_ENVS), reward="goals")
    rows, rng = np.arange(env.num_envs), np.random.default_rng(task.seed)
    passages, dice = [], {}

    step = env.reset()
    start = _point(reader, step)
    while task.matches_left:
        levels = np.zeros_like(rows) if env.levels is None else np.array(env.levels)
        for level, row in zip(*np.unique(levels, return_index=True), strict=True):
            if level not in dice:
                dice[level] = reader.dice(step.observations[row, 0])

        actions = rng.integers(2, size=step.asked.shape, dtype=np.int8) * step.asked
        step = env.step(actions)
        end = _point(reader, step)

        before, after, turnover = start.view, end.view, start.attacker != end.attacker
        same_half = ~step.terminated & (before.half == after.half)
        cards = np.where(turnover, after.attackers_cards, after.defenders_cards)
        passage = Passages(
            level=levels.astype(np.int32),
            situation=start.situation,
            asked=start.asked,
            actions=_attacker_first(actions, start.attacker),
            attackers_cards=before.attackers_cards,
            defenders_cards=before.defenders_cards,
            clock=before.clock,
            rolls=np.where(same_half, before.clock - after.clock, ENDLESS),
            card=cards > before.defenders_cards,
            turnover=turnover,
            goals=step.rewards[rows, start.attacker].astype(np.int8),
            next_situation=end.situation,
        )
        passages.append(passage)
        start = end
    return Passages(*map(np.concatenate, zip(*passages, strict=True))), dice


def counted(
    passages: Passages, dice: dict[int, np.ndarray], most_cards: int, longest: int
) -> Experience:
    """Passages of up to `longest` rolls are counted by how they end."""
    passages = _where(passages, passages.asked.any(axis=1))
    codes, first, situation = np.unique(passages.situation, return_index=True, return_inverse=True)
    asked = passages.asked[first]
    passages = passages._replace(
        situation=situation,
        next_situation=np.searchsorted(codes, passages.next_situation).clip(max=len(codes) - 1),
        level=np.searchsorted(sorted(dice), passages.level),
    )

    benched = _benched(passages, most_cards)
    at_once = _where(passages, passages.rolls == 0)
    instant = np.column_stack([at_once.situation, at_once.actions, at_once.next_situation])

    # A benched side's decisions are skipped, and a half's end cuts passages short. To leave those
    # out without bias, passages are chosen by how they begin, and never by how they end.
    after_a_card = np.minimum(passages.defenders_cards + 1, most_cards)
    is_plain = ~benched[passages.attackers_cards] & ~benched[after_a_card]
    usable = _where(passages, is_plain & (passages.clock > longest) & (passages.rolls > 0))

    move_shape = (len(codes), 2, 2)
    move_codes = np.ravel_multi_index((usable.situation, *usable.actions.T), move_shape)
    known, move = np.unique(move_codes, return_inverse=True)
    ending = usable.rolls - 1, usable.card, usable.turnover, usable.goals + 1, usable.next_situation
    is_long = usable.rolls > longest
    fits = ~is_long & (abs(usable.goals) <= 1)  # two goals are too rare to make room for
    starts = (len(dice), len(known))
    return Experience(
        dice=np.stack([dice[level] for level in sorted(dice)]),
        scenes=np.column_stack(np.divmod(codes, SCENES)),
        asked=asked,
        benched=benched,
        moves=np.column_stack(np.unravel_index(known, move_shape)),
        endings=_count(
            fits, (usable.level, move, *ending), (*starts, longest, 2, 2, 3, len(codes))
        ),
        longer=_count(is_long, (usable.level, move), starts),
        instant=np.unique(instant[:10_000], axis=0),
    )


def _point(reader: Reader, step: Any) -> Point:
    rows = np.arange(len(step.asked))
    attacker = step.observations[:, 0, reader.columns["possession=them"]].astype(np.int8)
    attack = reader.view(step.observations[rows, attacker])
    defence = reader.view(step.observations[rows, 1 - attacker])
    situation = attack.scene.astype(np.int32) * SCENES + defence.scene
    return Point(attack, attacker, situation, _attacker_first(step.asked, attacker))


def _attacker_first(by_seat: np.ndarray, attacker: np.ndarray) -> np.ndarray:
    return np.where(attacker[:, None] == 0, by_seat, by_seat[:, ::-1])


def _benched(passages: Passages, most_cards: int) -> np.ndarray:
    """The numbers of cards that sides have held, and never been asked to defend with."""
    cards = np.arange(most_cards + 1)
    held = np.isin(cards, passages.attackers_cards)
    return held & ~np.isin(cards, passages.defenders_cards[passages.asked[:, 1]])


def _where(passages: Passages, keep: np.ndarray) -> Passages:
    return Passages(*(field[keep] for field in passages))


def _count(keep: np.ndarray, places: tuple[np.ndarray, ...], shape: tuple[int, ...]) -> np.ndarray:
    cells = np.ravel_multi_index([place[keep] for place in places], shape)
    return np.bincount(cells, minlength=np.prod(shape)).reshape(shape).astype(np.float32)
