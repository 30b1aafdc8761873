"""Groups an agent's choices into what a report shows: one section for each kind of decision."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dicefootball.envs.model.declarations import POSITION
from dicefootball.envs.model.family import Family
from dicefootball.envs.model.game import Game
from dicefootball.evaluation import words
from dicefootball.evaluation.grades.choices import Choices, Play
from dicefootball.evaluation.grades.grade import Graded

MAX_PANELS, MAX_TIME_MAPS = 3, 4
# The least standard deviations of a chance that are worth more pictures.
WORTH_PANELS, WORTH_A_TIME_MAP = 0.1, 0.02

Positions = dict[str, list[int]]  # the nodes at each
Panel = dict[str, Play]  # by position


@dataclass(frozen=True)
class Section:
    kind: str
    question: str
    actions: tuple[str, ...]
    panels: dict[str, Panel]  # by the case that each shows, such as "their die: die 0"
    time_maps: dict[str, Play]  # by place in words, as [half, lead, rolls left]
    by_level: Play | None  # with an entry for each level and position
    situations: dict[str, Play]  # the costliest first


def sections_of(family: Family, graded: Graded) -> Iterator[Section]:
    game, choices = family.first, graded.choices
    assert choices is not None
    for kind in game.kinds:
        positions = {at: nodes for (of, at), nodes in words.spots(game).items() if of == kind}
        first, second = actions = game.tables.actions[kind]
        if len(graded.choices_by_game) > 1:
            panels, by_level = _level_panels(graded, positions), _by_level(graded, positions)
        else:
            panels, by_level = _field_panels(game, choices, positions), None
        yield Section(
            kind,
            game.spec.questions.get(kind, f"{kind}: {first} or {second}?"),
            actions,
            panels,
            _time_maps(game, choices, kind),
            by_level,
            _situations(game, choices, kind),
        )


def _panel(choices: Choices, positions: Positions) -> Panel:
    return {position: choices.at(nodes).play for position, nodes in positions.items()}


def _field_panels(game: Game, choices: Choices, positions: Positions) -> dict[str, Panel]:
    """A panel for each label of the field that the best play depends on most, if there is one.

    An average over those labels would show a mixed strategy where there is none.
    """
    fields = ["possession", *(name for field in game.tables.fields for name in field.seen_as)]
    splits = [_split(game, positions, field) for field in fields if field != POSITION]
    whole = {"": positions}
    best = max(
        (split for split in [whole, *splits] if len(split) <= MAX_PANELS),
        key=lambda split: _spread(choices, split),
    )
    if _spread(choices, best) - _spread(choices, whole) < WORTH_PANELS**2:
        best = whole
    return {case: _panel(choices, part) for case, part in best.items()}


def _split(game: Game, positions: Positions, field: str) -> dict[str, Positions]:
    split = defaultdict[str, Positions](lambda: defaultdict(list))
    for position, nodes in positions.items():
        for node in nodes:
            case = f"{field.replace('_', ' ')}: {game.tables.shown[node][field]}"
            split[case][position].append(node)
    return dict(sorted(split.items()))


def _spread(choices: Choices, split: dict[str, Positions]) -> float:
    """The mean square of the best chance. A split raises it by the variance that it explains."""
    groups = [choices.at(nodes) for positions in split.values() for nodes in positions.values()]
    groups = [group for group in groups if group.at_stake > 0]
    if not groups:
        return 0.0
    squares = [group.play.best**2 for group in groups]
    return float(np.average(squares, weights=[group.at_stake for group in groups]))


def _level_panels(graded: Graded, positions: Positions) -> dict[str, Panel]:
    assert graded.choices is not None
    levels, worst = graded.grade.by_level, graded.grade.worst_levels[0]
    on_worst = graded.choices_by_game[levels.index(worst)]
    return {
        f"the mean of {len(levels)} levels": _panel(graded.choices, positions),
        f"its worst level, {worst.level}": _panel(on_worst, positions),
    }


def _by_level(graded: Graded, positions: Positions) -> Play:
    plays = [
        choices.at(nodes).play for choices in graded.choices_by_game for nodes in positions.values()
    ]
    return Play(*np.reshape(plays, (-1, len(Play._fields))).T)


def _time_maps(game: Game, choices: Choices, kind: str) -> dict[str, Play]:
    """Of the costliest positions at which the lead or the clock changes anyone's play."""
    maps = {}
    for spot, ((its_kind, position), nodes) in enumerate(words.spots(game).items()):
        whole = choices.at(nodes)
        if its_kind == kind and whole.drift > whole.at_stake * WORTH_A_TIME_MAP**2:
            place = words.place(game, words.Situation(kind, position, ""))
            maps[place] = choices.over_time(spot).play
    costliest = sorted(maps, key=lambda place: -maps[place].cost.sum())[:MAX_TIME_MAPS]
    return {place: maps[place] for place in maps if place in costliest}


def _situations(game: Game, choices: Choices, kind: str) -> dict[str, Play]:
    plays = {
        words.place(game, situation): choices.at(nodes).play
        for situation, nodes in words.situations(game).items()
        if situation.kind == kind
    }
    return dict(sorted(plays.items(), key=lambda item: -item[1].cost))
