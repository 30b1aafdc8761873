"""A run folder. The checkpoint is the truth, and every other file can be rewritten from it."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dicefootball.agents.saved import RUN, RUN_FORMAT, RUN_VERSION, read_run, save_agent
from dicefootball.agents.tensors import load_tensors, save_tensors
from dicefootball.envs import storage
from dicefootball.envs.errors import InputError
from dicefootball.envs.game import Game
from dicefootball.training.config import Config
from dicefootball.training.history import Row, write_csv, write_curve, write_tensorboard
from dicefootball.training.learners.learner import Learner

CHECKPOINT, CHECKPOINT_FORMAT = "checkpoint.safetensors", "dicefootball checkpoint"
LIBRARIES = ("dicefootball", "gymnasium", "numba", "numpy", "stable-baselines3", "torch")


def identity(game: Game, config: Config) -> dict[str, Any]:
    """What makes two runs the same run."""
    return {"game": game.name, "options": game.options, "settings": config.model_dump(mode="json")}


def check_same(folder: Path, game: Game, config: Config) -> dict[str, Any]:
    """Reads run.json, and refuses it if it is another run's."""
    run, wanted = read_run(folder), identity(game, config)
    then, now = ({"game": r["game"], **r["options"], **r["settings"]} for r in (run, wanted))
    if changed := [key for key in then if then[key] != now.get(key)]:
        raise InputError(
            f"{folder} holds a run with another {', '.join(changed)}. "
            "Use the settings in its run.json, or choose a new folder."
        )
    return run


@dataclass(frozen=True)
class RunFolder:
    path: Path
    game: Game
    config: Config

    def restore(self, learner: Learner) -> list[Row]:
        if not (self.path / CHECKPOINT).exists():
            if "result" in read_run(self.path):
                raise InputError(f"{self.path} is finished, and has no checkpoint to go on from.")
            return []
        state, header = load_tensors(self.path / CHECKPOINT, CHECKPOINT_FORMAT)
        learner.restore(state)
        return list(header["history"])

    def checkpoint(self, learner: Learner, history: list[Row]) -> None:
        save_tensors(
            self.path / CHECKPOINT, CHECKPOINT_FORMAT, learner.state(), {"history": history}
        )
        self._publish(learner, history)

    def finish(self, learner: Learner, history: list[Row]) -> None:
        self._publish(learner, history)  # again, in case a kill came just after the last checkpoint
        if "exploitability" in history[-1]:
            write_curve(self.path / "curve.png", f"{self.config.algorithm} on {self.game}", history)
        storage.write_json(self.path / RUN, {**read_run(self.path), "result": history[-1]})

    def _publish(self, learner: Learner, history: list[Row]) -> None:
        save_agent(self.path, self.game, learner.agent())
        write_csv(self.path / "progress.csv", history)
        write_tensorboard(self.path / "tensorboard", history)


@contextmanager
def open_run(path: Path, game: Game, config: Config, resume: bool) -> Iterator[RunFolder]:
    import tomli_w

    with storage.claim(path, RUN):
        if not (path / RUN).exists():
            versions = {"python": platform.python_version()} | {n: version(n) for n in LIBRARIES}
            header = {"format": RUN_FORMAT, "version": RUN_VERSION, "seed": config.seed}
            storage.write_json(
                path / RUN, {**header, **identity(game, config), "versions": versions}
            )
        elif resume:
            check_same(path, game, config)
        else:
            raise InputError(
                f"{path} already holds a run, and is never overwritten. "
                "Choose a new folder, or go on with --resume."
            )
        storage.write(path / "config.toml", tomli_w.dumps(config.model_dump(mode="json")))
        yield RunFolder(path, game, config)
