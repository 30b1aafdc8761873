"""A sweep's figures."""

from collections import Counter, defaultdict
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dicefootball.envs.model.levels import TRAINING
from dicefootball.training.sweep.plan import Job
from dicefootball.training.sweep.summary import Line

LABEL_WIDTH = 70  # characters, which fit under one panel
STYLES: dict[str, dict[str, Any]] = {
    "on held-out levels": {"marker": "o", "markersize": 4},
    "on its own levels": {"marker": "s", "markersize": 4, "linestyle": "--"},
}


def by_setting(lines: list[Line]) -> Figure:
    shown = [line for line in lines if line.measure == "skill" and line.iqm is not None]
    shown.sort(key=lambda line: line.game)
    has_share = any(line.share is not None for line in shown)
    figure = Figure(figsize=(7.5 + 4 * has_share, 1.5 + 0.3 * len(shown)), layout="constrained")
    panels = figure.subplots(1, 1 + has_share, sharey=True, squeeze=False)[0]
    settings = list(dict.fromkeys(line.setting for line in lines))
    for row, line in enumerate(shown):
        colour = f"C{settings.index(line.setting)}"
        panels[-1].plot(np.array([line.low, line.high], float), [row, row], "|-", color=colour)
        panels[-1].plot(np.array([line.iqm]), [row], "o", color=colour, markersize=4)
        if line.share is not None:
            panels[0].plot([line.share], [row], "o", color=colour, markersize=4)
    panels[0].set_yticks(range(len(shown)), [*map(_label, shown)])
    panels[0].set(xlabel="share against its opponent: median")
    panels[0].invert_yaxis()
    panels[-1].set(xlabel="skill: interquartile mean and 95% interval")
    for axes in panels:
        axes.axvline(1, color="grey", linewidth=0.8)
        axes.grid(axis="x", alpha=0.3)
    return figure


def with_levels(jobs: list[Job], lines: list[Line]) -> list[tuple[Job, Line]]:
    """Each line that has a number of training levels, with its job. None unless that varies."""
    shown = [
        (job, line)
        for job, line in zip(jobs, lines, strict=True)
        if line.num_levels and (line.iqm, line.own_iqm) != (None, None)
    ]
    return shown if len({line.num_levels for _, line in shown}) > 1 else []


def by_levels(shown: list[tuple[Job, Line]]) -> Figure:
    """Skill against the number of training levels."""
    counts = sorted({len(job.family) for job, _ in shown})
    games = list(dict.fromkeys(line.game for _, line in shown))
    curves = {game: _curves([pair for pair in shown if pair[1].game == game]) for game in games}
    labels = list(dict.fromkeys(label for game in games for label in curves[game]))
    figure = Figure(figsize=(5 * len(games), 3.5 + 0.2 * len(labels)), layout="constrained")
    for game, axes in zip(games, figure.subplots(1, len(games), squeeze=False)[0], strict=True):
        for label, curve in curves[game].items():
            _plot_curve(axes, curve, counts, f"C{labels.index(label)}")
        names = ["all" if count == len(TRAINING) else f"{count:,}" for count in counts]
        axes.set_xticks(range(len(counts)), names)
        splits = {str(line.split) for _, line in shown if line.game == game}
        axes.set(
            title=f"{game}, on {' and '.join(sorted(splits))} levels", xlabel="training levels"
        )
        axes.axhline(1, color="grey", linewidth=0.8)
        axes.grid(axis="y", alpha=0.3)
    figure.axes[0].set_ylabel("skill: IQM and 95% interval")

    key = [Line2D([], [], color=f"C{i}", label=label) for i, label in enumerate(labels)]
    key += [Line2D([], [], color="grey", label=name, **style) for name, style in STYLES.items()]
    figure.legend(handles=key, loc="outside lower center", fontsize=8, frameon=False)
    return figure


def _label(line: Line) -> str:
    return f"{line.game}: {line.setting}" + (f" ({line.split} levels)" if line.split else "")


def _curves(shown: list[tuple[Job, Line]]) -> dict[str, list[Line]]:
    """The lines of settings that differ only in their number of levels, under a label."""
    alike = defaultdict[str, list[Line]](list)
    for job, line in shown:
        settings = job.config.model_dump(exclude={"seed"}), job.family.first.options
        alike[repr(settings)].append(line)
    algorithms = Counter(lines[0].algorithm for lines in alike.values())
    curves = {}
    for lines in alike.values():
        label, names = lines[0].algorithm, ", ".join(line.setting for line in lines)
        if algorithms[label] > 1:
            label += f": {names}"
        curves[fill(label, LABEL_WIDTH)] = sorted(lines, key=lambda line: line.num_levels or 0)
    return curves


def _plot_curve(axes: Axes, curve: list[Line], counts: list[int], colour: str) -> None:
    places = [counts.index(line.num_levels or 0) for line in curve]
    held_out = [(line.iqm, line.low, line.high) for line in curve]
    own = [(line.own_iqm, line.own_low, line.own_high) for line in curve]
    for style, points in zip(STYLES.values(), (held_out, own), strict=True):
        iqm, low, high = np.array(points, float).T
        axes.plot(places, iqm, color=colour, **style)
        axes.vlines(places, low, high, color=colour, linewidth=5, alpha=0.3)
