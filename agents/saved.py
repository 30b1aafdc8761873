"""An agent in a run folder: plain tensors and JSON, which load without torch or pickle."""

from pathlib import Path
from typing import Any

import numpy as np

from dicefootball.agents.network import Network
from dicefootball.agents.tensors import load_tensors, save_tensors
from dicefootball.envs import storage
from dicefootball.envs.columns import columns_of
from dicefootball.envs.errors import InputError
from dicefootball.envs.game import Game, load_game
from dicefootball.envs.policy import TablePolicy

RUN, WEIGHTS = "run.json", "weights.safetensors"
RUN_FORMAT, RUN_VERSION = "dicefootball run", 1
WEIGHTS_FORMAT = "dicefootball weights"
PRETRAINED = Path(__file__).parent / "pretrained"

Trained = Network | TablePolicy


def save_agent(folder: Path, game: Game, agent: Trained) -> None:
    header: dict[str, Any] = {"game": game.name, "options": game.options}
    header["columns"] = list(columns_of(game.dice.rulebook).index)
    if isinstance(agent, TablePolicy):
        tensors = {"table": agent.table.astype(np.float32)}
    else:
        header |= {"activation": agent.activation, "greedy": agent.greedy}
        tensors = {}
        for i, (weight, bias) in enumerate(agent.layers):
            tensors |= {f"{i}.weight": weight, f"{i}.bias": bias}
    save_tensors(folder / WEIGHTS, WEIGHTS_FORMAT, tensors, header)


def read_run(folder: Path) -> dict[str, Any]:
    if not (folder / RUN).exists():
        raise InputError(f"{folder} is not a run folder: it has no {RUN}.")
    return storage.read_json(folder / RUN, RUN_FORMAT, RUN_VERSION)


def load_saved(folder: Path, game: Game) -> Trained:
    read_run(folder)
    tensors, header = load_tensors(folder / WEIGHTS, WEIGHTS_FORMAT)
    trained_on = load_game(header["game"], header["options"])
    if header["columns"] != list(columns_of(game.dice.rulebook).index):
        raise InputError(
            f"{folder} was trained on {trained_on.name}, whose observations differ from those of "
            f"{game.name}. It can play any {trained_on.dice.rulebook} game."
        )
    if "table" in tensors:
        if trained_on != game:
            raise InputError(f"{folder} is a table for {trained_on}, and cannot play {game}.")
        return TablePolicy(game, tensors["table"].astype(np.float64))
    layers = [(tensors[f"{i}.weight"], tensors[f"{i}.bias"]) for i in range(len(tensors) // 2)]
    return Network(layers, header["activation"], header["greedy"])
