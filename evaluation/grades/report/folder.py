"""Writes the folder of an agent's report."""

import math
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from dicefootball.envs.model.family import Family
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.options import StoredGame, naming
from dicefootball.evaluation import words
from dicefootball.evaluation.grades import printing
from dicefootball.evaluation.grades.choices import Play
from dicefootball.evaluation.grades.grade import Grade, Graded
from dicefootball.evaluation.grades.report import cards, plots
from dicefootball.evaluation.grades.report.sections import Section, sections_of
from dicefootball.evaluation.reports.markup import Table, figure
from dicefootball.evaluation.reports.report import Drawings, Report
from dicefootball.support.text import printable
from dicefootball.support.version import VERSION

MAX_ROWS = 30


class GradeFile(StoredGame):
    """It also has the fields of a Grade."""

    FORMAT, FILE = "dicefootball grade", "grade.json"

    dicefootball: str
    agent: str
    choices: dict[str, Any]
    figures: list[str]


def write_report(out: Path, family: Family, label: str, graded: Graded) -> Path:
    grade, sections = graded.grade, list(sections_of(family, graded))
    choices = {section.kind: _as_json(section) for section in sections}
    report = Report(
        template=Path(__file__).with_name("report.html"),
        facts={
            "game": family,
            "label": label,
            "grade": grade,
            "scope": printing.scope(grade),
            "mistakes": grade.mistakes,
            "sections": [(section, _situations(family.first, section)) for section in sections],
        },
        tables={"measures": printing.table(grade)},
        notes=printing.notes(grade),
        rows=[{"kind": kind, **row} for kind in choices for row in choices[kind]["situations"]],
        drawings=_drawings(family.first, grade, sections),
    )
    file = GradeFile(
        **naming(family),
        dicefootball=VERSION,
        agent=label,
        choices=choices,
        figures=[Path(name).name for name in report.drawings],
        **{name: value for name, value in asdict(grade).items() if name != "report"},
    )
    with GradeFile.claim(out) as earlier:
        for stale in out.glob("figures/*.svg"):
            if earlier and stale.name in earlier.figures:
                stale.unlink()
        file.write(out / GradeFile.FILE)  # it comes first, since it marks the folder as ours
        return report.write(out, "grade")


def _drawings(game: Game, grade: Grade, sections: list[Section]) -> Drawings:
    """By the names that report.html uses. Those start with the section's number."""
    drawings = dict[str, Callable[[], Figure]]()
    if len(grade.by_level) > 1:
        drawings["levels"] = partial(plots.exploitability_by_level, grade)
    for number, section in enumerate(sections, 1):
        name = f"{number}-{section.kind}"
        for i, case in enumerate(section.panels, 1):
            drawings[f"{name}-where-{i}"] = partial(cards.draw, game, section, case)
        for i, place in enumerate(section.time_maps, 1):
            drawings[f"{name}-when-{i}"] = partial(plots.time_map, section, place)
        if section.by_level is not None:
            drawings[f"{name}-levels"] = partial(plots.following, section)
    return {f"figures/{name}.svg": draw for name, draw in drawings.items()}


def _situations(game: Game, section: Section) -> Table:
    rows = []
    for situation, (plays, best, cost, visits) in list(section.situations.items())[:MAX_ROWS]:
        said = words.played_and_best(game, section.kind, float(plays), float(best))
        rows.append(
            [*map(printable, (situation, *said)), figure(float(visits), 3), figure(float(cost), 6)]
        )
    return Table(["Situation", "Agent", "Best", "Times a match", "Cost"], rows, words=3)


def _as_json(section: Section) -> dict[str, Any]:
    positions = [
        {"case": case, "position": position, **_numbers(play)}
        for case, panel in section.panels.items()
        for position, play in panel.items()
    ]
    situations = [
        {"situation": name, **_numbers(play)} for name, play in section.situations.items()
    ]
    return {"actions": section.actions, "positions": positions, "situations": situations}


def _numbers(play: Play) -> dict[str, float | None]:
    return {name: None if math.isnan(x) else float(x) for name, x in play._asdict().items()}
