"""The report's figures."""

import textwrap

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from dicefootball.envs.model.clock import HALVES
from dicefootball.envs.model.game import Game
from dicefootball.evaluation import words
from dicefootball.evaluation.grades.grade import Grade
from dicefootball.evaluation.reports.figures import short
from dicefootball.evaluation.solutions.strategy import LEADS, policy_map
from dicefootball.evaluation.tournaments.entrants import Entrant
from dicefootball.evaluation.tournaments.standings import Standings
from dicefootball.solver import exact
from dicefootball.support.arrays import Floats

MAPS, LABEL_WIDTH = 4, 32
NUMBERED = 14  # the largest field whose heat map has room for numbers
TITLE_WIDTH = 38


def head_to_head(standings: Standings) -> Figure:
    order = [standings.agents.index(label) for label in standings.ranking]
    value, labels = np.array(standings.value)[np.ix_(order, order)], _short(standings.ranking)
    side = max(2.6, len(order) * (0.58 if len(order) <= NUMBERED else 0.22))
    names = 0.07 * max(map(len, labels)) + 0.3  # inches
    size = 1.2 * side + 1.2 + names, 0.8 * side + 0.7 * names
    figure = Figure(figsize=size, layout="constrained")
    axes, limit = figure.subplots(), max(float(abs(value).max()), 1e-3)
    mesh = axes.pcolormesh(value, cmap="RdBu", vmin=-limit, vmax=limit, edgecolors="white", lw=0.5)
    ticks = np.arange(len(order)) + 0.5
    axes.set_xticks(ticks, labels, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(ticks, labels)
    axes.invert_yaxis()
    for (i, j), entry in np.ndenumerate(value):
        if i != j and len(order) <= NUMBERED:
            ink = "white" if abs(entry) > 0.6 * limit else "black"
            axes.text(j + 0.5, i + 0.5, f"{entry:+z.3f}", ha="center", va="center", color=ink)
    figure.colorbar(mesh, label="P(win) − P(loss), row against column")
    return figure


def regret(game: Game, grades: dict[str, Grade]) -> Figure:
    figure = Figure(figsize=(8, 0.9 + 0.3 * len(grades)), layout="constrained")
    axes, left = figure.subplots(), np.zeros(len(grades))
    for kind in game.kinds:
        parts = np.array([grade.regret[kind] for grade in grades.values()])
        axes.barh(range(len(grades)), parts, left=left, label=kind)
        left = left + parts
    axes.set_yticks(range(len(grades)), _short(list(grades)))
    axes.set(
        xlabel="regret in a match against the optimal opponent",
        xlim=(0, max(1.05 * left.max(), 1e-3)),
    )
    axes.invert_yaxis()
    if game.kinds:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def policy_maps(game: Game, visits: Floats, entrant: Entrant, grade: Grade) -> Figure:
    """The agent beside optimal in the second half: where it loses most, then where it most is."""
    (agent,) = entrant.agents().members
    table = agent.table(game)
    costs = {mistake.situation: mistake.cost for mistake in grade.mistakes}
    situations = sorted(
        words.situations(game).items(),
        key=lambda item: (-costs.get(words.place(game, item[0]), 0), -visits[:, item[1]].sum()),
    )[:MAPS]
    figure = Figure(figsize=(11, 3.3))
    grid = figure.subplots(2, MAPS, sharex=True, sharey=True, gridspec_kw={"wspace": 0.08})
    extent = (-0.5, game.half_length + 0.5, LEADS[-1] - 0.5, LEADS[0] + 0.5)
    colours = mpl.colormaps["PuOr"].with_extremes(bad="#bbbbbb")
    for column, ((kind, position, held), nodes) in zip(grid.T, situations, strict=False):
        for axes, policy in zip(column, (table, exact.equilibrium(game).table), strict=True):
            chances = policy_map(game, policy, visits, nodes, HALVES[1])
            axes.imshow(
                chances,
                colours,
                vmin=-0.15,
                vmax=1.15,
                extent=extent,
                aspect="auto",
                interpolation="none",
            )
        no, yes = game.tables.actions[kind]
        where = words.place(game, words.Situation(kind, position, ""))
        lines = textwrap.wrap(held, TITLE_WIDTH, max_lines=2, placeholder=" …")
        column[0].set_title("\n".join([where, *lines]), fontsize=9)
        column[1].set_xlabel(f"rolls left\norange: {no}, purple: {yes}")
    for axes in grid[:, len(situations) :].flat:
        axes.set_axis_off()
    for axes, name in zip(grid[:, 0], ("this agent", "optimal"), strict=True):
        axes.set(ylabel=f"{name}\nlead", yticks=LEADS, xlim=extent[1::-1])
    figure.subplots_adjust(left=0.065, right=0.99, top=0.83, bottom=0.19)
    return figure


def _short(labels: list[str]) -> list[str]:
    return [short(label, LABEL_WIDTH) for label in labels]
