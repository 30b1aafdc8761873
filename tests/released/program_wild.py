"""More of a user's program: wild games, weighted dice files, and minimax-Q's runs."""

import json
import tomllib
from dataclasses import asdict
from pathlib import Path

import gymnasium
import numpy as np
from released import my_agents
from released.documents import cli, read
from released.program import SHORT, attributes, files, form, outline, part, played, ranked, space
from released.program_measures import linear
from released.stored import WILD_RUNS

import dicefootball

WILD = "torino_wild", "pocket_wild"
FEW = {"start_level": 3, "num_levels": 3, **SHORT}


def answers(game, agent, half_length):
    """What it plays in every state, on one level if the game has them."""
    options = {"half_length": half_length, **({"level": 5} if game in WILD else {})}
    seen = dicefootball.solve(game, **options).observations
    return np.asarray(dicefootball.load_agent(game, agent, **options)(seen), float)


@part
def wild_envs():
    for game in WILD:
        yield f"columns {game}", dicefootball.columns(game)
        yield f"dice {game}", [tomllib.loads(dicefootball.dice(game, level=x)) for x in (None, 7)]
        for observation in ("vector", "dict", "masked"):
            env = gymnasium.make(dicefootball.games()[game]["id"], observation=observation)
            yield f"{game} {observation}", [form(env.reset(seed=0)), space(env.observation_space)]
    import pyspiel

    spiel = pyspiel.load_game("dicefootball", {"variant": "torino_wild", "level": 7})
    yield "openspiel", [spiel.observation_tensor_shape(), spiel.get_parameters()["level"]]


@part
def wild_measures():
    for game in WILD:
        for agent in dicefootball.games()[game]["agents"]:
            yield f"{game} {agent}", outline(answers(game, agent, 4))
        yield f"grade {game}", asdict(dicefootball.grade(game, linear(game), **FEW))
        grade = dicefootball.grade(game, "heuristic", against="mix:random,optimal", **FEW)
        yield f"against {game}", asdict(grade)
        yield f"match {game}", played(dicefootball.match(game, "heuristic", "optimal", **FEW))
        reply = dicefootball.best_response(game, my_agents.moody, **FEW)
        yield f"reply {game}", dicefootball.match(game, reply, my_agents.moody, **FEW).value
    for name, agent in (("module", linear("pocket")), ("folder", "finished/ppo")):
        yield f"blind {name}", dicefootball.grade("pocket_wild", agent, **FEW).exploitability
    for command in (
        "grade torino_wild heuristic --half-length 2",
        "grade pocket_wild pretrained --half-length 5 --start-level 10000032 --num-levels 2",
        "match torino_wild odds heuristic --half-length 5 --level 7 --sample 50",
        "solve pocket_wild --half-length 5 --dice wild/dice/pocket_wild.toml",
    ):
        yield command, json.loads(cli(f"{command} --json"))


@part
def weighted_dice():
    for path in sorted(Path("wild/dice").iterdir()):
        game = "torino_wild" if "torino" in path.name else "pocket"
        yield path.name, outline(dicefootball.solve(game, dice=path, half_length=6).action_values)


@part
def wild_runs():
    """A run's grades before its last are left out."""
    for folder in sorted(Path("wild/finished").iterdir()):
        facts = read(folder / "run.json")
        game, half_length = facts["game"], facts["options"]["half_length"]
        agents = [folder, *sorted(folder.glob("snapshots/*"))]
        yield folder.name, [outline(answers(game, agent, half_length)) for agent in agents]
        (folder / "weights.safetensors").unlink()
        run = dicefootball.train(game, folder, resume=True)
        rebuilt = outline(answers(game, folder, half_length))
        yield f"{folder.name} rebuilt", [rebuilt, run.history[-1], run.skill, files(folder)]


@part
def killed_minimax_runs():
    for name, (game, options) in WILD_RUNS.items():
        killed, finished = Path("wild/killed", name), Path("wild/finished", name)
        rows = read(killed / "progress.csv")
        *earlier, last = dicefootball.train(game, killed, resume=True).history
        kept = [row["seconds"] for row in earlier] == [row["seconds"] for row in rows]
        # A network's last rounds vary by machine, but by then they move it little.
        then, now = (answers(game, run, options["half_length"]) for run in (finished, killed))
        alike = abs(then - now).mean() < 0.05
        counts = {key: last.get(key) for key in ("steps", "levels", "own_levels")}
        yield name, [kept, alike, counts, files(killed / "snapshots")]


@part
def new_wild_runs():
    """Q-learning gives the same table on every machine."""
    config = {"algorithm": "q-learning", "num_envs": 16, "steps": 1000, "checkpoints": 1}
    run = dicefootball.train("torino_wild", "run", config=config, opponent="odds", level=7, **SHORT)
    yield "one level", attributes(run, "history skill")


@part
def wild_folders():
    Path("wild/sweep/summary.csv").unlink()
    sweep = dicefootball.sweep("wild/sweep.toml", "wild/sweep", scheduler="inproc://unused")
    yield "sweep", [[asdict(line) for line in sweep.summary], files("wild/sweep")]
    field = ["heuristic", "optimal", "both=mix:odds@3,evens"]
    cup = dicefootball.tournament("torino_wild", field, "wild/cup", half_length=2, num_levels=3)
    yield "tournament", [ranked(cup), read("wild/cup/tournament.json")]
    for game in WILD:
        record = dicefootball.watch(game, replay=f"wild/matches/{game}.jsonl", out=f"{game}.jsonl")
        yield f"replay {game}", [record.score, read(f"{game}.jsonl")]
