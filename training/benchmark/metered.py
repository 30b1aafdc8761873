"""Our envs, each with an account at a task's meter."""

from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from dicefootball.envs.adapters.both_seats import BatchFootball
from dicefootball.envs.adapters.multi_agent import ParallelFootball
from dicefootball.envs.adapters.one_match import Infos
from dicefootball.envs.adapters.vector import VectorFootball
from dicefootball.envs.engines.batch import Batch, Seed
from dicefootball.envs.model.family import Family
from dicefootball.envs.model.given_levels import checked_levels
from dicefootball.support.arrays import Flags, Ints, Vectors
from dicefootball.support.errors import InputError
from dicefootball.training.benchmark.meter import Account, Meter, Uncopyable

ALL = slice(None)


def check_own_levels(family: Family, levels: Any) -> None:
    if family.levels and not np.isin(checked_levels(levels), family.levels).all():
        raise InputError(f"This task plays only {family}, and takes no other level.")


class MeteredEngine(Uncopyable, Batch):
    tabulates = False  # a table would show the opponent states that are not in play

    def __init__(self, meter: Meter, family: Family, num_envs: int, *args: Any, **how: Any) -> None:
        meter.check_room(num_envs)  # before any memory is taken
        super().__init__(family, num_envs, *args, **how)
        self.account = Account(meter, self.size)

    def checked_move(self, levels: Ints) -> Family:
        check_own_levels(self.family, levels)
        return super().checked_move(levels)

    def reset(
        self, seed: Seed = None, rows: Ints | None = None, levels: Ints | None = None
    ) -> None:
        account, started = self.account, ALL if rows is None else rows
        account.check_reset(started)
        super().reset(account.meter.fresh_seed(seed), rows, levels)
        account.due[started] = True

    def restart(self, rows: Ints, levels: Ints | None = None) -> None:
        self.account.settle(rows)
        super().restart(rows, levels)

    def step(
        self, actions: ArrayLike, rows: Ints | None = None, restarting: Ints | None = None
    ) -> tuple[Vectors, Flags]:
        account = self.account
        account.check_step()
        rewards, over = super().step(actions, rows, restarting)
        account.due[ALL if rows is None else rows] = True
        if restarting is not None:
            account.due[restarting] = False
        account.settle(over)
        return rewards, over


class MeteredBatch(Uncopyable, BatchFootball):
    engine: MeteredEngine

    def close(self) -> None:
        self.engine.account.close()


class MeteredVector(Uncopyable, VectorFootball):
    engine: MeteredEngine

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        seen, rewards, terminated, truncated, info = super().step(actions)
        self.engine.account.settle(truncated)
        return seen, rewards, terminated, truncated, info

    def close_extras(self, **kwargs: Any) -> None:
        self.engine.account.close()
        super().close_extras(**kwargs)


class MeteredParallel(Uncopyable, ParallelFootball):
    def __init__(self, meter: Meter, family: Family, **options: Any) -> None:
        super().__init__(family, **options)
        self._account = Account(meter, 1)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], Infos]:
        given = options if isinstance(options, Mapping) else {}  # anything else is refused below
        if given.get("observation") is not None:
            raise InputError("A task's matches start at the kick-off, not from an observation.")
        if given.get("level") is not None:
            check_own_levels(self.family, given["level"])
        account = self._account
        account.check_reset(ALL)
        started = super().reset(account.meter.fresh_seed(seed), options)
        account.settle(ALL)
        account.due[ALL] = True
        return started

    def step(self, actions: dict[str, Any]) -> Any:
        self._account.check_step()
        result = super().step(actions)
        if not self.agents:
            self._account.settle(ALL)
        return result

    def clone(self, seed: int | None = None) -> NoReturn:
        self.__reduce_ex__(None)

    def close(self) -> None:
        self._account.close()
        super().close()
