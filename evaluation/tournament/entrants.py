"""Labels the agents of a tournament, loads them, and knows whose fault a failure is."""

import copy
import hashlib
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from dicefootball.agents.contract import Agent, MemoryAgent
from dicefootball.agents.saved import WEIGHTS
from dicefootball.agents.sources import built_in_names, is_path, load_agent
from dicefootball.envs.columns import Vectors
from dicefootball.envs.errors import InputError
from dicefootball.envs.game import Game
from dicefootball.envs.policy import Floats, TablePolicy, ask, checked_action, tabulate, two_actions
from dicefootball.evaluation.tournament.remote import Remote
from dicefootball.evaluation.tournament.worker import reason
from dicefootball.solver.exact import solvable

MAX_ENTRANTS, MAX_LABEL = 200, 300


class EntrantError(Exception):
    def __init__(self, label: str, why: str) -> None:
        self.label, self.why = label, why[:1000]


def labelled(agent: Any) -> tuple[str, Any]:
    """Splits LABEL=AGENT, where a label or a path may itself hold an equals sign."""
    if isinstance(agent, os.PathLike):
        return os.fspath(agent), Path(agent)
    if not isinstance(agent, str):
        return getattr(agent, "__name__", type(agent).__name__), agent

    def on_disk(word: str) -> bool:
        return is_path(word) or is_path(word.rpartition(":")[0])

    signs = [i for i, character in enumerate(agent) if character == "=" and i > 0]
    if not signs or on_disk(agent):
        return agent, agent
    split = next((i for i in signs if on_disk(agent[i + 1 :])), signs[-1])
    return agent[:split], agent[split + 1 :]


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
    entered = dict[str, Any]()
    for label, agent in entries:  # an object entered twice needs two memories
        again = isinstance(agent, MemoryAgent) and any(agent is other for other in entered.values())
        entered[label] = copy.deepcopy(agent) if again else agent
    return entered


class Entrant:
    """A loaded agent. Whatever goes wrong in it is raised as an EntrantError."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.table: Floats | None = None  # if it is a policy, and the game can be solved
        self._remote: Remote | None = None
        self._agent: Any = None

    def load(self, game: Game, source: Any, timeout: float, trust: bool, spill: Path) -> None:
        with self._blame():
            self._agent, files = self._open(game, source, timeout, trust)
            digest = hashlib.sha256((files or "").encode())
            remembers = isinstance(self._agent, MemoryAgent)
            self.agent: Agent = self if remembers else self._policy
        if solvable(game) and not remembers:
            with self._blame():
                table = tabulate(game, self._agent)
            self.close()
            digest.update(table.data)
            np.save(spill, table)  # on disk, so that a large field needs no more memory
            self.table = np.asarray(np.load(spill, mmap_mode="c"))
            self.agent = TablePolicy(game, self.table)
        elif files is None:
            digest.update(secrets.token_bytes())  # nothing shows whether it changed
        self.fingerprint = digest.hexdigest()

    def reset(self) -> None:
        with self._blame():
            self._agent.reset()

    def act(self, observation: Vectors) -> int:
        with self._blame():
            return checked_action(self._agent.act(observation))

    def close(self) -> None:
        if self._remote:
            self._remote.close()

    def _policy(self, observations: Vectors) -> Floats:
        with self._blame():
            return two_actions(ask(self._agent, observations))

    def _open(self, game: Game, source: Any, timeout: float, trust: bool) -> tuple[Any, str | None]:
        """The agent, and what stands for the files that it came from."""
        if not isinstance(source, str | os.PathLike):
            return load_agent(game, source), None
        word = os.fspath(source)
        if source in built_in_names(game):
            return load_agent(game, word), word
        if is_path(word) and Path(word).is_dir():
            agent = load_agent(game, Path(word))
            return agent, hashlib.sha256(Path(word, WEIGHTS).read_bytes()).hexdigest()
        self._remote = Remote(timeout)
        loaded = self._remote.load(game, word, trust)
        return self._remote if loaded["memory"] else self._remote.policy, loaded["files"]

    @contextmanager
    def _blame(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            self.close()
            raise EntrantError(self.label, reason(error)) from error
