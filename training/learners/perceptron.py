"""A small network with its gradient and its Adam, all in flat tensors.

At this size the overheads of autograd and of torch's optimizer objects are much of a step, and
importing the latter takes a second.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor
from torch.optim.adam import adam

from dicefootball.agents.network import Layers


def _back_through_relu(slopes: Tensor, outputs: Tensor) -> Tensor:
    return slopes.mul_(outputs.sign_())


def _back_through_tanh(slopes: Tensor, outputs: Tensor) -> Tensor:
    return slopes.addcmul_(slopes, outputs.square_(), value=-1)


# Each activation, and its step back through the chain rule. All of them work in place.
ACTIVATIONS = {
    "relu": (Tensor.relu_, _back_through_relu),
    "tanh": (Tensor.tanh_, _back_through_tanh),
}


class Perceptron:
    def __init__(self, sizes: Sequence[int], activation: str) -> None:
        initial = [p for pair in pairwise(sizes) for p in torch.nn.Linear(*pair).parameters()]
        self._shapes = [parameter.shape for parameter in initial]
        self._activate, self._back_through = ACTIVATIONS[activation]
        self.weights = torch.nn.utils.parameters_to_vector(initial).detach()
        self._gradient, *moments = torch.zeros(3, len(self.weights))
        self._layers, self._gradients = self._split(self.weights), self._split(self._gradient)
        self.state = {
            "weights": self.weights,
            "exp_avg": moments[0],
            "exp_avg_sq": moments[1],
            "step": torch.zeros(1),
        }

    def forward(self, rows: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The outputs, [output, row], and what went into each layer, for `add_gradient`."""
        *hidden, (last_weight, last_bias) = self._layers
        inputs = [rows]
        for weight, bias in hidden:
            inputs.append(self._activate(torch.addmm(bias, inputs[-1], weight.T)))
        return torch.addmm(last_bias[:, None], last_weight, inputs[-1].T), inputs

    def add_gradient(self, slopes: Tensor, inputs: list[Tensor]) -> None:
        """Given a loss's slopes in the outputs. It uses up the `inputs`."""
        slopes = slopes.T
        for i in reversed(range(len(inputs))):
            of_weight, of_bias = self._gradients[i]
            of_weight.addmm_(slopes.T, inputs[i])
            of_bias.add_(slopes.sum(0))
            if i:
                slopes = self._back_through(slopes @ self._layers[i][0], inputs[i])

    def descend(self, rate: float, decay: float) -> None:
        """One step of AdamW, which uses up the gradient."""
        weights, mean, square, step = ([tensor] for tensor in self.state.values())
        adam(
            *(weights, [self._gradient], mean, square, [], step),
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
            lr=rate,
            weight_decay=decay,
            decoupled_weight_decay=True,
            fused=True,
        )
        self._gradient.zero_()

    def layers(self, weights: Tensor) -> Layers:
        """A copy of such flat weights, by layer."""
        return [(weight.numpy(), bias.numpy()) for weight, bias in self._split(weights.clone())]

    def _split(self, flat: Tensor) -> list[tuple[Tensor, Tensor]]:
        parts = flat.split([shape.numel() for shape in self._shapes])
        views = [part.view(shape) for part, shape in zip(parts, self._shapes, strict=True)]
        return list(zip(views[::2], views[1::2], strict=True))
