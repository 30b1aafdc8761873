"""Draws an agent's play against the lead and the clock, and against the levels of a wild game."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from dicefootball.envs.model.clock import HALVES
from dicefootball.evaluation.grades.grade import Grade
from dicefootball.evaluation.grades.report import colours
from dicefootball.evaluation.grades.report.colours import WIDTH
from dicefootball.evaluation.grades.report.sections import Section
from dicefootball.evaluation.reports.figures import short
from dicefootball.evaluation.solutions.strategy import LEADS


def time_map(section: Section, place: str) -> Figure:
    """A row each for the agent, the best play and the cost, with a column for each half."""
    play = section.time_maps[place]
    figure, frame = colours.titled(place, 2.9)
    box = frame.get_position()
    margins = {"left": 0.13, "right": 0.98, "top": box.y1 - 0.05, "bottom": box.y0 + 0.09}
    gaps = {"wspace": 0.06, "hspace": 0.12}
    grid = figure.subplots(3, 2, sharex=True, sharey=True, gridspec_kw=margins | gaps)
    half_length = play.plays.shape[-1] - 1
    extent = (-0.5, half_length + 0.5, LEADS[-1] - 0.5, LEADS[0] + 0.5)
    chances = {"cmap": colours.CHANCES, "vmin": 0, "vmax": 1}
    costs = {"cmap": colours.COSTS, "norm": colours.COST_OF_A_MOMENT}
    rows = [
        ("agent", play.plays, chances),
        ("best", play.best, chances),
        ("cost", play.cost, costs),
    ]
    for row, (name, halves, shading) in zip(grid, rows, strict=True):
        for axes, half in zip(row, halves, strict=True):
            axes.imshow(half, extent=extent, aspect="auto", interpolation="none", **shading)
            axes.tick_params(labelsize=7)
        row[0].set_ylabel(f"{name}\nlead", size=8)
    for column, name in zip(grid.T, HALVES, strict=True):
        column[0].set_title(name, size=8, pad=3)
        column[-1].set_xlabel("rolls left", size=8, labelpad=1)
    grid[0, 0].set(yticks=LEADS[::2], xlim=extent[1::-1])
    grid[0, 0].xaxis.set_major_locator(MaxNLocator(4, integer=True))
    colours.legend(figure, section.actions, colours.COST_OF_A_MOMENT)
    return figure


def following(section: Section) -> Figure:
    """A dot for each level and position. The dots of perfect play lie on the diagonal."""
    assert section.by_level is not None
    plays, best, cost, _ = section.by_level
    figure, frame = colours.titled(f"{section.kind}, level by level", 3.1)
    box = frame.get_position()
    axes = figure.add_axes((0.15, box.y0 + 0.11, 0.8, box.height - 0.12))
    axes.axline((0, 0), slope=1, color="#999999", lw=0.8, zorder=0)
    shades = colours.COSTS(colours.COST_OF_A_POSITION(cost))
    axes.scatter(best, plays, 22, shades, edgecolors="#444444", linewidths=0.5)
    action = short(section.actions[1], 20)
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
    axes.set(xlabel=f"best chance of '{action}'", ylabel=f"agent's chance of '{action}'")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    colours.legend(figure, actions=())
    return figure


def exploitability_by_level(grade: Grade) -> Figure:
    figure = Figure(figsize=(WIDTH, 2.8), layout="constrained")
    axes, heights = figure.subplots(), [level.exploitability for level in grade.by_level]
    axes.bar(range(len(heights)), heights, color="#4f8fdb")
    axes.axhline(float(np.mean(heights)), color="#444444", ls="--", lw=1, label="mean")
    axes.set(xlabel=f"level, counted from {grade.by_level[0].level}", ylabel="exploitability")
    axes.set_ylim(0, max(1.2 * max(heights), 1e-3))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False, loc="upper right")
    return figure
