"""An agent that is named as `file.py:name` or `module:name`."""

import copy
import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import cloudpickle

from dicefootball.agents.agent import Agent, Wrapper, name_of
from dicefootball.envs.model.family import Family
from dicefootball.support.code import Code

T = TypeVar("T")


class Coded(Wrapper):
    """An agent that runs inside its own Code."""

    def __init__(self, code: Code, inner: Agent) -> None:
        super().__init__(inner)
        self.code, self.__name__ = code, name_of(inner.public())
        self.frozen = True

    def guard(self, method: Callable[..., T], *arguments: Any) -> T:
        return self.code.run(method, *arguments)

    @property
    def source_files(self) -> list[Path]:
        return self.code.files

    def fitted(self, family: Family) -> Agent:
        inner = self.guard(self.inner.fitted, family)
        return self if inner is self.inner else Coded(self.code, inner)

    def snapshot(self) -> Agent | None:
        inner = self.guard(self.inner.snapshot)
        return inner and Coded(self.code, inner)

    def public(self) -> Self:
        return self

    def __getattr__(self, name: str) -> Any:
        """It stands in for the user's own object."""
        found = getattr(self.inner.public(), name)
        return partial(self.code.run, found) if name in ("reset", "act") else found

    def __deepcopy__(self, memo: dict[int, Any]) -> "Coded":
        return Coded(self.code, self.code.run(copy.deepcopy, self.inner, memo))

    def __reduce__(self) -> tuple[Any, ...]:
        code = self.code
        return _reload, (code.source, code.folder, code.run(cloudpickle.dumps, self.inner))


def _reload(source: str, folder: Path, agent: bytes) -> Coded:
    code = Code(source, folder)
    return Coded(code, code.run(pickle.loads, agent))
