"""A trained network that plays with NumPy alone."""

from dataclasses import dataclass

import numpy as np

from dicefootball.envs.policy import two_actions
from dicefootball.support.arrays import Floats, Vectors

ACTIVATIONS = ("tanh", "relu")


@dataclass(frozen=True, eq=False)
class Network:
    layers: list[tuple[Vectors, Vectors]]  # weight [outputs, inputs] and bias, as in torch
    activation: str
    greedy: bool = False  # the outputs are action values, not logits

    def __call__(self, observations: Vectors) -> Floats:
        x = np.asarray(observations, np.float32)
        for weight, bias in self.layers[:-1]:
            x = x @ weight.T
            x += bias
            x = np.tanh(x, out=x) if self.activation == "tanh" else np.maximum(x, 0, out=x)
        weight, bias = self.layers[-1]
        edge = x @ (weight[1] - weight[0]) + (bias[1] - bias[0])
        if np.isnan(edge).any():  # which greedy play would hide
            return two_actions(edge * np.nan)
        return two_actions(edge > 0 if self.greedy else (1 + np.tanh(edge / 2, dtype=float)) / 2)
