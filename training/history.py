"""A run's exact grades over time: as rows, CSV, TensorBoard logs and a learning curve."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dicefootball.agents.asking import tabulate
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy
from dicefootball.evaluation.grading import grade_table
from dicefootball.solver.exact import solvable
from dicefootball.support import storage

Row = dict[str, float | None]


def measures(game: Game, policy: Policy) -> Row:
    """Skill, exploitability and regret by kind; nothing, if the game is too long to solve."""
    if not solvable(game):
        return {}
    grade = grade_table(game, tabulate(game, policy))
    regrets = {f"regret_{kind}": regret for kind, regret in grade.regret.items()}
    return {"skill": grade.skill, "exploitability": grade.exploitability, **regrets}


def write_csv(path: Path, history: list[Row]) -> None:
    storage.write(path, storage.as_csv([history[0], *(row.values() for row in history)]))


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
            if (steps := int(row["steps"] or 0)) > logged:
                writer, logged = writer or stack.enter_context(SummaryWriter(folder)), steps
                for name, value in row.items():
                    if value is not None and name not in ("steps", "seconds"):
                        writer.add_scalar(f"grade/{name}", value, steps)
                writer.flush()

    with ExitStack() as stack:
        yield append


def write_curve(path: Path, title: str, history: list[Row]) -> None:
    from matplotlib.figure import Figure

    def column(name: str) -> list[float]:
        return [row[name] or 0.0 for row in history]

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    figure.suptitle(title)
    overall, by_kind = figure.subplots(1, 2)
    millions = [steps / 1e6 for steps in column("steps")]
    headline = "exploitability" if history[-1]["skill"] is None else "skill"
    overall.plot(millions, column(headline), "o-")
    overall.set(xlabel="million steps", ylabel=headline)
    for name in history[0]:
        if name.startswith("regret_"):
            by_kind.plot(millions, column(name), "o-", label=name.removeprefix("regret_"))
    by_kind.set(xlabel="million steps", ylabel="regret in a match", ylim=(0, None))
    if by_kind.lines:
        by_kind.legend()
    storage.write_figure(path, figure)
