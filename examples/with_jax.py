"""Minimax-Q self-play, compiled end to end in JAX, and graded exactly.

At each decision the network gives a 2×2 game: from a seat's side, Q = v + a·x + b·y + c·x·y, where
x and y are its action and the other seat's, each ±1. That game's solution is the policy.
"""

from itertools import pairwise

import jax
import jax.numpy as jnp
import optax

import dicefootball

GAME, ENVS, ROUNDS, GAMMA = "torino_aimed", 4096, 5000, 0.9

env = dicefootball.jax_env(GAME, reward="goals", autoreset=True)
column = dicefootball.columns(GAME)
optimizer = optax.adamw(optax.linear_schedule(0.003, 0, ROUNDS), weight_decay=0.05)


def games(weights, observations):
    """v, a, b and c. Any wobble with the lead or the clock can be exploited, so it sees neither."""
    x = observations[:, : column["lead"]]
    for weight, bias in weights[:-1]:
        x = jax.nn.relu(x @ weight + bias)
    v, a, b, c = (x @ weights[-1][0] + weights[-1][1]).T
    both = observations[:, column["decision=keeper"]] + observations[:, column["decision=aim"]]
    return v, a, b * both, c * both


def solve(v, a, b, c):
    """The mean of x that does best against the worst reply, and its value."""
    mean = jnp.where(abs(a) >= abs(c), jnp.sign(a), jnp.clip(-b / c, -1, 1))
    return mean, v + a * mean - abs(b + c * mean)


def view(state):
    """The observation of a seat that is asked, and +1 if that is seat 0, or else -1."""
    first = state.asked[:, 0]
    seen = jnp.where(first[:, None], state.observations[:, 0], state.observations[:, 1])
    return seen, jnp.where(first, 1, -1)


def learn(carry, key):
    """One step of random play in every match, and one TD(0) update."""
    weights, moments, state = carry
    choosing, rolling = jax.random.split(key)
    actions = jax.random.bernoulli(choosing, shape=(ENVS, 2))
    after = jax.vmap(env.step)(state, actions, jax.random.split(rolling, ENVS))

    (seen, side), (seen_next, side_next) = view(state), view(after)
    value = side_next * solve(*games(weights, seen_next))[1] * ~after.terminated
    target = side * (after.rewards[:, 0] + GAMMA * value)
    x, y = 2.0 * jnp.where(side > 0, actions.T, actions.T[::-1]) - 1

    def loss(weights):
        v, a, b, c = games(weights, seen)
        return jnp.mean((v + a * x + b * y + c * x * y - target) ** 2)

    updates, moments = optimizer.update(jax.grad(loss)(weights), moments, weights)
    return (optax.apply_updates(weights, updates), moments, after), None


@jax.jit
def train(key):
    starting, playing, *keys = jax.random.split(key, 5)
    sizes = pairwise([column["lead"], 32, 32, 4])
    weights = [
        (jax.nn.initializers.lecun_normal()(key, size), jnp.zeros(size[1]))
        for key, size in zip(keys, sizes, strict=True)
    ]
    state = jax.vmap(env.init)(jax.random.split(starting, ENVS))
    start = weights, optimizer.init(weights), state
    (weights, _, _), _ = jax.lax.scan(learn, start, jax.random.split(playing, ROUNDS))
    return weights


@jax.jit
def policy(observations):
    mean, _ = solve(*games(trained, observations))
    return jnp.stack([1 - mean, 1 + mean], axis=1) / 2


trained = train(jax.random.key(0))
grade = dicefootball.grade(GAME, policy)
print(f"skill {grade.skill:.3f}, after {ENVS * ROUNDS:,} steps")
assert grade.skill > 0.95
