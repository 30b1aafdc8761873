"""A user's program: it uses every public name, argument, attribute, flag, key and column.

Each part runs among a release's stored files, and yields (label, answer) for whatever it is told.
"""

import io
import json
import os
import runpy
import tomllib
from contextlib import redirect_stdout
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

import gymnasium
import numpy as np
import pettingzoo
import torch
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from released import my_agents
from released.documents import cli, read
from stable_baselines3 import DQN, PPO

import dicefootball

GAMES = "torino", "torino_loaded", "torino_aimed", "pocket", "pocket_strict"
SHORT = {"half_length": 4}
HOUSE = {"half_length": 5, "tiebreak": True, "dice": "dice/pocket.toml"}
HOUSE_FLAGS = "--half-length 5 --tiebreak --dice dice/pocket.toml"
PARTS = {}


def part(function):
    PARTS[function.__name__] = function
    return function


def attributes(thing, names):
    return {name: getattr(thing, name) for name in names.split()}


def members(names):
    """A collection that may grow."""
    return dict.fromkeys(names, True)


def files(folder):
    return members(sorted(path.name for path in Path(folder).glob("[!.]*")))


def listing(games):
    return {name: {**game, "agents": members(game["agents"])} for name, game in games.items()}


def form(value):
    """Types and shapes. The values of seeded play are pinned on their own."""
    if isinstance(value, dict):
        return {key: form(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [form(item) for item in value]
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}"
    return type(value.item() if isinstance(value, np.generic) else value).__name__


def space(given):
    if isinstance(given, gymnasium.spaces.Dict):
        return {name: space(field) for name, field in given.items()}
    if isinstance(given, gymnasium.spaces.Discrete):
        return given.n
    if isinstance(given, gymnasium.spaces.MultiDiscrete):
        return given.nvec
    return [form(given.low), given.low.sum(dtype=float), given.high.sum(dtype=float)]


def outline(array):
    """A large array in a few numbers, which each entry and its place affect."""
    weights = np.arange(array.size).reshape(array.shape) ** 2 % 101 / 50 - 1
    return [form(array), array.mean(dtype=float), (array * weights).mean()]


def graded(grade):
    mistakes = [attributes(m, "cost situation moment plays best") for m in grade.mistakes]
    return attributes(grade, "exploitability skill regret") | {"mistakes": mistakes}


def played(result):
    names = "win draw loss value stderr method matches luck_adjusted"
    return attributes(result, f"{names} win_stderr draw_stderr loss_stderr")


def ranked(standings):
    names = "label rank tied nash_average nash_interval elo elo_interval exploitability skill"
    ratings = [attributes(rating, f"{names} regret") for rating in standings.ratings]
    rest = attributes(standings, "agents value stderr ranking pairs computed report")
    return rest | {"ratings": ratings, "failed": list(standings.failed)}


def raises(kind, call, *arguments, **options):
    try:
        call(*arguments, **options)
    except kind as error:
        return getattr(error, "code", True)
    return False


def typing(keys):
    return patch("sys.stdin", io.StringIO("\n".join(keys)))


@part
def names():
    yield "__all__", members(name for name in dicefootball.__all__ if getattr(dicefootball, name))
    yield "__version__", form(dicefootball.__version__)
    yield "games", listing(dicefootball.games())
    for game in GAMES:
        yield f"columns {game}", dicefootball.columns(game=game)
        yield f"dice {game}", tomllib.loads(dicefootball.dice(game))
    text = dicefootball.dice(game="torino", out="mine.toml")
    yield "dice out", text == Path("mine.toml").read_text("utf-8")


@part
def errors():
    yield "a ValueError", issubclass(dicefootball.InputError, ValueError)
    yield "game", raises(dicefootball.InputError, dicefootball.solve, "chess")
    yield "option", raises(dicefootball.InputError, dicefootball.env, "pocket", half_length=0)
    env = dicefootball.parallel_env("pocket")
    yield "before reset", raises(gymnasium.error.ResetNeeded, env.step, {"player_0": 0})
    yield "exit status", raises(SystemExit, cli, "solve chess")


@part
def single_envs():
    for game in ("torino_aimed", "pocket"):
        for observation in ("vector", "dict", "index"):
            case, options = f"{game} {observation}", {"observation": observation, "reward": "goals"}
            env = dicefootball.env(game=game, max_cycles=9, **options)
            env.reset(seed=0, options=None)
            yield f"aec {case}", form(env.unwrapped.clone(seed=1).last())
            yield f"space {case}", space(env.observation_space("player_1"))
            env = dicefootball.parallel_env(game=game, max_cycles=9, **options)
            _, infos = env.reset(seed=0, options=None)
            asked = {player: 1 for player in env.agents if infos[player]["asked"]}
            yield f"parallel {case}", form(env.step(asked)[1:])
            env = gymnasium.make(f"dicefootball:{dicefootball.games()[game]['id']}", **options)
            yield f"solo {case}", form((env.reset(seed=0), env.step(1)[1:]))
            yield f"solo spaces {case}", [space(env.observation_space), space(env.action_space)]
    for make in (dicefootball.env, dicefootball.parallel_env):
        env = make("pocket", **HOUSE)
        spaces = [space(env.action_space("player_0")), space(env.state_space)]
        yield make.__name__, [env.possible_agents, env.metadata["name"], spaces]


@part
def batched_envs():
    for observation in ("vector", "dict", "index"):
        options = {"num_envs": 2, "num_threads": 2, "observation": observation, **HOUSE}
        mode = {"autoreset_mode": AutoresetMode.SAME_STEP, "opponent": "heuristic"}
        envs = gymnasium.make_vec("dicefootball/Pocket-v0", **options, **mode)
        yield f"make_vec {observation}", form((envs.reset(seed=0), envs.step([0, 1])[:4]))
        spaces = "observation_space action_space single_observation_space single_action_space"
        yield f"spaces {observation}", list(map(space, attributes(envs, spaces).values()))
        envs.unwrapped.set_opponent(opponent=my_agents.moody)
        envs.close()

        envs = dicefootball.sb3_vec_env(game="pocket", opponent=my_agents.moody, **options)
        yield f"sb3 {observation}", form((envs.reset(), envs.step(np.array([0, 1]))))
        yield f"sb3 spaces {observation}", [space(envs.observation_space), space(envs.action_space)]
        envs.env_method("set_opponent", my_agents.tackle_until_late)
        envs.close()

        envs = dicefootball.batch_env(game="pocket", **options)
        envs.reset(seed=0)
        step = attributes(envs.step([[0, 1], [1, 0]]), "observations asked rewards terminated")
        spaces = [space(envs.single_observation_space), space(envs.single_action_space)]
        yield f"batch_env {observation}", [form(step), spaces]
    envs = gymnasium.make_vec("dicefootball/Torino-v0")
    yield "autoreset_mode", envs.metadata["autoreset_mode"].value
    batches = envs, dicefootball.sb3_vec_env("torino"), dicefootball.batch_env("torino")
    yield "num_envs", [batch.num_envs for batch in batches]


@part
def rendering():
    for mode in ("ansi", "rgb_array", "human"):
        envs = {
            "aec": dicefootball.env("torino", render_mode=mode),
            "parallel": dicefootball.parallel_env("torino", render_mode=mode),
            "solo": gymnasium.make("dicefootball/Torino-v0", render_mode=mode),
            "make_vec": gymnasium.make_vec("dicefootball/Torino-v0", render_mode=mode),
            "sb3": dicefootball.sb3_vec_env("torino", 1, render_mode=mode),
        }
        for name, env in envs.items():
            yield f"{name} {mode} listed", mode in env.metadata["render_modes"]
            if mode != "human":  # which waits between frames
                env.reset()
                yield f"{name} {mode}", form(env.render())
            env.close()


@part
def stored_specs():
    """A spec that was saved holds these entry points, whatever the registries hold later."""
    home, kwargs = "dicefootball.environments", {"game": "torino_aimed", **SHORT}
    points = {"entry_point": f"{home}:SoloEnv", "vector_entry_point": f"{home}:vector_env"}
    spec = EnvSpec("dicefootball/TorinoAimed-v0", kwargs=kwargs, **points)
    yield "SoloEnv", outline(gymnasium.make(spec, render_mode="ansi").reset(seed=0)[0])
    yield "vector_env", outline(gymnasium.make_vec(spec, 3).reset(seed=0)[0])
    for name, kind in (("env", pettingzoo.AECEnv), ("parallel_env", pettingzoo.ParallelEnv)):
        env = resolve_name(f"{home}:{name}")(**kwargs)
        env.reset(seed=0)
        yield name, [isinstance(env, kind), outline(env.state())]


@part
def openspiel():
    game = dicefootball.openspiel_game(game="pocket", **HOUSE)
    sizes = game.num_players(), game.num_distinct_actions(), game.observation_tensor_shape()
    yield "game", [game.get_type().short_name, *sizes, game.min_utility(), game.max_utility()]
    yield "vector", form(game.new_initial_state().vector(player=1))


@part
def solving():
    for game, options in [*((game, SHORT) for game in GAMES), ("pocket", HOUSE)]:
        solution = dicefootball.solve(game=game, **options)
        arrays = attributes(solution, "observations indices probabilities values action_values")
        arrays["policy"] = solution.policy(solution.observations)
        outlines = {name: outline(array) for name, array in arrays.items()}
        yield f"{game} {list(options)}", attributes(solution, "value states") | outlines
    reply = dicefootball.best_response(game="pocket", policy="random", trust=False, **HOUSE)
    yield "best_response", dicefootball.match("pocket", reply, "random", **HOUSE).value


@part
def grading():
    for game in GAMES:
        yield game, graded(dicefootball.grade(game, "heuristic"))
    grade = dicefootball.grade(game="pocket", agent="random", against="heuristic", **HOUSE)
    yield "against", [graded(grade), graded(grade.greedy)]


@part
def named_agents():
    for game in GAMES:
        seen = dicefootball.solve(game, **SHORT).observations
        for name in dicefootball.games()[game]["agents"]:
            policy = dicefootball.load_agent(game=game, agent=name, **SHORT)
            yield f"{game} {name}", outline(np.asarray(policy(seen), float))
    for game, word in (
        ("pocket", "my_agents.py:tackle_until_late"),
        ("torino_aimed", "my_agents.py:keep_them_guessing"),
        ("torino_aimed", "released.my_agents:moody"),
        ("torino_aimed", "best_response:heuristic"),
        ("torino_aimed", "Evens"),
    ):
        yield word, dicefootball.grade(game, word, **SHORT).exploitability


@part
def stored_agents():
    for folder in sorted(path.parent for path in Path().glob("*/*/weights.safetensors")):
        game, options = (read(folder / "run.json")[key] for key in ("game", "options"))
        policy = dicefootball.load_agent(game, folder, **options)
        seen = dicefootball.solve(game, **options).observations
        yield folder.as_posix(), outline(np.asarray(policy(seen), float))
    yield "another game", dicefootball.grade("pocket", "finished/ppo", **SHORT).exploitability


@part
def foreign_agents():
    def exploitability(agent, **how):
        return dicefootball.grade("torino_aimed", agent, **how, **SHORT).exploitability

    def on_fields(fields):
        return np.eye(2)[(fields["decision"] + (fields["lead"][:, 0] > 0)) % 2]

    actor = torch.nn.Linear(len(dicefootball.columns("torino_aimed")), 2, bias=False)
    actor.weight.data = torch.arange(actor.weight.numel()).reshape(2, -1) % 5 / 2 - 1
    yield "logits", exploitability(actor)
    yield "probabilities", exploitability(torch.nn.Sequential(actor, torch.nn.Softmax(-1)))
    yield "dict", exploitability(on_fields, observation="dict")
    loaded = dicefootball.load_agent("torino_aimed", on_fields, observation="dict")
    yield "dict, loaded", exploitability(loaded)
    indexed = dicefootball.env("torino_aimed", observation="index", **SHORT)
    rows = np.arange(indexed.observation_space("player_0").n)
    yield "table", exploitability(np.eye(2)[rows % 7 % 2])

    # What a model learns varies by machine, so its grades are only compared with each other.
    env = dicefootball.sb3_vec_env("torino_aimed", 4, **SHORT)
    model = PPO("MlpPolicy", env, n_steps=8, batch_size=32, n_epochs=1, device="cpu")
    grades = dicefootball.GradeCallback(game="torino_aimed", every=20, **SHORT)
    model.learn(32, callback=grades).save("model.zip")
    yield "GradeCallback", [[row["steps"], members(row)] for row in grades.history]
    loaded = dicefootball.load_agent("torino_aimed", "model.zip", trust=True)
    same = exploitability(model), exploitability(loaded), exploitability("model.zip", trust=True)
    yield "PPO", np.allclose(same, grades.history[-1]["exploitability"], atol=1e-5)
    yield "untrusted", raises(dicefootball.InputError, exploitability, "model.zip")
    env = dicefootball.sb3_vec_env("torino_aimed", 4, observation="dict", **SHORT)
    yield "DQN", exploitability(DQN("MultiInputPolicy", env, buffer_size=8, device="cpu")) > 0


@part
def matches():
    yield "exact", played(dicefootball.match(game="pocket", a="heuristic", b="random", **HOUSE))
    for game in GAMES:
        result = dicefootball.match(game, my_agents.moody, "random", sample=300, half_length=11)
        yield f"sampled {game}", played(result)
    result = dicefootball.match(
        "torino_aimed", "my_agents.py:Restless", "odds", seed=3, trust=True, half_length=1
    )
    yield "memory", played(result)


@part
def tournaments():
    field = {"mine": my_agents.moody, "restless": my_agents.Restless(), "broken": 7}
    terms = {"matches": 20, "seed": 1, "timeout": 120, "trust": False}
    standings = dicefootball.tournament(game="pocket", agents=field, out="cup", **terms, **HOUSE)
    yield "objects", [ranked(standings), files("cup"), files("cup/figures")]
    field = ["odds", "table=finished/q-learning", "optimal"]
    yield "names", ranked(dicefootball.tournament("torino_aimed", field, half_length=3))


@part
def training():
    config = {"num_envs": 16, "checkpoints": 2}
    flags = {"algorithm": "q-learning", "opponent": my_agents.moody, "seed": 2, "steps": 1000}
    run = dicefootball.train(game="pocket", out="run", config=config, trust=True, **flags, **HOUSE)
    yield "run", [attributes(run, "folder history skill"), os.fspath(run), files("run")]
    yield "progress.csv", read("run/progress.csv")
    yield "as an agent", dicefootball.grade("pocket", run, **HOUSE).skill


@part
def sweeping():
    # Every run is finished, so the scheduler is never called on.
    how = {"scheduler": "inproc://unused", "workers": 1, "half_length": 1}
    sweep = dicefootball.sweep(file="sweeps/sweep.toml", out="finished/sweep", **how)
    names = "game setting runs measure iqm low high median worst seconds"
    yield "sweep", [[attributes(line, names) for line in sweep.summary], sweep.failed]
    yield "files", files("finished/sweep")

    lines = Path("sweeps/sweep.toml").read_text("utf-8").splitlines(keepends=True)
    Path("bare.toml").write_text("".join(x for x in lines if "options" not in x), "utf-8")
    flags = "--half-length 1 --tiebreak --dice dice/torino.toml --scheduler inproc://unused"
    yield "command", json.loads(cli(f"sweep bare.toml --out finished/sweep {flags} --json"))


@part
def watching_and_playing():
    how = {"out": "match.jsonl", "seed": 4, "delay": 0, "trust": False}
    record = dicefootball.watch(game="pocket", a="random", b=my_agents.moody, **how, **HOUSE)
    yield "record", attributes(record, "names lines score result")
    yield "scenes", [record.game.name, len(record.scenes)]
    yield "replay", dicefootball.watch("pocket", replay="match.jsonl").score
    for game, options in (
        ("torino_loaded", {"half_length": 11}),
        ("pocket", {**HOUSE, "against": "random"}),
    ):
        with typing("011" * 50):
            review = dicefootball.play(game=game, seed=2, trust=False, **options)
        costs = [cost for cost, _ in review.mistakes]
        yield f"play {game}", attributes(review, "result own opponent luck") | {"mistakes": costs}
    with typing("q"):
        yield "leaving", dicefootball.play("torino", "odds", seed=0)


@part
def commands():
    with patch("sys.argv", ["", "games", "--json"]), redirect_stdout(io.StringIO()) as printed:
        raises(SystemExit, runpy.run_module, "dicefootball", run_name="__main__")
    yield "games", listing(json.loads(printed.getvalue()))
    cli("dice torino_aimed --out mine.toml")
    yield (
        "dice",
        [
            tomllib.loads(text)
            for text in (cli("dice torino"), Path("mine.toml").read_text("utf-8"))
        ],
    )

    Path("small.toml").write_text("num_envs = 16\ncheckpoints = 1\n")
    learning = (
        "--algorithm q-learning --opponent heuristic --seed 2 --steps 500 --config small.toml"
    )
    for command in (
        "solve pocket",
        "grade pocket random --against heuristic --trust",
        "match pocket heuristic random",
        "match pocket heuristic random --sample 50 --seed 3 --trust",
        f"train pocket --out run {learning} --resume --trust",
        "tournament pocket random mine=my_agents.py:moody --out cup"
        " --matches 20 --seed 1 --timeout 120 --trust",
    ):
        yield command, json.loads(cli(f"{command} {HOUSE_FLAGS} --json"))

    cli(f"watch pocket optimal random --out a.jsonl --seed 5 --delay 0 --trust {HOUSE_FLAGS}")
    yield "watch", read("a.jsonl")
    cli("watch torino odds evens --half-length 1 --seed 0 --out a.gif")
    yield "gif", Path("a.gif").read_bytes()[:3].decode()
    for command in (
        "games",
        f"solve pocket --full {HOUSE_FLAGS}",
        "grade torino odds --half-length 1",
        "match torino odds evens --half-length 1",
        "train torino_aimed --out finished/q-learning --resume",
        "watch pocket --replay a.jsonl",
        f"play pocket --against optimal --seed 2 --trust {HOUSE_FLAGS}",
    ):
        with typing("011" * 50):
            yield f"{command} prints", bool(cli(command))
