"""A run's exact grades over time: as rows, CSV, TensorBoard logs and a learning curve."""

import csv
import io
from pathlib import Path

from dicefootball.envs import storage
from dicefootball.envs.game import Game
from dicefootball.envs.policy import Policy, tabulate
from dicefootball.evaluation.grading import grade_table
from dicefootball.solver.exact import solvable

Row = dict[str, float | None]


def measures(game: Game, policy: Policy) -> Row:
    """Skill, exploitability and regret by kind; nothing, if the game is too long to solve."""
    if not solvable(game):
        return {}
    grade = grade_table(game, tabulate(game, policy))
    regrets = {f"regret_{kind}": regret for kind, regret in grade.regret.items()}
    return {"skill": grade.skill, "exploitability": grade.exploitability, **regrets}


def write_csv(path: Path, history: list[Row]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(history[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(history)
    storage.write(path, text.getvalue())


def write_tensorboard(folder: Path, history: list[Row]) -> None:
    """Rewrites the log whole, so that a kill leaves no torn record and a resume no repeat.

    TensorBoard's own writer appends from a thread, in which a full disk would go unnoticed.
    """
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    log = io.BytesIO()
    records = RecordWriter(log)
    records.write(Event(file_version="brain.Event:2").SerializeToString())
    for row in history:
        event = Event(step=int(row["steps"] or 0), wall_time=row["seconds"])
        for name, value in row.items():
            if value is not None and name not in ("steps", "seconds"):
                event.summary.value.add(tag=f"grade/{name}", simple_value=value)
        records.write(event.SerializeToString())
    folder.mkdir(exist_ok=True)
    storage.write(folder / "events.out.tfevents.0.dicefootball", log.getvalue())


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
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    storage.write(path, picture.getvalue())
