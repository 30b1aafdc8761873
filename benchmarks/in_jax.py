"""jax_env beside Pgx, inside one scan. On an accelerator it also runs larger batches."""

from collections.abc import Callable
from itertools import count
from typing import Any

import jax
import jax.numpy as jnp
import pgx
from measure import ALL_GAMES, Work, rates, table
from pgx.experimental import auto_reset

import dicefootball

STEPS = 32
SIZES = (4096,) if jax.default_backend() == "cpu" else (4096, 65_536, 1_048_576)


def work(
    envs: int, init: Callable[..., Any], step: Callable[..., Any], pick: Callable[..., Any]
) -> Work:
    """The observations are part of the state that the scan carries, so every step makes them."""

    def advance(state: Any, key: jax.Array) -> tuple[Any, None]:
        picking, rolling = jax.random.split(key)
        state = jax.vmap(step)(state, pick(state, picking), jax.random.split(rolling, envs))
        return state, None

    scan = jax.jit(lambda state, key: jax.lax.scan(advance, state, jax.random.split(key, STEPS))[0])
    state, seeds = jax.jit(jax.vmap(init))(jax.random.split(jax.random.key(0), envs)), count(1)

    def run() -> int:
        nonlocal state
        state = jax.block_until_ready(scan(state, jax.random.key(next(seeds))))
        return STEPS * envs

    return run


def ours(game: str, envs: int) -> Work:
    env = dicefootball.jax_env(game, autoreset=True)
    return work(envs, env.init, env.step, lambda _, key: jax.random.bernoulli(key, shape=(envs, 2)))


def theirs(game: str, envs: int) -> Work:
    def pick(state: pgx.State, key: jax.Array) -> jax.Array:
        return jax.random.categorical(key, jnp.log(state.legal_action_mask))

    env = pgx.make(game)
    return work(envs, env.init, auto_reset(env.step, env.init), pick)


for envs in SIZES:
    works = {game: ours(game, envs) for game in ALL_GAMES}
    rate = rates(works | {game: theirs(game, envs) for game in ("tic_tac_toe", "backgammon")})
    print(f"{envs:,} envs, on {jax.devices()[0].device_kind}\n")
    table(
        ["Game", "M steps/s", "× tic_tac_toe"],
        ([game, f"{x / 1e6:.2f}", f"{x / rate['tic_tac_toe']:.2f}"] for game, x in rate.items()),
    )
