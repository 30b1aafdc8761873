"""Labels the agents of a tournament, loads them, and knows whose fault a failure is."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from dicefootball.agents.asking import table_if_any
from dicefootball.agents.contract import has_memory, recall
from dicefootball.agents.fingerprints import exact_fingerprint, origin
from dicefootball.agents.mixes import Mix
from dicefootball.agents.sources import labelled, load_agent, members_of
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import ask, two_actions
from dicefootball.envs.tabular import from_tables
from dicefootball.evaluation.tournament.remote import Remote
from dicefootball.evaluation.tournament.worker import reason
from dicefootball.solver.exact import solvable
from dicefootball.support.arrays import Floats, Vectors
from dicefootball.support.errors import InputError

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
    entered, seen = dict[str, Any](), set[int]()

    def own(agent: Any) -> Any:
        """An object entered twice needs two memories."""
        again = has_memory(agent) and id(agent) in seen
        seen.add(id(agent))
        return copy.deepcopy(agent) if again else agent

    for label, agent in entries:
        entered[label] = agent.map(own) if isinstance(agent, Mix) else own(agent)
    return entered


class Entrant:
    """A labelled agent: one member, or a mix of them."""

    def __init__(self, label: str, game: Game, scratch: Path) -> None:
        self.label, self._game, self._scratch = label, game, scratch
        self._members: list[Member] = []

    def load(self, source: Any, timeout: float, trust: bool) -> None:
        try:
            sources = members_of(source)
        except InputError as error:
            raise EntrantError(self.label, str(error)) from None
        for number, member in enumerate(sources.members):
            self._members.append(Member(self.label, self._game, Path(f"{self._scratch}-{number}")))
            self._members[-1].load(member, timeout, trust)
        self.members = Mix(self._members, sources.shares)
        self.is_exact = all(member.is_table for member in self._members)
        prints = [member.fingerprint for member in self._members]
        self.fingerprint = (
            prints[0] if len(prints) == 1 else all(prints) and [prints, sources.shares]
        )

    def close(self) -> None:
        for member in self._members:
            member.close()


class Member:
    """A loaded agent. Whatever goes wrong in it is raised as an EntrantError."""

    def __init__(self, label: str, game: Game, spill: Path) -> None:
        self.label, self.is_table = label, False
        self._game, self._spill = game, spill
        self._remote: Remote | None = None
        self._agent: Any = None

    def load(self, source: Any, timeout: float, trust: bool) -> None:
        with self._blame():
            known = origin(self._game, source)
            if known or not isinstance(source, str | os.PathLike):
                self._agent = load_agent(self._game, source)
            else:
                self._remote = Remote(timeout)
                self._agent = self._remote.load(self._game, os.fspath(source), trust)
            remembers = has_memory(self._agent)
            self.is_table = not remembers and solvable(self._game) and self._tabulate()
        tables = map(self._table, self._game.each_level()) if self.is_table else None
        self.fingerprint = exact_fingerprint(known, tables)
        if self.is_table:
            self.close()
            self._agent = None

    def agent(self) -> Any:
        if self.is_table:
            return from_tables(self._game, self._table)
        return self if has_memory(self._agent) else self._policy

    def reset(self) -> None:
        with self._blame():
            self._agent.reset()

    def act(self, observation: Vectors) -> int:
        return int(self.chance_of_action_1(observation))

    def chance_of_action_1(self, observation: Vectors) -> float:
        try:
            return recall(self._agent, observation)
        except (Exception, SystemExit):
            with self._blame():  # entered only now, since this is called at every decision
                raise

    def close(self) -> None:
        if self._remote:
            self._remote.close()

    def _tabulate(self) -> bool:
        for level in self._game.each_level():
            if (table := table_if_any(level, self._agent)) is None:
                return False
            np.save(self._path(level), table)  # on disk, so that a large field needs no more memory
        return True

    def _table(self, level: Game) -> Floats:
        return np.asarray(np.load(self._path(level)))

    def _path(self, level: Game) -> str:
        return f"{self._spill}-{level.first_level}.npy"

    def _policy(self, observations: Vectors) -> Floats:
        with self._blame():
            return two_actions(ask(self._agent, observations))

    @contextmanager
    def _blame(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            self.close()
            raise EntrantError(self.label, reason(error)) from error
