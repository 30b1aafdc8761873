"""Skill against budget, for each task."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dicefootball.support.text import printable
from dicefootball.training.benchmark.protocol import Cell
from dicefootball.training.benchmark.results import Entered, Score, Scorecard

ACROSS = 3  # panels
LABEL_WIDTH = 40


def skill_by_budget(card: Scorecard, others: list[Entered]) -> Figure:
    """Another entry is drawn where it has every one of this entry's seeds, unless it is a twin."""
    own = {run.cell: run.score for run in card.runs}
    others = [other for other in others if not own.items() <= other.scores().items()]
    rows, across = divmod(len(card.tasks), ACROSS)[0] + 1, min(len(card.tasks) + 1, ACROSS)
    figure = Figure(figsize=(3.2 * across, 2.7 * rows), layout="constrained")
    panels = figure.subplots(rows, across, sharey=True, squeeze=False).ravel()
    key = {}
    for axes, task in zip(panels, card.tasks, strict=False):
        cells = [cell for cell in own if cell.task == task]
        for place, other in enumerate(others):
            style = {"color": f"C{place}", "linestyle": "-" if other.division else ":"}
            if points := _points(cells, other.scores()):
                means = [point.score for point in points.values()]
                (line,) = axes.plot(list(points), means, marker=".", **style)
                key[place] = line, other.entry
        key[-1] = _plot_own(axes, _points(cells, own)), f"this entry: {card.entry}"
        budgets = sorted({cell.budget for cell in cells})
        axes.set(title=task, xscale="log", xlabel="matches", ylim=(-0.03, 1.03))
        axes.set_xticks(budgets, [f"{budget:,}" for budget in budgets])
        axes.minorticks_off()
        axes.grid(alpha=0.25)
    for axes in panels[::across]:
        axes.set_ylabel("skill, clipped to [0, 1]")
    for axes in panels[len(card.tasks) :]:
        axes.set_axis_off()

    lines, labels = zip(*(key[place] for place in sorted(key)), strict=True)
    title = None if card.complete else "Incomplete protocol"
    # A space comes first, since Matplotlib would hide a label that begins with an underscore.
    shown = [f" {printable(label)[:LABEL_WIDTH]}" for label in labels]
    panels[len(card.tasks)].legend(lines, shown, loc="center", frameon=False, title=title)
    return figure


def _points(cells: list[Cell], scores: dict[Cell, float]) -> dict[int, Score]:
    points = {}
    for budget in dict.fromkeys(cell.budget for cell in cells):
        wanted = [cell for cell in cells if cell.budget == budget]
        if all(cell in scores for cell in wanted):
            points[budget] = Score.of({cell: scores[cell] for cell in wanted})
    return points


def _plot_own(axes: Axes, points: dict[int, Score]) -> object:
    for budget, point in points.items():
        if point.interval:
            axes.vlines(budget, *point.interval, color="black", alpha=0.25, linewidth=5)
    means = [point.score for point in points.values()]
    return axes.plot(list(points), means, color="black", marker="o", linewidth=2)[0]
