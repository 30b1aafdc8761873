"""A sweep's figures."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from dicefootball.envs.model.levels import TRAINING
from dicefootball.support import storage
from dicefootball.training.sweep.summary import Line


def plot_settings(path: Path, lines: list[Line]) -> None:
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
    panels[0].set_yticks(range(len(shown)), [f"{line.game}: {line.setting}" for line in shown])
    panels[0].set(xlabel="share against its opponent: median")
    panels[0].invert_yaxis()
    panels[-1].set(xlabel="skill: interquartile mean and 95% interval")
    for axes in panels:
        axes.axvline(1, color="grey", linewidth=0.8)
        axes.grid(axis="x", alpha=0.3)
    storage.write_figure(path, figure)


def plot_levels(path: Path, lines: list[Line]) -> None:
    """Skill against the number of training levels, if a sweep varies that."""
    lines = [line for line in lines if line.num_levels and (line.iqm, line.own_iqm) != (None, None)]
    counts = sorted({line.num_levels or 0 for line in lines})
    if len(counts) < 2:
        return
    games, algorithms = (
        list(dict.fromkeys(getattr(x, k) for x in lines)) for k in ("game", "algorithm")
    )
    figure = Figure(figsize=(4.5 * len(games), 3.6), layout="constrained")
    for game, axes in zip(games, figure.subplots(1, len(games), squeeze=False)[0], strict=True):
        for colour, algorithm in enumerate(algorithms):
            track = [x for x in lines if (x.game, x.algorithm) == (game, algorithm)]
            track.sort(key=lambda line: line.num_levels or 0)
            places = [counts.index(line.num_levels or 0) for line in track]
            test = [(x.iqm, x.low, x.high) for x in track]
            own = [(x.own_iqm, x.own_low, x.own_high) for x in track]
            for levels, style, points in (
                (("test", "o-", test), ("own", "s--", own)) if track else ()
            ):
                iqm, low, high = np.array(points, float).T
                label = f"{algorithm}, {levels} levels"
                axes.plot(places, iqm, style, color=f"C{colour}", markersize=4, label=label)
                axes.vlines(places, low, high, color=f"C{colour}", linewidth=5, alpha=0.3)
        axes.set_xticks(
            range(len(counts)), ["all" if n == len(TRAINING) else f"{n:,}" for n in counts]
        )
        axes.set(title=game, xlabel="training levels")
        axes.axhline(1, color="grey", linewidth=0.8)
        axes.grid(axis="y", alpha=0.3)
    figure.axes[0].set_ylabel("skill: IQM and 95% interval")
    named = {line.get_label(): line for axes in figure.axes for line in axes.lines}
    shown = [line for label, line in named.items() if not str(label).startswith("_")]
    figure.legend(handles=shown, loc="outside lower center", ncols=4, fontsize=8, frameon=False)
    storage.write_figure(path, figure)
