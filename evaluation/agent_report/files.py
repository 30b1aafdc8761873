"""Writes the folder of an agent's report."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dicefootball.envs.model.family import Family
from dicefootball.envs.model.options import StoredGame, naming
from dicefootball.evaluation.agent_report.sections import Section, sections_of
from dicefootball.evaluation.choices import Play
from dicefootball.evaluation.grades import Graded
from dicefootball.support import storage
from dicefootball.support.version import VERSION


class GradeFile(StoredGame):
    """It also has the fields of a Grade."""

    FORMAT, FILE = "dicefootball grade", "grade.json"

    dicefootball: str
    agent: str
    choices: dict[str, Any]
    figures: list[str]


def write_report(out: Path, family: Family, label: str, graded: Graded) -> Path:
    from dicefootball.evaluation.agent_report import page  # Matplotlib is slow to import

    grade, sections = graded.grade, list(sections_of(family, graded))
    svgs = page.drawings(family.first, grade, sections)
    file = GradeFile(
        **naming(family),
        dicefootball=VERSION,
        agent=label,
        choices={section.kind: _as_json(section) for section in sections},
        figures=[f"{name}.svg" for name in svgs],
        **{name: value for name, value in asdict(grade).items() if name != "report"},
    )
    with GradeFile.claim(out) as earlier:
        for figure in out.glob("figures/*.svg"):
            if earlier and figure.name in earlier.figures:
                figure.unlink()
        file.write(out / GradeFile.FILE)  # it comes first, since it marks the folder as ours
        (out / "figures").mkdir(exist_ok=True)
        for name, svg in svgs.items():
            storage.write(out / "figures" / f"{name}.svg", svg)
        storage.write(out / "report.html", page.html(family, label, grade, sections, svgs))
    return out / "report.html"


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
