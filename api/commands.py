"""The Python function behind each command.

`options` are the game's: `half_length`, `tiebreak` and `dice`. An agent is a built-in name, a run
folder, "file.py:name", "module:name", a policy function, a torch module, a Stable-Baselines3 model,
an [n, 2] table over the index encoding, or an object with `reset` and `act`. `trust` allows a
Stable-Baselines3 .zip, which is a pickle. A mistake in any argument raises `InputError`.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from dicefootball.agents import sources
from dicefootball.agents.contract import Agent
from dicefootball.agents.reading import Hints
from dicefootball.agents.sources import labelled
from dicefootball.envs.games import GAMES
from dicefootball.envs.model.options import load_game
from dicefootball.envs.policy import Policy
from dicefootball.evaluation import grading, playing, watching
from dicefootball.evaluation.grading import Grade
from dicefootball.evaluation.matches import MATCHES, MatchResult, head_to_head
from dicefootball.evaluation.records import Record
from dicefootball.evaluation.tournament import organiser
from dicefootball.evaluation.tournament.standings import Standings
from dicefootball.solver.solution import Solution
from dicefootball.support import storage
from dicefootball.support.errors import one_of
from dicefootball.support.storage import PathLike
from dicefootball.support.toml import read_toml
from dicefootball.training import run
from dicefootball.training.config import load_config
from dicefootball.training.folder import RunFile
from dicefootball.training.sweep import plan, sweeping
from dicefootball.training.sweep.summary import Sweep


def games() -> dict[str, dict[str, Any]]:
    """Each game's registry id, a line about it, its kinds of decision and its built-in agents."""
    listed = {}
    for name, listing in GAMES.items():
        game = load_game(name, {})
        agents = sources.built_in_names(game)
        listed[name] = {
            "id": listing.id,
            "about": listing.about,
            "decisions": game.kinds,
            "agents": agents,
        }
    return listed


def dice(game: str, out: PathLike | None = None) -> str:
    """The game's dice as a commented file to edit, also written to `out` if that is given."""
    text = GAMES[one_of("game", game, GAMES)].dice_file.read_text("utf-8")
    if out is not None:
        storage.write_new(Path(out), text)
    return text


def load_agent(
    game: str,
    agent: Any,
    *,
    trust: bool = False,
    observation: str = "vector",
    outputs: str | None = None,
    normalization: PathLike | None = None,
    **options: Any,
) -> Agent:
    """Any agent as a policy over vector observations, or as an object with `reset` and `act`.

    `observation` is the encoding that a function or torch module takes, and `outputs` says whether
    it returns "logits" or "probabilities". `normalization` is a model's VecNormalize file.
    """
    hints = Hints(trust, observation, outputs, normalization)
    return sources.load_agent(load_game(game, options), agent, hints)


def solve(game: str, **options: Any) -> Solution:
    """The equilibrium: values, action values and probabilities, beside their observations."""
    return Solution(load_game(game, options))


def best_response(game: str, policy: Any, *, trust: bool = False, **options: Any) -> Policy:
    """The policy that does best against this one, under these options."""
    loaded = load_game(game, options)
    return sources.best_response(loaded, sources.load_policy(loaded, policy, Hints(trust)))


def grade(
    game: str,
    agent: Any,
    *,
    against: Any = None,
    observation: str = "vector",
    outputs: str | None = None,
    normalization: PathLike | None = None,
    trust: bool = False,
    **options: Any,
) -> Grade:
    """A policy's exploitability, skill, regret and costliest mistakes, and its greedy version's.

    With `against`, regret is measured from the best response to that agent. The other
    keywords are those of `load_agent`.
    """
    loaded = load_game(game, options)
    policy = sources.load_policy(loaded, agent, Hints(trust, observation, outputs, normalization))
    rival = None if against is None else sources.load_policy(loaded, against, Hints(trust))
    return grading.grade(loaded, policy, rival)


def match(
    game: str,
    a: Any,
    b: Any,
    *,
    sample: int | None = None,
    seed: int = 0,
    trust: bool = False,
    **options: Any,
) -> MatchResult:
    """How `a` does against `b`: exactly, unless `sample` is given or an agent has memory."""
    loaded = load_game(game, options)
    first, second = (sources.load_agent(loaded, agent, Hints(trust)) for agent in (a, b))
    return head_to_head(loaded, first, second, sample, seed)


def tournament(
    game: str,
    agents: Iterable[Any] | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    sample: int | None = None,
    matches: int = MATCHES,
    seed: int = 0,
    timeout: float = 60,
    trust: bool = False,
    **options: Any,
) -> Standings:
    """Plays every pair, ranks the agents, and writes results and a report to `out`.

    `agents` is a list, in which a word may be "LABEL=AGENT", or a dict from labels to agents. A
    pair that cannot be exact plays `matches` matches, and `sample` makes every pair play so many.
    An agent named by its code runs in a process of its own, with `timeout` seconds for each call.
    """
    terms = organiser.Terms(load_game(game, options), sample, matches, seed, timeout, trust)
    return organiser.tournament(terms, agents, None if out is None else Path(out))


def train(
    game: str,
    out: PathLike,
    *,
    config: PathLike | Mapping[str, Any] | None = None,
    algorithm: str | None = None,
    opponent: Any = None,
    seed: int | None = None,
    steps: int | None = None,
    resume: bool = False,
    trust: bool = False,
    **options: Any,
) -> run.Run:
    """Trains an agent into the run folder `out`.

    Arguments go before `config`, a TOML file or a dict, and that before the game's defaults.
    With `resume`, the folder's own settings and options stand in for the defaults.
    `opponent` is a policy, "self", or a dict from names to weights.
    """
    folder, settings = Path(out), dict[str, Any]()
    if resume and (earlier := RunFile.found_in(folder)) and earlier.game == game:
        settings, options = earlier.settings, earlier.options | options
    loaded = load_game(game, options)
    if config is not None:
        settings |= config if isinstance(config, Mapping) else read_toml(config)
    objects = {}
    if not isinstance(opponent, str | os.PathLike | dict | None):
        name = f"<Python object {labelled(opponent)[0]}>"  # to resume, pass it again
        objects[name], opponent = opponent, name
    flags = {"algorithm": algorithm, "opponent": opponent, "seed": seed, "steps": steps}
    settings |= {name: value for name, value in flags.items() if value is not None}
    source = "settings" if config is None or isinstance(config, Mapping) else config
    checked = load_config(game, settings, source)
    return run.train(loaded, checked, folder, objects, resume=resume, trust=trust)


def sweep(
    file: PathLike,
    out: PathLike,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    **options: Any,
) -> Sweep:
    """Trains the games × settings × seeds of a sweep file, skipping runs that `out` has.

    It uses the Dask `scheduler` if given, and otherwise starts `workers` local processes.
    """
    return sweeping.sweep(plan.read_plan(Path(file), options), Path(out), scheduler, workers)


def watch(
    game: str,
    a: Any = None,
    b: Any = None,
    *,
    out: PathLike | None = None,
    replay: PathLike | None = None,
    seed: int | None = None,
    delay: float = 0,
    trust: bool = False,
    **options: Any,
) -> Record:
    """Prints one match roll by roll, `delay` seconds apart, and saves it as a .gif or a .jsonl.

    With `replay`, a saved .jsonl takes the place of the agents.
    """
    loaded = load_game(game, options)
    path = None if out is None else watching.checked_out(Path(out))
    if replay is None:
        record = watching.new_match(loaded, a, b, seed, trust)
    else:
        record = watching.saved_match(Path(replay), game, others=(a, b, seed, *options))
    if path is not None:
        watching.save(record, path)
    watching.show(record, delay)
    return record


def play(
    game: str,
    against: Any = None,
    *,
    seed: int | None = None,
    trust: bool = False,
    **options: Any,
) -> playing.Review | None:
    """Lets a person play a match in the terminal, then reviews it. None if they leave early.

    The opponent is `heuristic` unless another is given, or `optimal` in a game that has none.
    """
    return playing.play(load_game(game, options), against, seed, trust)
