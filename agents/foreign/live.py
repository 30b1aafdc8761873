"""What the kinds in torch share: they follow a live network, and leave it as it was."""

import copy
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import cloudpickle

from dicefootball.agents.agent import Agent


class Live(Agent):
    """It follows a network's weights as they change, and its copies are frozen.

    It travels as bytes. Torch would share a tensor's memory with the other process, and refuses to
    send or deep-copy the tensors that a network keeps from its last training step.
    """

    def snapshot(self) -> Agent | None:
        try:
            return copy.deepcopy(self)
        except Exception:  # it holds something that cannot be copied, such as a lock
            return None

    def __reduce__(self) -> tuple[Any, ...]:
        return _thaw, (type(self), cloudpickle.dumps(vars(self)))


def _thaw(kind: type[Live], fields: bytes) -> Live:
    agent = object.__new__(kind)
    vars(agent).update(pickle.loads(fields))
    return agent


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
