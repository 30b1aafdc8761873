"""Q-learning, with a table over the index encoding."""

import numpy as np
from numpy.typing import NDArray

from dicefootball.agents.tables import TablePolicy
from dicefootball.agents.tensors import Tensors
from dicefootball.envs.engines.batch import Batch
from dicefootball.solver.exact import MAX_TABLE_SIZE
from dicefootball.support.arrays import Flags, Ints, Vectors
from dicefootball.support.errors import InputError
from dicefootball.support.jit import compiled
from dicefootball.training.config import QConfig, between


class QLearner:
    def __init__(self, engine: Batch, config: QConfig) -> None:
        self.engine, self.config = engine, config
        game, states = engine.game, engine.game.n_indices
        if game.table_size > MAX_TABLE_SIZE:
            raise InputError(
                f"{game} has a table size of {game.table_size:,}, and Q-learning takes up to "
                f"{MAX_TABLE_SIZE:,}. Shorten the half, or use ppo or dqn."
            )
        self.values = np.zeros((states, 2), np.float32)
        self.counts = np.zeros((states, 2), np.uint32)

    def start(self, seed: int) -> None:
        self.rng = np.random.default_rng([seed, 1])
        self.engine.reset(seed)

    def learn(self, done: float) -> None:
        engine, config = self.engine, self.config
        exploration = between(config.exploration, config.final_exploration, done)
        states = engine.observe()
        for _ in range(config.rollout_steps):
            actions = _choose(self.values, states, self.rng.random(engine.size), exploration)
            rewards, ended = engine.step(actions)
            engine.restart(ended.nonzero()[0])
            following = engine.observe()
            step = states, actions, rewards, ended, following
            _update(self.values, self.counts, *step, config.gamma, config.step_size_power)
            states = following

    def current(self) -> TablePolicy:
        game = self.engine.game
        values = self.values.reshape(game.scoreboards.size, -1, 2)[:, : game.tables.n_asked]
        return TablePolicy(game, (1 + np.sign(values[..., 1] - values[..., 0], dtype=float)) / 2)

    agent = current

    def state(self) -> Tensors:
        return {"values": self.values, "counts": self.counts}

    def restore(self, state: Tensors) -> None:
        self.values[:], self.counts[:] = state["values"], state["counts"]


@compiled
def _choose(values: Vectors, states: Ints, draws: NDArray[np.float64], exploration: float) -> Ints:
    actions = np.empty_like(states)
    for i, state in enumerate(states):
        if draws[i] < exploration:
            actions[i] = draws[i] < exploration / 2
        else:
            actions[i] = values[state, 1] > values[state, 0]
    return actions


@compiled
def _update(
    values: Vectors,
    counts: NDArray[np.uint32],
    states: Ints,
    actions: Ints,
    rewards: Vectors,
    ended: Flags,
    following: Ints,
    gamma: float,
    power: float,
) -> None:
    for i, state in enumerate(states):
        action, ahead = actions[i], max(values[following[i], 0], values[following[i], 1])
        target = rewards[i] + (0 if ended[i] else gamma * ahead)
        counts[state, action] += 1
        values[state, action] += (target - values[state, action]) / counts[state, action] ** power
