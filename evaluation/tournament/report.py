"""Writes a tournament's results, tables, figures and report."""

import base64
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dicefootball.envs import storage
from dicefootball.envs.game import Game
from dicefootball.envs.policy import Floats
from dicefootball.envs.progress import track
from dicefootball.envs.rendering.text import printable
from dicefootball.evaluation.grading import Grade
from dicefootball.evaluation.tournament import tables
from dicefootball.evaluation.tournament.standings import Standings
from dicefootball.solver import exact

FORMAT, VERSION = "dicefootball results", 1


def write(
    out: Path,
    game: Game,
    seed: int,
    standings: Standings,
    policies: dict[str, Floats | None],
    grades: dict[str, Grade | None],
) -> Path:
    import jinja2

    results = {k: v for k, v in asdict(standings).items() if k not in ("computed", "report")}
    header: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "dicefootball": version("dicefootball"),
    }
    header |= {"game": game.name, "options": game.options, "seed": int(seed)}
    storage.write_json(out / "results.json", header | results)
    storage.write(out / "results.csv", tables.as_csv(standings, game.kinds))
    storage.write(out / "results.md", tables.as_markdown(standings))
    storage.write(out / "results.tex", tables.as_latex(standings))

    graded = {label: grade for label in standings.ranking if (grade := grades[label])}
    drawings = _draw(game, standings, policies, graded)
    (out / "figures").mkdir(exist_ok=True)
    for stale in [*out.glob("figures/policy-*.svg"), *out.glob("figures/regret.svg")]:
        stale.unlink()
    for name, svg in drawings.items():
        storage.write(out / "figures" / f"{name}.svg", svg)

    jinja = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    jinja.filters |= {"printable": printable, "figure": tables.figure}
    page = jinja.from_string(Path(__file__).with_name("report.html").read_text("utf-8")).render(
        game=game,
        standings=standings,
        tables=tables,
        graded=graded,
        images={name: base64.b64encode(svg.encode()).decode() for name, svg in drawings.items()},
        version=header["dicefootball"],
    )
    storage.write(out / "report.html", page)
    return out / "report.html"


def _draw(
    game: Game, standings: Standings, policies: dict[str, Floats | None], graded: dict[str, Grade]
) -> dict[str, str]:
    from dicefootball.evaluation.tournament import figures  # Matplotlib is slow to import

    with figures.style():
        drawings = {"head-to-head": figures.head_to_head(standings)}
        if graded:
            drawings["regret"], visits = figures.regret(game, graded), exact.random_visits(game)
        for place, label in track(list(enumerate(standings.ranking, 1)), "Drawing"):
            if (table := policies[label]) is not None:
                drawings[f"policy-{place}"] = figures.policy_maps(
                    game, visits, table, graded[label]
                )
    return drawings
