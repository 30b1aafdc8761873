"""Puts the figures and tables of an agent's report on one page."""

from pathlib import Path

from dicefootball.envs.model.family import Family
from dicefootball.envs.model.game import Game
from dicefootball.evaluation import grade_table, pages, words
from dicefootball.evaluation.agent_report import cards, plots
from dicefootball.evaluation.agent_report.sections import Section
from dicefootball.evaluation.grades import Grade
from dicefootball.evaluation.markup import Table, figure
from dicefootball.support.progress import track
from dicefootball.support.text import printable

MAX_ROWS = 30


def drawings(game: Game, grade: Grade, sections: list[Section]) -> dict[str, str]:
    """SVG, by the names that report.html uses. Those start with the section's number."""
    with pages.style():
        figures = {}
        if len(grade.by_level) > 1:
            figures["levels"] = plots.exploitability_by_level(grade)
        for number, section in enumerate(sections, 1):
            name = f"{number}-{section.kind}"
            for i, case in enumerate(section.panels, 1):
                figures[f"{name}-where-{i}"] = cards.draw(game, section, case)
            for i, place in enumerate(section.time_maps, 1):
                figures[f"{name}-when-{i}"] = plots.time_map(section, place)
            if section.by_level is not None:
                figures[f"{name}-levels"] = plots.following(section)
        return {name: pages.svg(figures[name], crop=False) for name in track([*figures], "Drawing")}


def html(
    family: Family, label: str, grade: Grade, sections: list[Section], svgs: dict[str, str]
) -> str:
    return pages.page(
        Path(__file__).with_name("report.html"),
        svgs,
        game=family,
        label=label,
        grade=grade,
        scope=grade_table.scope(grade),
        measures=grade_table.table(grade),
        notes=grade_table.notes(grade),
        mistakes=grade.mistakes,
        sections=[(section, _situations(family.first, section)) for section in sections],
    )


def _situations(game: Game, section: Section) -> Table:
    rows = []
    for situation, (plays, best, cost, visits) in list(section.situations.items())[:MAX_ROWS]:
        said = words.played_and_best(game, section.kind, float(plays), float(best))
        rows.append(
            [*map(printable, (situation, *said)), figure(float(visits), 3), figure(float(cost), 6)]
        )
    return Table(["Situation", "Agent", "Best", "Times a match", "Cost"], rows, words=3)
