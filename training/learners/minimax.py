"""Littman's minimax-Q (1994), with a network. It plays both seats, and mixes where it must.

Q(s, x, y) = V + a·x + b·y + c·x·y, where x is the viewer's action and y the other seat's, each ±1.
The network gives V, a, b and c, always from the side of a seat that is asked.
"""

from typing import NamedTuple

import numpy as np
import torch

from dicefootball.agents.network import Minimax
from dicefootball.agents.tensors import Tensors
from dicefootball.envs.engines.batch import ASKED, Batch
from dicefootball.solver.matrix_games import matrix_game, payoffs_of
from dicefootball.support.arrays import Flags, Ints, Vectors
from dicefootball.support.errors import InputError
from dicefootball.support.jit import compiled
from dicefootball.training.config import MinimaxConfig, between
from dicefootball.training.learners.perceptron import Perceptron
from dicefootball.training.learners.torch_state import DIVERGED, column_scales

_matrix_game, _payoffs_of = compiled(matrix_game), compiled(payoffs_of)


class Turn(NamedTuple):
    """What the network makes of every match as it stands, in seat 0's terms."""

    inputs: list[torch.Tensor]  # to each layer
    value: Vectors  # with best play
    actions: Ints  # [match, seat]
    expected: Vectors  # the Q of those actions
    slopes: Vectors  # [output, match] of that Q, with `advantage_weight` on a, b and c


class MinimaxLearner:
    def __init__(self, batch: Batch, config: MinimaxConfig) -> None:
        self.batch, self.config = batch, config
        self.scales = column_scales(batch, config)
        self._scaled = np.flatnonzero(self.scales != 1)
        torch.default_generator.manual_seed(config.seed)
        self.network = Perceptron([len(self.scales), *config.layers, 4], config.activation)
        self._mean, self._averaged = self.network.weights.clone(), torch.zeros(1)
        self._state = self.network.state | {"mean": self._mean, "averaged": self._averaged}

    def start(self, seed: int) -> None:
        self.rng = np.random.default_rng([seed, 1])
        self.batch.reset(seed)
        self.turn = self._look(self.config.exploration)

    def learn(self, done: float) -> None:
        """Plays `rollout_steps` steps of every match, and makes one TD(0) update from them all.

        The first step was chosen just before the last update, which saves a pass of the network.
        """
        batch, config = self.batch, self.config
        exploration = between(config.exploration, config.final_exploration, done)
        for _ in range(config.rollout_steps):
            rewards, ended = batch.step(self.turn.actions)
            batch.restart(ended.nonzero()[0])
            turn, self.turn = self.turn, self._look(exploration)
            errors = turn.expected - rewards - config.gamma * self.turn.value * ~ended
            if not np.isfinite(errors.sum()):
                raise InputError(DIVERGED)
            # The slopes of half the squared error. Adam does not mind their scale.
            self.network.add_gradient(torch.from_numpy(turn.slopes * errors), turn.inputs)

        rate = between(config.learning_rate, config.final_learning_rate, done)
        self.network.descend(rate, config.weight_decay)
        if done >= config.average_from:
            self._averaged += 1  # the nth round counts n times
            self._mean.lerp_(self.network.weights, 2 / (self._averaged.item() + 1))

    def current(self) -> Minimax:
        return self._playing(self.network.weights)

    def agent(self) -> Minimax:
        return self._playing(self._mean if self._averaged else self.network.weights)

    def state(self) -> Tensors:
        return {name: tensor.numpy() for name, tensor in self._state.items()}

    def restore(self, state: Tensors) -> None:
        for name, tensor in self._state.items():
            tensor.copy_(torch.tensor(state[name]))

    def _playing(self, weights: torch.Tensor) -> Minimax:
        layers, tables = self.network.layers(weights), self.batch.game.tables
        layers[0][0][:] *= self.scales
        shared = tables.simultaneous
        kinds = {f"decision={tables.shown[node]['decision']}" for node in shared}
        columns = sorted(map(self.batch.observer.columns.index.__getitem__, kinds))
        return Minimax(layers, self.config.activation, simultaneous=columns)

    def _look(self, exploration: float) -> Turn:
        seen = self.batch.vectors(ASKED, self.batch.everyone)
        for column in self._scaled:
            seen[:, column] *= self.scales[column]
        outputs, inputs = self.network.forward(torch.from_numpy(seen))
        draws = self.rng.random((2, len(seen)), np.float32)
        asked, emphasis = self.batch.asked(), self.config.advantage_weight
        return Turn(inputs, *_choose(outputs.numpy(), asked, draws, exploration, emphasis))


@compiled
def _choose(
    outputs: Vectors, asked: Flags, draws: Vectors, exploration: float, emphasis: float
) -> tuple[Vectors, Ints, Vectors, Vectors]:
    """Solves each match's game, and draws both seats' actions from their best mixes."""
    value, expected = np.empty(len(asked), np.float32), np.empty(len(asked), np.float32)
    actions, slopes = np.empty(asked.shape, np.int64), np.empty_like(outputs)
    for i in range(len(asked)):
        either, both = asked[i, 0] | asked[i, 1], asked[i, 0] & asked[i, 1]
        viewer = asked[i, 1] & ~asked[i, 0]
        side = 1 - 2 * viewer
        a, b, c = outputs[1, i] * either, outputs[2, i] * both, outputs[3, i] * both
        assured, my_chance = _matrix_game(*_payoffs_of(a, b, c))
        _, their_chance = _matrix_game(*_payoffs_of(-b, -a, -c))
        mine = draws[0, i] < my_chance + exploration * (0.5 - my_chance)
        theirs = draws[1, i] < their_chance + exploration * (0.5 - their_chance)
        actions[i, int(viewer)], actions[i, 1 - viewer] = mine, theirs
        x, y = (2 * mine - 1) * either, (2 * theirs - 1) * both
        value[i] = side * (outputs[0, i] + assured)
        expected[i] = side * (outputs[0, i] + a * x + b * y + c * x * y)
        slopes[0, i], slopes[1, i] = side, side * emphasis * x
        slopes[2, i], slopes[3, i] = side * emphasis * y, side * emphasis * x * y
    return value, actions, expected, slopes
