"""Fills the working folder with a file or folder of every format, as a user would have them."""

import re
import shutil
import sys
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from released import my_agents

import dicefootball

POCKET_DICE = """\
# Café rules
version = 1
rulebook = "pocket"
Defense = ["to defence", "To Midfield", "to wing", "to wing", "to forward", "tackle"]
midfield = ["to defense", "tackle", "to wing", "to forward *", "shoot", "tackle"]
wing = ["to midfield", "to wing", "to forward *", "cross", "offside", "tackle"]
forward = ["tackle", "set play to midfield", "set play to wing", "shoot", "inside the area",
    "tackle"]
shoot = ["woodwork", "saved", "wide", "over the bar", "goal", "good strike"]
highlights = ["short ball", "taken by keeper", "half volley", "bicycle kick", "header",
    "give and go"]
goalie = ["goal", "save", "tipped away", "save", "penalty goal", "penalty goal"]
tackle = ["pressure", "good tackle", "play on", "foul", "foul", "yellow card"]
"""
TORINO_DICE = """\
version = 1
rulebook = "torino"
opening = [1, 2, 0, 1, 1.5, 1]
shot_dice = "aimed"
shot = [3, 1, 2, 1, 3, 0]
other_shot = [1, 2, 1, 4, 1, 5]
"""
ROUNDS = """\
steps = 4096
num_envs = 32
rollout_steps = 8
checkpoints = 8
gamma = 0.9
"""
NETWORK = """\
observation = "vector"
layers = [8, 4]
lead_scale = 2
clock_scale = 10
batch_size = 128
learning_rate = 0.03
final_learning_rate = 0.0001
threads = 1
"""
# Between them, these give every key.
CONFIGS = {
    "dqn": f"""\
algorithm = "dqn"
reward = "win"
{ROUNDS}{NETWORK}activation = "relu"
buffer_size = 1000
target_update = 256
exploration = 0.9
final_exploration = 0.2
""",
    "ppo": f"""\
# Zoë – second try
version = 1
algorithm = "ppo"
seed = 3
opponent = {{ self = 2, "finished/dqn" = 1 }}
reward = "goals"
{ROUNDS}{NETWORK}activation = "tanh"
epochs = 2
gae_lambda = 0.5
clip_range = 0.3
entropy = 0.02
final_entropy = 0.01
anchor = 0.1
anchor_rounds = 3
average_from = 0.5
greedy = false
""",
    "q-learning": f"""\
algorithm = "q-learning"
opponent = {{ self = 3, heuristic = 1, "my_agents.py:moody" = 2 }}
observation = "index"
{ROUNDS}step_size_power = 0.7
exploration = 0.8
final_exploration = 0.3
""",
}
SWEEP = """\
# Zoë – tables
version = 1
games = ["torino"]
seeds = [0, 1]
options = { half_length = 1, tiebreak = true, dice = "../dice/torino.toml" }

[settings.table]
algorithm = "q-learning"
opponent = "heuristic"
steps = 1024
num_envs = 32
checkpoints = 1

[settings.alone]
games = ["torino_aimed"]
seeds = [4]
algorithm = "q-learning"
opponent = "self"
steps = 1024
num_envs = 32
checkpoints = 1
"""
RUNS = {
    "dqn": ("pocket", {"half_length": 6, "opponent": my_agents.moody}),
    "ppo": ("pocket_strict", {"half_length": 6, "tiebreak": True, "dice": "dice/pocket.toml"}),
    "q-learning": ("torino_aimed", {"half_length": 3}),
}
# Minimax-Q's own keys, and snapshots. Its runs are a folder deeper than the rest.
MINIMAX = f"""\
algorithm = "minimax-q"
{ROUNDS}snapshots = true
layers = [8, 4]
average_from = 0.2
weight_decay = 0.1
advantage_weight = 2
exploration = 0.9
final_exploration = 0.4
"""
WILD_RUNS = {
    "minimax-fixed": ("torino_aimed", {"half_length": 3}),
    "minimax-all": ("torino_wild", {"half_length": 2}),
    "minimax-few": ("pocket_wild", {"half_length": 4, "start_level": 5, "num_levels": 3}),
}
WILD_SWEEP = """\
games = ["torino_wild"]
seeds = [0, 1]
options = { half_length = 2 }

[settings.few]
options = { num_levels = 2 }
steps = 512
num_envs = 32
checkpoints = 1

[settings.all]
seeds = [2]
steps = 512
num_envs = 32
checkpoints = 1
"""
WEIGHTS = """
[weights]
Defense = [1, 2, 3, 4, 5, 6]
goalie = [2.5, 1, 0, 1, 1, 4]
"""
FIXED = "torino", "torino_loaded", "torino_aimed", "pocket", "pocket_strict"


def as_word_types(text):
    text = re.sub(r'"(.*?)"', "\u201c\\1\u201d", text).replace(" = ", "\u00a0= ")
    return text.replace("true", "True").replace("false", "False")


EDITORS = {
    "notepad": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: ("\ufeff" + text.replace("*", "★")).encode("utf-16-le"),
    "unmarked": lambda text: text.encode("utf-16-be"),
    "word": lambda text: as_word_types(text).encode("cp1252"),
    "word-unicode": lambda text: as_word_types(text).encode("utf-8"),
}


def store():
    shutil.copy(my_agents.__file__, "my_agents.py")
    write("dice/pocket.toml", POCKET_DICE, EDITORS)
    write("dice/torino.toml", TORINO_DICE)
    for game in dicefootball.games():
        dicefootball.dice(game, f"dice/built-in/{game}.toml")

    for learner, (game, options) in RUNS.items():
        config, out = f"configs/{learner}.toml", f"finished/{learner}"
        write(config, CONFIGS[learner], ["powershell", "word"] if learner == "ppo" else ())
        with killed_copy(out, f"killed/{learner}", "checkpoint.safetensors", 8):
            dicefootball.train(game, out, config=config, **options)

    write("sweeps/sweep.toml", SWEEP, ["word"])
    with killed_copy("finished/sweep", "killed/sweep", "seed-*", 2):
        dicefootball.sweep("sweeps/sweep.toml", "finished/sweep", workers=1)

    field = ["random", "odds", "même=evens", "heuristic"]
    dicefootball.tournament("torino_aimed", field, "tournaments/exact", half_length=3)
    house = {"half_length": 6, "tiebreak": True, "dice": "dice/pocket.toml"}
    field = ["never-tackle", "heuristic"]
    dicefootball.tournament("pocket", field, "tournaments/sampled", sample=50, seed=2, **house)

    for game in FIXED:
        options = house if game == "pocket" else {"half_length": 12, "tiebreak": True}
        dicefootball.watch(
            game, "heuristic", "random", out=f"matches/{game}.jsonl", seed=1, **options
        )
    store_wild()
    store_copies()


def store_wild():
    for game in ("torino_wild", "pocket_wild"):
        dicefootball.dice(game, f"wild/dice/{game}.toml", level=11)
        out = f"wild/matches/{game}.jsonl"
        dicefootball.watch(game, "heuristic", "optimal", out=out, seed=1, half_length=12)
    weighted = POCKET_DICE.replace("version = 1", "version = 2") + WEIGHTS
    write("wild/dice/weighted.toml", weighted, ["powershell", "word"])

    write("wild/minimax.toml", MINIMAX)
    for name, (game, options) in WILD_RUNS.items():
        out = f"wild/finished/{name}"
        with killed_copy(out, f"wild/killed/{name}", "checkpoint.safetensors", 8):
            dicefootball.train(game, out, config="wild/minimax.toml", **options)
    few = {"half_length": 2, "num_levels": 3, "opponent": "mix:odds,my_agents.py:moody@2"}
    config = {"algorithm": "ppo", "num_envs": 32, "steps": 1024, "checkpoints": 2, "layers": [4]}
    dicefootball.train("torino_wild", "wild/finished/ppo", config=config, **few)

    write("wild/sweep.toml", WILD_SWEEP)
    dicefootball.sweep("wild/sweep.toml", "wild/sweep", workers=1)
    field = ["heuristic", "optimal", "both=mix:odds@3,evens", "wild/finished/minimax-all"]
    dicefootball.tournament("torino_wild", field, "wild/cup", half_length=2, num_levels=3)


def store_copies():
    """The docs tell users to start from these files, so what they import is public too."""
    Path("copies").mkdir()
    for rulebook in ("torino", "pocket"):
        source = files("dicefootball.agents.baselines") / f"{rulebook}.py"
        Path(f"copies/{rulebook}.py").write_bytes(source.read_bytes())


def write(name, text, editors=()):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    for editor in editors:
        path.with_suffix(f".{editor}.toml").write_bytes(EDITORS[editor](text.replace("\n", "\r\n")))


@contextmanager
def killed_copy(folder, copy, pattern, nth):
    """Copies the folder as `kill -9` would leave it, just before the nth such file is in place."""
    landed = []

    def watch(event, arguments):
        if event == "os.rename" and len(landed) < nth and Path(arguments[1]).match(pattern):
            landed.append(arguments[1])
            if len(landed) == nth:
                shutil.copytree(folder, copy)

    sys.addaudithook(watch)
    yield
    assert len(landed) == nth, f"{folder} was finished before it could be copied"
