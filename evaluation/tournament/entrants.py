"""Labels the agents of a tournament, loads them, and knows whose fault a failure is."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from dicefootball.agents.agent import Agent, Wrapper
from dicefootball.agents.fingerprints import exact_fingerprint, origin
from dicefootball.agents.foreign.objects import apart
from dicefootball.agents.loading import load_agent
from dicefootball.agents.solved import can_solve
from dicefootball.agents.sources import labelled, members_of
from dicefootball.agents.tables import from_tables
from dicefootball.envs.mix import Mix
from dicefootball.envs.model.family import Family
from dicefootball.envs.model.game import Game
from dicefootball.evaluation.tournament import worker
from dicefootball.evaluation.tournament.remote import Remote
from dicefootball.support.arrays import Floats
from dicefootball.support.errors import InputError
from dicefootball.support.processes import Process, reason

T = TypeVar("T")
MAX_ENTRANTS, MAX_LABEL = 200, 300


class EntrantError(Exception):
    def __init__(self, label: str, why: str) -> None:
        self.label, self.why = label, why[:1000]


def field(agents: Iterable[Any] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(agents, str):
        raise InputError("Give the agents as a list, or as a dict from labels to agents.")
    entries = list(agents.items() if isinstance(agents, Mapping) else map(labelled, agents))
    if not 2 <= len(entries) <= MAX_ENTRANTS:
        raise InputError(f"A tournament takes 2 to {MAX_ENTRANTS} agents, not {len(entries)}.")
    labels = [label for label, _ in entries]
    for label in labels:
        if not isinstance(label, str) or not 0 < len(label) <= MAX_LABEL:
            raise InputError(f"A label is text of 1 to {MAX_LABEL} characters, not {label!r:.60}.")
        if labels.count(label) > 1:
            raise InputError(f"Duplicate label {label!r}. Name each agent with LABEL=AGENT.")
    return dict(zip(labels, apart(agent for _, agent in entries), strict=True))


class Entrant:
    """A labelled agent: one member, or a mix of them."""

    def __init__(self, label: str, family: Family, scratch: Path) -> None:
        self.label, self._family, self._scratch = label, family, scratch
        self._members: list[Member] = []

    def load(self, given: Any, timeout: float, trust: bool) -> None:
        try:
            sources = members_of(given)
        except InputError as error:
            raise EntrantError(self.label, str(error)) from None
        for number, source in enumerate(sources.members):
            member = Member(self.label, self._family, Path(f"{self._scratch}-{number}"))
            self._members.append(member)  # first, so that it is closed whatever happens
            member.load(source, timeout, trust)
        self._weights = sources.weights

    @property
    def is_exact(self) -> bool:
        return all(member.is_tabulated for member in self._members)

    @property
    def fingerprint(self) -> Any:
        """None if a change cannot be ruled out."""
        fingerprints = [member.fingerprint for member in self._members]
        if None in fingerprints:
            return None
        return fingerprints[0] if len(fingerprints) == 1 else [fingerprints, self._weights]

    def agents(self) -> Mix[Agent]:
        return Mix([member.agent() for member in self._members], self._weights)

    def close(self) -> None:
        for member in self._members:
            member.close()


class Member:
    """One agent. If it can be tabulated its tables go to disk, so that a large field fits."""

    def __init__(self, label: str, family: Family, spill: Path) -> None:
        self._label, self._family, self._spill = label, family, spill
        self._process: Process | None = None
        self._live: Agent | None = None

    def load(self, source: Any, timeout: float, trust: bool) -> None:
        known = self.blaming(origin, self._family.first, source)
        is_code = isinstance(source, str | os.PathLike) and not known
        agent: Agent
        if is_code:
            self._process = Process(worker.__name__, timeout)
            agent = self.blaming(Remote, self._process, self._family, os.fspath(source), trust)
        else:
            agent = self.blaming(load_agent, self._family, source)

        if can_solve(self._family) and self.blaming(self._tabulate, agent):
            self.close()
        else:
            self._live = Blamed(agent, self)
        tables = map(self._table, self._family) if self.is_tabulated else None
        self.fingerprint = exact_fingerprint(known, tables)

    @property
    def is_tabulated(self) -> bool:
        return self._live is None

    def agent(self) -> Agent:
        return self._live or from_tables(self._family, self._table)

    def blaming(self, function: Callable[..., T], *arguments: Any) -> T:
        """Whatever goes wrong in the call is raised as this entrant's fault."""
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            self.close()
            raise EntrantError(self._label, reason(error)) from error

    def close(self) -> None:
        if self._process:
            self._process.close()

    def _tabulate(self, agent: Agent) -> bool:
        for game in self._family:
            if (table := agent.table_if_any(game)) is None:
                return False
            np.save(self._path(game), table)
        return True

    def _table(self, game: Game) -> Floats:
        return np.asarray(np.load(self._path(game)))

    def _path(self, game: Game) -> str:
        return f"{self._spill}-{game.level}.npy"


class Blamed(Wrapper):
    def __init__(self, inner: Agent, member: Member) -> None:
        super().__init__(inner)
        self._member = member

    def guard(self, method: Callable[..., T], *arguments: Any) -> T:
        return self._member.blaming(method, *arguments)
