"""Runs a torch module as a policy, and leaves it as it was."""

import copy
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Self

import cloudpickle
import numpy as np

from dicefootball.agents.contract import softmax
from dicefootball.envs.policy import rows
from dicefootball.support.arrays import Floats
from dicefootball.support.errors import InputError


class Snapshotted:
    """A policy that follows a live network, and whose copies are frozen.

    It travels as bytes. Torch would share a tensor's memory with the other process, and refuses to
    send or deep-copy the tensors that a network keeps from its last training step.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return _thaw, (type(self), cloudpickle.dumps(vars(self)))


def _thaw(kind: type, fields: bytes) -> object:
    return kind(**pickle.loads(fields))


@contextmanager
def evaluating(module: Any) -> Iterator[None]:
    import torch

    modes = [(part, part.training) for part in module.modules() if hasattr(part, "training")]
    with suppress(NotImplementedError):  # an exported module keeps the mode that it was made in
        module.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for part, training in modes:
            part.training = training


@dataclass(frozen=True)
class TorchPolicy(Snapshotted):
    module: Any
    logits: bool

    @property
    def reading(self) -> str:
        return f"a torch module that returns {'logits' if self.logits else 'probabilities'}"

    def __call__(self, observations: Any) -> Floats:
        import torch

        like = next(self.module.parameters(), torch.empty(0))

        def tensor(array: Any) -> torch.Tensor:
            values = torch.as_tensor(array, device=like.device)
            return values.to(like.dtype) if values.is_floating_point() else values

        with evaluating(self.module):
            if isinstance(observations, dict):
                output = self.module({name: tensor(v) for name, v in observations.items()})
            else:
                output = _for_any_batch(self.module)(tensor(observations))
        if isinstance(output, torch.distributions.Categorical):
            output = output.logits if self.logits else output.probs
        if not isinstance(output, torch.Tensor):
            raise InputError(
                f"The torch module returned a {type(output).__name__}, not [n, 2] logits or "
                "probabilities. Pass its actor, or wrap it in a function."
            )
        outputs = rows(output)
        if self.logits:
            return softmax(outputs)
        rounding = 4 * torch.finfo(output.dtype).eps if output.is_floating_point() else 0
        total = outputs.sum(axis=1, keepdims=True)  # in half precision, only roughly 1
        return outputs / np.where(abs(total - 1) <= rounding, total, 1)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        import torch

        if isinstance(self.module, torch.jit.ScriptModule):  # these cannot be pickled
            return type(self)(copy.deepcopy(self.module, memo), self.logits)
        return copy.copy(self)


def _for_any_batch(module: Any) -> Callable[[Any], Any]:
    """torch.export fixes the size of a batch, unless it is told otherwise."""
    import torch

    is_graph = isinstance(module, torch.fx.GraphModule)
    facts = module.graph.find_nodes(op="placeholder")[0].meta if is_graph else {}
    shape: Any = facts["val"].shape if "val" in facts else [None]
    if not isinstance(shape[0], int):
        return module  # type: ignore[no-any-return]

    def in_batches(vectors: torch.Tensor) -> torch.Tensor:
        padding = vectors[:1].expand(-len(vectors) % shape[:-1].numel(), -1)
        batches = torch.cat([vectors, padding]).reshape(-1, *shape[:-1], vectors.shape[1])
        outputs: torch.Tensor = torch.vmap(module)(batches)
        return outputs.flatten(0, -2)[: len(vectors)]

    return in_batches
