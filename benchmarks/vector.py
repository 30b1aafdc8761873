"""make_vec with 4,096 envs, beside Pgx."""

from itertools import cycle

import jax
import pgx
from measure import ALL_GAMES, Work, network, rates, table, vector_work
from pgx.experimental import auto_reset

ENVS = 4096


def pgx_work(name: str, choosing: bool) -> Work:
    """Under jit and vmap, with auto-reset. Unless `choosing`, actions are ready, as ours are."""
    env, keys = pgx.make(name), jax.random.split(jax.random.key(0), (16, ENVS))
    advance = jax.vmap(auto_reset(env.step, env.init))
    state = jax.jit(jax.vmap(env.init))(keys[0])

    def choose(state: pgx.State, keys: jax.Array) -> jax.Array:
        return jax.random.categorical(keys[0], jax.numpy.log(state.legal_action_mask))

    step = jax.jit(lambda s, a, k: advance(s, choose(s, k) if choosing else a, k))
    # Under vmap every branch runs, so a step costs the same whether its action is legal or not.
    inputs = cycle([(choose(state, k), k) for k in keys])

    def work() -> int:
        nonlocal state
        for _ in range(10):
            state = step(state, *next(inputs))
        state.observation.block_until_ready()
        return 10 * ENVS

    return work


peers = ("tic_tac_toe", "kuhn_poker")
works = {
    f"{peer} {choosing}": pgx_work(peer, choosing) for peer in peers for choosing in (False, True)
}
for game in ALL_GAMES:
    works[game] = vector_work(game, ENVS, opponent="random")
    works[f"{game} network"] = vector_work(game, ENVS, opponent=network(game))
rate = rates(works)

table(
    ["Pgx", "M steps/s, actions ready", "M steps/s, choosing legal actions"],
    ([peer, *(f"{rate[f'{peer} {c}'] / 1e6:.1f}" for c in (False, True))] for peer in peers),
)
print()
fastest = [max(rate[f"{peer} {choosing}"] for peer in peers) for choosing in (False, True)]
table(
    ["Game", "M steps/s", "× Pgx, actions ready", "× Pgx, choosing", "Against a network, × random"],
    (
        [
            game,
            f"{rate[game] / 1e6:.1f}",
            *(f"{rate[game] / peer:.2f}" for peer in fastest),
            f"{rate[f'{game} network'] / rate[game]:.2f}",
        ]
        for game in ALL_GAMES
    ),
)
