"""A run's grades over time, as TensorBoard logs and a learning curve."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from dicefootball.envs.model.game import Game
from dicefootball.envs.model.levels import TEST
from dicefootball.support import storage
from dicefootball.training.measures import FEW_LEVELS, Row, columns_by_kind


@contextmanager
def tensorboard_log(folder: Path) -> Iterator[Callable[[list[Row]], None]]:
    """Gives a function that appends the rows of a history which the log does not have yet."""
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
    from torch.utils.tensorboard import SummaryWriter

    logged, writer = 0, None
    if folder.is_dir():
        earlier = EventAccumulator(str(folder)).Reload()
        tags = earlier.Tags()["scalars"]
        logged = max((earlier.Scalars(tag)[-1].step for tag in tags), default=0)

    def append(history: list[Row]) -> None:
        nonlocal logged, writer
        for row in history:
            if row["steps"] > logged:
                writer = writer or stack.enter_context(SummaryWriter(folder))
                logged = row["steps"]
                for name, value in row.items():
                    if value is not None and name not in ("steps", "seconds", "split"):
                        writer.add_scalar(f"grade/{name}", value, logged)
                writer.flush()

    with ExitStack() as stack:
        yield append


def write_curve(path: Path, title: str, game: Game, history: list[Row]) -> None:
    from matplotlib.figure import Figure

    def plot(axes: Any, label: str, lines: dict[str, str]) -> None:
        for name, key in lines.items():
            points = np.array([(row["steps"], row.get(key)) for row in history], float)
            if np.isfinite(points[:, 1]).any():
                steps, figures = points[:, 0] / 1e6, points[:, 1]
                (line,) = axes.plot(steps[:joined], figures[:joined], "o-", label=name)
                axes.plot(steps[joined:], figures[joined:], "*", ms=12, color=line.get_color())
        axes.set(xlabel="million steps", ylabel=label)
        if len(lines) > 1 and axes.lines:
            axes.legend()

    last = history[-1]
    joined = len(history) - ("levels" in last)  # a grade on other levels is no part of the curve
    has_share = last.get("share") is not None
    figure = Figure(
        figsize=(13 if has_share else 9, 6.4 if has_share else 3.4), layout="constrained"
    )
    figure.suptitle(title, parse_math=False)
    rows = figure.subfigures(1 + has_share, squeeze=False)[:, 0]
    if has_share:
        rows[0].suptitle("Against its opponent")
        rows[1].suptitle("Against the strongest opponent")
        values, share, learned = rows[0].subplots(1, 3)
        plot(values, "P(win) − P(loss)", {"value": "value", "ceiling": "ceiling"})
        plot(share, "share: random is 0", {"share": "share"})
        plot(learned, "learned: a coin is 0", columns_by_kind(game, "learned"))
    overall, regrets = rows[-1].subplots(1, 2)
    headline = "exploitability" if last["skill"] is None else "skill"
    if "levels" in last:
        shown = {"held-out levels": headline, "its own levels": f"own_{headline}"}
        plot(overall, headline, shown)
        earlier = f"lines: {FEW_LEVELS} {history[0].get('split')} levels; " if joined else ""
        overall.set_title(f"{earlier}stars: the {len(TEST)} test levels", fontsize=9)
    else:
        plot(overall, headline, {headline: headline})
    plot(regrets, "regret in a match", columns_by_kind(game, "regret"))
    regrets.set_ylim(bottom=0)
    storage.write_figure(path, figure)
