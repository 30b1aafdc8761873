"""Writes a tournament's results, tables, figures and report."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dicefootball.envs.model.family import Family
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.options import StoredGame, naming
from dicefootball.evaluation.grades import Grade
from dicefootball.evaluation.tournament import tables
from dicefootball.evaluation.tournament.entrants import Entrant
from dicefootball.evaluation.tournament.standings import Standings
from dicefootball.solver import exact
from dicefootball.support import storage
from dicefootball.support.progress import track
from dicefootball.support.version import VERSION


class Results(StoredGame):
    """It also has the fields of Standings."""

    FORMAT, VERSION = "dicefootball results", 2

    dicefootball: str
    seed: int


def write(
    out: Path,
    family: Family,
    seed: int,
    standings: Standings,
    entrants: dict[str, Entrant],
    grades: dict[str, Grade | None],
) -> Path:
    from dicefootball.evaluation import pages  # Matplotlib is slow to import

    game = family.first
    results = {k: v for k, v in asdict(standings).items() if k not in ("computed", "report")}
    header: dict[str, Any] = {"dicefootball": VERSION, **naming(family), "seed": int(seed)}
    Results(**header, **results).write(out / "results.json")
    storage.write(out / "results.csv", tables.as_csv(standings, game.kinds))
    storage.write(out / "results.md", tables.as_markdown(standings))
    storage.write(out / "results.tex", tables.as_latex(standings))

    graded = {label: grade for label in standings.ranking if (grade := grades[label])}
    drawings = _draw(game, standings, entrants, graded)
    (out / "figures").mkdir(exist_ok=True)
    for figure in out.glob("figures/*.svg"):
        if re.fullmatch(r"regret|policy-\d+", figure.stem):  # an earlier field's
            figure.unlink()
    for name, svg in drawings.items():
        storage.write(out / "figures" / f"{name}.svg", svg)

    template = Path(__file__).with_name("report.html")
    page = pages.page(
        template, drawings, game=family, standings=standings, tables=tables, graded=graded
    )
    storage.write(out / "report.html", page)
    return out / "report.html"


def _draw(
    game: Game, standings: Standings, entrants: dict[str, Entrant], graded: dict[str, Grade]
) -> dict[str, str]:
    from dicefootball.evaluation import pages
    from dicefootball.evaluation.tournament import figures

    with pages.style():
        drawings = {"head-to-head": figures.head_to_head(standings)}
        if graded:
            drawings["regret"] = figures.regret(game, graded)
            visits = exact.random_visits(game)
        for place, label in track(list(enumerate(standings.ranking, 1)), "Drawing"):
            if label in graded and not graded[label].upper_bound:  # a mix has no one map
                (agent,) = entrants[label].agents().members
                maps = figures.policy_maps(game, visits, agent.table(game), graded[label])
                drawings[f"policy-{place}"] = maps
    return drawings
