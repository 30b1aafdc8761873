"""The Python function behind each command.

`options` are the game's: `half_length`, `tiebreak`, `dice`, and for a wild game `level`, or
`num_levels` and `start_level`. Without those, training uses all the training levels, and the rest
use the test levels.

An agent is a built-in name, a run
folder, "file.py:name", "module:name", a policy function, a torch module, a Stable-Baselines3 model,
an [n, 2] table, an object with `reset` and `act`, or a mix of these. `trust` allows a
Stable-Baselines3 .zip, which is a pickle. A mistake in any argument raises `InputError`.
"""

from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

from dicefootball.agents import sources
from dicefootball.agents.asking import tabulate
from dicefootball.agents.contract import name_of
from dicefootball.agents.mixes import Mix, weighted
from dicefootball.agents.reading import Hints
from dicefootball.envs.engines.match import REWARDS
from dicefootball.envs.games import GAMES
from dicefootball.envs.games.dice import with_weights
from dicefootball.envs.model.levels import TRAINING, weights_of
from dicefootball.envs.model.options import load_game
from dicefootball.envs.policy import Policy
from dicefootball.evaluation import grading, playing, watching
from dicefootball.evaluation.grading import Grade
from dicefootball.evaluation.matches import MATCHES, MatchResult, head_to_head
from dicefootball.evaluation.records import Record
from dicefootball.evaluation.sampled_grades import sampled_grade
from dicefootball.evaluation.tournament import organiser
from dicefootball.evaluation.tournament.standings import Standings
from dicefootball.solver.evaluation import Evaluation
from dicefootball.solver.solution import Solution
from dicefootball.support import storage
from dicefootball.support.errors import InputError, one_of
from dicefootball.support.storage import PathLike
from dicefootball.support.toml import read_toml
from dicefootball.training import run
from dicefootball.training.config import load_config
from dicefootball.training.folder import carried_over
from dicefootball.training.opponents import named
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


def dice(game: str, out: PathLike | None = None, *, level: int | None = None) -> str:
    """The game's dice as a commented file to edit, also written to `out` if that is given.

    For a wild game, `level` fills in that level's weights.
    """
    text = GAMES[one_of("game", game, GAMES)].dice_file.read_text("utf-8")
    if level is not None:
        loaded = load_game(game, {"level": level})
        text = f"# Level {level}.\n" + with_weights(text, weights_of(int(level), loaded.wild))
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
) -> Any:
    """Any agent as a policy over vector observations, or as an object with `reset` and `act`.

    `observation` is the encoding that a function or torch module takes, and `outputs` says whether
    it returns "logits" or "probabilities". `normalization` is a model's VecNormalize file.
    """
    hints = Hints(trust, observation, outputs, normalization)
    loaded = sources.load_mix(load_game(game, options), agent, hints)
    return loaded if len(loaded) > 1 else loaded.members[0]


def mix(members: Iterable[tuple[Any, float]]) -> Mix[Any]:
    """An agent that draws one of these (agent, weight) pairs for each match."""
    return weighted(members.items() if isinstance(members, Mapping) else members)


def solve(game: str, **options: Any) -> Solution:
    """The equilibrium: values, action values and probabilities, beside their observations."""
    return Solution(load_game(game, options))


def evaluate(
    game: str,
    agent: Any = None,
    against: Any = "random",
    *,
    reward: str = "win",
    gamma: float = 1.0,
    best: bool = False,
    trust: bool = False,
    **options: Any,
) -> Evaluation:
    """A policy's true values and visits in the Gymnasium env with this opponent and reward.

    With `best`, they are those of the best policy for that reward and discount, not the agent's.
    """
    loaded, hints = load_game(game, options), Hints(trust)
    loaded.check_one_level("evaluate")
    one_of("reward", reward, REWARDS)
    if not (isinstance(gamma, Real) and 0 <= float(gamma) <= 1):
        raise InputError(f"gamma must be a number from 0 to 1, not {gamma!r}.")
    if agent is None and not best:
        raise InputError("Give an agent to evaluate, or best=True.")
    own = None if best else tabulate(loaded, sources.load_policy(loaded, agent, hints))
    opponent = tabulate(loaded, sources.load_policy(loaded, against, hints))
    return Evaluation(loaded, own, opponent, reward, gamma)


def best_response(game: str, policy: Any, *, trust: bool = False, **options: Any) -> Policy:
    """The policy that does best against this one, under these options."""
    loaded = load_game(game, options)
    return sources.best_response(loaded, sources.load_policy(loaded, policy, Hints(trust)))


def grade(
    game: str,
    agent: Any,
    *,
    against: Any = None,
    sample: int | None = None,
    seed: int = 0,
    observation: str = "vector",
    outputs: str | None = None,
    normalization: PathLike | None = None,
    trust: bool = False,
    **options: Any,
) -> Grade:
    """A policy's exploitability, skill, regret and costliest mistakes, and its greedy version's.

    With `against`, regret is measured from the best response to that agent. With `sample`, any
    agent plays so many matches against it, or against `optimal`, and its regret is estimated. The
    other keywords are those of `load_agent`.
    """
    loaded, hints = load_game(game, options), Hints(trust, observation, outputs, normalization)
    against = "optimal" if against is None and sample is not None else against
    load: Any = sources.load_policies if sample is None else sources.load_mix
    mine = load(loaded, agent, hints)
    rival = None if against is None else sources.load_policies(loaded, against, Hints(trust))
    if rival is None or sample is None:
        return grading.grade(loaded, mine, rival, name_of(against))
    return sampled_grade(loaded, mine, rival, name_of(against), sample, seed)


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
    first, second = (sources.load_mix(loaded, agent, Hints(trust)) for agent in (a, b))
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
    rank_by: str = "nash",
    trust: bool = False,
    **options: Any,
) -> Standings:
    """Plays every pair, ranks the agents, and writes results and a report to `out`.

    `agents` is a list, in which a word may be "LABEL=AGENT", or a dict from labels to agents. A
    pair that cannot be exact plays `matches` matches, and `sample` makes every pair play so many.
    An agent named by its code runs in a process of its own, with `timeout` seconds for each call.
    The ranking is by "nash" average, "skill" or "elo".
    """
    terms = organiser.Terms(
        load_game(game, options), sample, matches, seed, timeout, trust, rank_by
    )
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
    `opponent` is a policy, a mix, "self", or a dict from names to weights.
    """
    folder = Path(out)
    settings, options = carried_over(folder, game, options) if resume else ({}, options)
    loaded = load_game(game, options, usual=TRAINING)
    if config is not None:
        settings |= config if isinstance(config, Mapping) else read_toml(config)
    opponent, objects = named(opponent)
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
