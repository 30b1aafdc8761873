"""What the learners in torch share: their state as plain tensors, and averaged weights."""

import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import torch

from dicefootball.agents.foreign.torch_agents import plain_torch
from dicefootball.agents.network import Layers
from dicefootball.agents.tensors import Tensors
from dicefootball.envs.engines.batch import Batch
from dicefootball.support.arrays import Vectors
from dicefootball.training.config import NetworkConfig

ACTIVATIONS = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}
DIVERGED = (
    "Training diverged: the network's numbers are no longer finite. Lower learning_rate, "
    "lead_scale, clock_scale or the weight of a bonus. The last good checkpoint, if any, is kept."
)


@contextmanager
def borrowed_globals(threads: int) -> Iterator[None]:
    """Torch and Stable-Baselines3 draw from the global generators. This puts them back."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with plain_torch(), torch.enable_grad():
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002
        torch.set_num_threads(before)


def column_scales(batch: Batch, config: NetworkConfig) -> Vectors:
    columns = batch.observer.columns.index
    scales = np.ones(len(columns), np.float32)
    with np.errstate(over="ignore"):  # the first round then reports it
        scales[[columns["lead"], columns["clock"]]] = config.lead_scale, config.clock_scale
    return scales


def layers_of(modules: Iterable[torch.nn.Module], scales: Vectors) -> Layers:
    """Copies, with the columns' scales folded into the first."""
    linear = [module for module in modules if isinstance(module, torch.nn.Linear)]
    layers = [(m.weight.detach().numpy().copy(), m.bias.detach().numpy().copy()) for m in linear]
    layers[0][0][:] *= scales
    return layers


def state_of(module: torch.nn.Module, optimizer: torch.optim.Optimizer) -> Tensors:
    tensors = {f"policy/{name}": value for name, value in module.state_dict().items()}
    for number, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{number}/{name}": value for name, value in moments.items()}
    return {name: value.numpy() for name, value in tensors.items()}


def load_state(module: torch.nn.Module, optimizer: torch.optim.Optimizer, state: Tensors) -> None:
    def under(prefix: str) -> dict[str, torch.Tensor]:
        return {
            k.removeprefix(prefix): torch.tensor(v)
            for k, v in state.items()
            if k.startswith(prefix)
        }

    module.load_state_dict(under("policy/"))
    saved = optimizer.state_dict()
    for number in saved["param_groups"][0]["params"]:
        if moments := under(f"optimizer/{number}/"):
            saved["state"][number] = moments
    optimizer.load_state_dict(saved)


class Average:
    """The mean of a network's weights, over the rounds in which they were added."""

    def __init__(self, state: Tensors | None = None) -> None:
        self.sums = {name: x for name, x in (state or {}).items() if name.startswith("sum/")}

    def add(self, layers: Layers) -> None:
        terms: Tensors = {"sum/count": np.ones(1)}
        for i, (weight, bias) in enumerate(layers):
            terms |= {f"sum/{i}/weight": weight, f"sum/{i}/bias": bias}
        self.sums = {k: self.sums.get(k, 0.0) + v.astype(float) for k, v in terms.items()}

    def layers(self) -> Layers:
        """Empty until some have been added."""
        mean = {k: (v / self.sums["sum/count"]).astype(np.float32) for k, v in self.sums.items()}
        return [(mean[f"sum/{i}/weight"], mean[f"sum/{i}/bias"]) for i in range(len(mean) // 2)]
