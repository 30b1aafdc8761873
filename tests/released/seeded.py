"""Plays a seeded case, and boils all that a program would see of it down to one short digest.

A case is words, such as "pocket half_length=5" and "aec reward='goals' seed=3". They say all that
there is to it, so each release may pin cases of its own.
"""

import copy
import hashlib
import pickle
import tempfile
from ast import literal_eval

import gymnasium
import numpy as np
import pettingzoo
from released import my_agents

import dicefootball

PLAYERS = "player_0", "player_1"
INFO_KEYS = "asked", "scored", "conceded"
GAME_OPTIONS = "half_length", "tiebreak", "dice", "level", "num_levels", "start_level"
OWN_AGENTS = {
    "function": my_agents.moody,
    "memory": my_agents.Restless,
    "mix": dicefootball.mix([(my_agents.moody, 2), ("random", 1), ("heuristic", 0.5)]),
}
IDS = {name: game["id"] for name, game in dicefootball.games().items()}


def fingerprint(rules, case):
    (game, options), (interface, more) = parse(rules), parse(case)
    digest = hashlib.sha256()
    for seen in INTERFACES[interface](game, **options, **more):
        feed(digest, seen)
    return digest.hexdigest()[:10]


def parse(words):
    name, *pairs = words.split()
    return name, {key: literal_eval(value) for key, value in (p.split("=") for p in pairs)}


def feed(digest, seen):
    if isinstance(seen, dict):
        for key in sorted(seen):
            digest.update(key.encode())
            feed(digest, seen[key])
    elif isinstance(seen, tuple):
        for part in seen:
            feed(digest, part)
    else:
        numbers = np.asarray(seen, "<f4") + 0  # adding zero turns -0.0 into 0.0
        digest.update(str(numbers.shape).encode() + numbers.tobytes())


def agent(name):
    return OWN_AGENTS.get(name, name)


def choices(*shape):
    """Fixed actions. NumPy keeps a generator's raw bits the same in every version."""
    return (np.random.PCG64(0).random_raw(shape) & 1).astype(int)


def known(info):
    """A level is split in two, since float32 cannot hold every one."""
    level = divmod(info["level"], 10_000) if "level" in info else ()
    return [*(info[key] for key in INFO_KEYS), *level]


def stacked(rows):
    if isinstance(rows[0], dict):
        return {key: [row[key] for row in rows] for key in rows[0]}
    return list(rows)


def carried_on(env, how, game, options):
    """The env that plays on, after what a program may do to it in the middle of a match."""
    if how == "clone":
        return env.unwrapped.clone(7)
    if how == "deepcopy":
        return copy.deepcopy(env)
    if how == "pickle":
        return pickle.loads(pickle.dumps(env))
    if how is not None:
        rules = {key: options[key] for key in GAME_OPTIONS if key in options}
        env.unwrapped.set_opponent(dicefootball.load_agent(game, agent(how), **rules))
    return env


def aec(game, seed, steps, then=None, **options):
    env = pettingzoo.make("aec", IDS[game], **options)
    env.reset(seed=seed)
    for step, action in enumerate(choices(steps).tolist()):
        if not env.agents:
            env.reset()
        if step % 7 == 1:  # an odd period, so that some fall between two secret choices
            env = carried_on(env, then, game, options)
        *seen, terminated, truncated, info = env.last()
        yield PLAYERS.index(env.agent_selection), *seen, terminated, truncated, known(info)
        yield env.state(), env.rewards, *(env.observe(player) for player in env.agents)
        env.step(None if terminated or truncated else action)


def parallel(game, seed, steps, then=None, **options):
    env = pettingzoo.make("parallel", IDS[game], **options)
    *seen, infos = env.reset(seed=seed)
    for step, actions in enumerate(choices(steps, 2).tolist()):
        yield *seen, env.state(), [known(infos[player]) for player in PLAYERS]
        if not env.agents:
            *seen, infos = env.reset()
            continue
        if step % 7 == 1:
            env = carried_on(env, then, game, options)
        *seen, infos = env.step(dict(zip(PLAYERS, actions, strict=True)))


def solo(game, seed, steps, opponent, then=None, **options):
    env = gymnasium.make(IDS[game], opponent=agent(opponent), **options)
    (*seen, info), over = env.reset(seed=seed), False
    for step, action in enumerate(choices(steps).tolist()):
        yield *seen, known(info)
        if over:
            (*seen, info), over = env.reset(), False
            continue
        if step % 7 == 1:
            env = carried_on(env, then, game, options)
        *seen, info = env.step(action)
        over = seen[2]


def make_vec(game, seed, steps, num_envs, opponent, then=None, **options):
    envs = gymnasium.make_vec(IDS[game], num_envs, opponent=agent(opponent), **options)
    yield envs.reset(seed=seed)[0]
    for step, actions in enumerate(choices(steps, num_envs)):
        if step == steps // 2:
            envs = carried_on(envs, then, game, options)
        *seen, info = envs.step(actions)
        yield tuple(seen)
        if options.get("autoreset_mode") == "SameStep" and seen[2].any():
            yield info["_final_obs"], info["_final_info"], stacked(info["final_obs"][seen[2]])
    yield envs.reset()[0]


def sb3_vec_env(game, seed, steps, num_envs, opponent, then=None, **options):
    envs = dicefootball.sb3_vec_env(game, num_envs, opponent=agent(opponent), **options)
    envs.seed(seed)
    yield envs.reset()
    for step, actions in enumerate(choices(steps, num_envs)):
        if step == steps // 2:
            envs = carried_on(envs, then, game, options)
        observations, rewards, dones, infos = envs.step(actions)
        yield observations, rewards, dones
        if finals := [infos[row] for row in dones.nonzero()[0]]:
            yield stacked([info["terminal_observation"] for info in finals])
            yield [info["TimeLimit.truncated"] for info in finals]
    yield envs.reset()


def batch_env(game, seed, steps, num_envs, then=None, **options):
    envs = dicefootball.batch_env(game, num_envs, **options)
    yield tuple(envs.reset(seed))
    for step, actions in enumerate(choices(steps, num_envs, 2)):
        if step == steps // 2:
            envs = carried_on(envs, then, game, options)
        yield tuple(envs.step(actions))
    yield tuple(envs.reset())


def starts(game, seed, steps, **options):
    """Each single env plays on from observations of a match, and from a level that it is given."""
    source = dicefootball.parallel_env(game, **options)
    aec, solo = dicefootball.env(game, **options), gymnasium.make(IDS[game], **options)
    seen, infos = source.reset(seed=seed)
    for step, actions in enumerate(choices(steps, 2).tolist()):
        if not source.agents or not any(info["asked"] for info in infos.values()):
            seen, infos = source.reset()
            continue
        start = {"observation": seen["player_0"]}
        if "level" in infos["player_0"] and step % 3 == 2:
            start = {"level": step}
        aec.reset(seed=step, options=start)
        aec.step(actions[0])
        *last, info = aec.last()
        yield *last, known(info)
        yield solo.reset(seed=step, options=start)[0]
        *last, info = solo.step(actions[1])
        yield *last, known(info)
        seen, *_, infos = source.step(dict(zip(PLAYERS, actions, strict=True)))


def partial_resets(game, seed, steps, num_envs, opponent, **options):
    """A seed for each env, and later a reset of every other env."""
    envs = gymnasium.make_vec(IDS[game], num_envs, opponent=agent(opponent), **options)
    yield envs.reset(seed=list(range(seed, seed + num_envs)))[0]
    for step, actions in enumerate(choices(steps, num_envs)):
        if step % 5 == 4:
            mask = np.arange(num_envs) % 2 == step % 2
            yield envs.reset(seed=seed if step == 9 else None, options={"reset_mask": mask})[0]
        yield envs.step(actions)[:4]


def jax_env(game, seed, steps, num_envs, **options):
    import jax

    env = dicefootball.jax_env(game, **options)
    first, *later = jax.random.split(jax.random.key(seed), (steps + 1, num_envs))
    state, step = jax.jit(jax.vmap(env.init))(first), jax.jit(jax.vmap(env.step))
    for keys, actions in zip(later, choices(steps, num_envs, 2), strict=True):
        yield state.observations, state.asked, state.rewards, state.terminated
        yield () if state.level is None else divmod(np.asarray(state.level), 10_000)
        state = step(state, actions, keys)


def openspiel(game, seed, steps, **options):
    spiel = dicefootball.openspiel_game(game, **options)
    state = spiel.new_initial_state()
    for draw in np.random.PCG64(seed).random_raw(steps).tolist():
        yield int(state.current_player()), state.returns(), state.vector(0), state.vector(1)
        if state.is_terminal():
            state = spiel.new_initial_state()
            continue
        legal = state.legal_actions()
        yield legal
        yield state.chance_outcomes() if state.is_chance_node() else state.observation_tensor()
        state.apply_action(legal[draw % len(legal)])


def match(game, seed, a, b, **options):
    """Only the counts, as the value has the solver's rounding in it. The program pins that."""
    for offset in range(2):
        result = dicefootball.match(game, agent(a), agent(b), seed=seed + offset, **options)
        yield [round(share * result.matches) for share in (result.win, result.draw, result.loss)]


def watch(game, seed, a, b, **options):
    record = dicefootball.watch(game, agent(a), agent(b), seed=seed, **options)
    for line in record.lines:
        yield {key: line[key] for key in ("chance", "actions", "score", "penalties") if key in line}
    yield record.score, record.result


def q_learning(game, seed, opponent, reward, **options):
    """The table learnt hangs on every draw: of the dice, the exploration and the opponent."""
    config = {"num_envs": 48, "rollout_steps": 8, "checkpoints": 2, "reward": reward}
    config |= {"algorithm": "q-learning", "opponent": opponent, "seed": seed, "steps": 3000}
    with tempfile.TemporaryDirectory() as folder:
        policy = dicefootball.load_agent(
            game, dicefootball.train(game, folder, config=config, **options), **options
        )
        yield policy(dicefootball.solve(game, **options).observations)


ENVS = aec, parallel, solo, make_vec, sb3_vec_env, batch_env, jax_env, openspiel
OTHERS = starts, partial_resets, match, watch, q_learning
INTERFACES = {play.__name__: play for play in (*ENVS, *OTHERS)}
