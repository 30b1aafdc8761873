"""Plays real matches between two agents, and notes every decision."""

import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dicefootball.agents.asking import tabulate
from dicefootball.agents.contract import Agent, has_memory, recall
from dicefootball.agents.mixes import Mix
from dicefootball.envs.engines.batch import Batch
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State
from dicefootball.envs.observations import Observer
from dicefootball.envs.policy import ask
from dicefootball.envs.tabular import LevelTables, TablePolicy
from dicefootball.solver.exact import solvable
from dicefootball.support.arrays import Floats, Ints
from dicefootball.support.errors import whole_number
from dicefootball.support.progress import track

MAX_MATCHES = 100_000_000
WIDTH = 8192  # matches played side by side
BLOCK = 50_000  # decisions that are noted before they are handed on


class Block(NamedTuple):
    """Some matches, and decisions of theirs. A match's decisions are all in one block."""

    results: Ints  # [match] +1, 0 or -1 for seat 0
    match: Ints  # [decision]
    states: State  # [decision]
    actions: Ints  # [decision, seat]
    chances: Floats  # [decision] seat 0's, of action 1


class Moments:
    """The running mean and its standard error, for each column of what is added."""

    def __init__(self) -> None:
        self.count, self._sums = 0, np.zeros(())

    def add(self, rows: Floats) -> None:
        self.count += len(rows)
        self._sums = self._sums + np.array([rows.sum(axis=0), np.square(rows).sum(axis=0)])

    @property
    def mean(self) -> Floats:
        return np.asarray(self._sums[0] / self.count)

    @property
    def stderr(self) -> Floats:
        return np.asarray(
            np.sqrt((self._sums[1] / self.count - self.mean**2).clip(0) / (self.count - 1))
        )


def draw_cases(levels: int, first: Mix[Any], second: Mix[Any], matches: int, seed: int) -> Ints:
    """[level, member, member] how many of the matches draw each."""
    matches = whole_number("sample", matches, 2, MAX_MATCHES)
    rng = np.random.default_rng([whole_number("seed", seed, 0), 2])
    shares = np.tile(np.outer(first.shares, second.shares), (levels, 1, 1))
    return rng.multinomial(matches, shares.ravel() / shares.sum()).reshape(shares.shape)


def seed_of(seed: int, *case: int) -> int:
    own = np.random.SeedSequence([seed, *case]).generate_state(1, np.uint64)
    return int(own[0]) if any(case) else seed


def seated(first: Agent, second: Agent) -> tuple[Agent, Agent]:
    """An agent that plays itself gets a second memory."""
    return first, copy.deepcopy(second) if first is second and has_memory(first) else second


def play(game: Game, agents: tuple[Agent, Agent], matches: int, seed: int) -> Iterator[Block]:
    if matches:
        agents = (_at_level(game, agents[0]), _at_level(game, agents[1]))
        remembers = any(map(has_memory, agents))
        batch = Batch(game, 1 if remembers else min(matches, WIDTH))
        batch.reset(seed)
        playing = _in_turn if remembers else _side_by_side
        yield from playing(batch, seated(*agents), matches, np.random.default_rng([seed, 1]))


def _at_level(game: Game, agent: Agent) -> Agent:
    """So that an agent with a table for each level need not find the level, or keep them all."""
    if isinstance(agent, LevelTables) and game.n_levels == 1:
        return TablePolicy(game, tabulate(game, agent))
    return agent


def move(
    agent: Agent, observer: Observer, state: State, rng: np.random.Generator
) -> tuple[int, float]:
    """The action of an agent that is asked, and its chance of action 1."""
    if isinstance(agent, TablePolicy) and agent.game is state.game:
        chance = agent.table[state.scoreboard, state.node]
    elif has_memory(agent):
        if (chance := recall(agent, observer.one(state))) in (0, 1):
            return int(chance), chance
    else:
        (chance,) = ask(agent, observer.one(state)[None])
    return int(rng.random() < chance), chance


def _in_turn(
    batch: Batch, agents: tuple[Agent, Agent], matches: int, rng: np.random.Generator
) -> Iterator[Block]:
    """One match at a time, since an agent has only one memory."""
    asks, results, notes = batch.game.tables.moves.asks.tolist(), list[int](), list[Any]()
    for number in track(range(matches), "Playing matches"):
        for agent in filter(has_memory, agents):
            agent.reset()
        state = batch.first_state()
        while True in (asked := asks[state.node]):
            first, chance = move(agents[0], batch.observer, state, rng) if asked[0] else (0, 0.0)
            second, _ = (
                move(agents[1], batch.observer, state.seen_by(1), rng) if asked[1] else (0, 0.0)
            )
            where = state.period, state.clock, state.lead, state.node
            notes.append((len(results), *where, first, second, chance))
            state = batch.step_first(first, second)
        results.append(state.lead)
        batch.restart(batch.everyone)
        if len(notes) >= BLOCK or number == matches - 1:
            yield _block(batch.game, results, np.reshape(notes, (-1, 8)).T)
            results, notes = [], []


def _side_by_side(
    batch: Batch, agents: tuple[Any, Any], matches: int, rng: np.random.Generator
) -> Iterator[Block]:
    for played in track(range(0, matches, batch.size), "Playing matches"):
        notes, wanted = [np.zeros((8, 0))], min(batch.size, matches - played)
        while (asked := batch.asked()).any():
            actions, chances = np.zeros((batch.size, 2), np.int64), np.zeros((batch.size, 2))
            for seat, agent in enumerate(agents):
                if len(rows := asked[:, seat].nonzero()[0]):
                    chances[rows, seat] = ask(agent, batch.vectors(seat, rows))
                    actions[rows, seat] = rng.random(len(rows)) < chances[rows, seat]
            rows = np.flatnonzero(asked.any(axis=1))
            if solvable(batch.game):  # or nothing could be made of the notes
                now = batch.states(kept := rows[rows < wanted])
                where = now.period, now.clock, now.lead, now.node
                notes.append(np.array([kept, *where, *actions[kept].T, chances[kept, 0]]))
            batch.step(actions, rows)
        yield _block(batch.game, batch.matches["lead"][:wanted], np.hstack(notes))
        batch.restart(batch.everyone)


def _block(game: Game, leads: ArrayLike, notes: Floats) -> Block:
    match, *state, first, second = notes[:-1].astype(np.int64)
    return Block(np.sign(leads), match, State(game, *state), np.c_[first, second], notes[-1])
