"""Littman's minimax-Q (1994), with a network. It plays both seats, and mixes where it must.

Q(s, x, y) = V + a·x + b·y + c·x·y, where x is the viewer's action and y the other seat's, each ±1.
The network gives V, a, b and c, always from the side of a seat that is asked.
"""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch

from dicefootball.agents.matrix_games import assured, best_mean
from dicefootball.agents.network import Minimax
from dicefootball.agents.tensors import Tensors
from dicefootball.envs.engines.batch import ASKED, Batch
from dicefootball.support.arrays import Flags, Vectors
from dicefootball.support.errors import InputError
from dicefootball.training.config import MinimaxConfig, between
from dicefootball.training.learners.torch_state import (
    ACTIVATIONS,
    DIVERGED,
    Average,
    column_scales,
    layers_of,
    load_state,
    state_of,
)

RELU = partial(torch.nn.ReLU, inplace=True)


class Sight(NamedTuple):
    """What the network makes of every match, as it stands."""

    outputs: torch.Tensor  # [match, 4]
    side: Vectors  # +1 if the viewer is seat 0, and else -1
    both: Flags  # whether the other seat is asked too
    terms: tuple[Vectors, Vectors, Vectors]  # a, b and c, without those of a seat that is not asked
    mean: Vectors  # of the viewer's best mix
    value: Vectors  # to seat 0


class MinimaxLearner:
    def __init__(self, batch: Batch, config: MinimaxConfig) -> None:
        self.batch, self.config, self.average = batch, config, Average()
        self.scales = column_scales(batch, config)
        torch.manual_seed(config.seed)
        sizes, layers = [len(self.scales), *config.layers, 4], list[torch.nn.Module]()
        activation: Any = RELU if config.activation == "relu" else ACTIVATIONS[config.activation]
        for inputs, outputs in pairwise(sizes):
            layers += [torch.nn.Linear(inputs, outputs), activation()]
        self.network = torch.nn.Sequential(*layers[:-1])
        self.optimizer = torch.optim.Adam(self.network.parameters(), fused=True)

    def start(self, seed: int) -> None:
        self.rng = np.random.default_rng([seed, 1])
        self.batch.reset(seed)

    def learn(self, done: float) -> None:
        """Plays `rollout_steps` steps of every match, and makes one TD(0) update from them all."""
        batch, config = self.batch, self.config
        exploration = between(config.exploration, config.final_exploration, done)
        outputs, slopes, now = [], [], self._look()
        for _ in range(config.rollout_steps):
            a, b, c = now.terms
            means = np.array([now.mean, best_mean(-b, -a, -c)]) * (1 - exploration)
            x, y = np.copysign(1, means + 1 - 2 * self.rng.random(means.shape, np.float32))
            y *= now.both
            rewards, ended = batch.step(np.where(now.side > 0, [x, y], [y, x]).T > 0)
            batch.restart(ended.nonzero()[0])
            after = self._look()
            targets = now.side * (rewards + ~ended * (config.gamma * after.value))
            errors = now.outputs.detach().numpy()[:, 0] + a * x + b * y + c * x * y - targets
            outputs.append(now.outputs)
            slopes.append(np.stack([errors, errors * x, errors * y, errors * x * y], axis=1))
            now = after
        if not np.isfinite(slopes).all():
            raise InputError(DIVERGED)

        # Those are the slopes of half the squared error. Adam does not mind their scale.
        self.optimizer.zero_grad()
        torch.autograd.backward(outputs, list(map(torch.from_numpy, slopes)))
        self.optimizer.param_groups[0]["lr"] = between(
            config.learning_rate, config.final_learning_rate, done
        )
        self.optimizer.step()
        if done >= config.average_from:
            self.average.add(self.current().layers)

    def current(self) -> Minimax:
        game = self.batch.game
        kinds = {
            game.tables.shown[node]["decision"]
            for node in np.flatnonzero(game.tables.moves.asks.all(axis=1))
        }
        columns = sorted(self.batch.observer.columns.index[f"decision={kind}"] for kind in kinds)
        return Minimax(
            layers_of(self.network, self.scales), self.config.activation, simultaneous=columns
        )

    def agent(self) -> Minimax:
        latest = self.current()
        return replace(latest, layers=self.average.layers() or latest.layers)

    def state(self) -> Tensors:
        return state_of(self.network, self.optimizer) | self.average.sums

    def restore(self, state: Tensors) -> None:
        load_state(self.network, self.optimizer, state)
        self.average = Average(state)

    def _look(self) -> Sight:
        mine, theirs = self.batch.asked().T
        side = 1 - 2 * (theirs & ~mine).astype(np.float32)
        seen = self.batch.vectors(ASKED, self.batch.everyone)
        for column in np.flatnonzero(self.scales != 1):
            seen[:, column] *= self.scales[column]
        outputs = self.network(torch.from_numpy(seen))
        value, a, b, c = outputs.detach().numpy().T.copy()
        both = mine & theirs
        terms = a * (mine | theirs), b * both, c * both
        mean = best_mean(*terms)
        return Sight(outputs, side, both, terms, mean, side * (value + assured(*terms, mean)))
