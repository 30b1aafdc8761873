"""Finds the agent that a word names: a built-in, a run folder, `file.py:name` or `module:name`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import Any

from dicefootball.agents.baselines import BASELINES
from dicefootball.agents.contract import Agent, MemoryAgent
from dicefootball.agents.foreign import as_agent
from dicefootball.agents.heuristics import HEURISTICS
from dicefootball.agents.importing import import_source
from dicefootball.agents.saved import PRETRAINED, load_saved
from dicefootball.envs.errors import InputError, one_of, require, unknown
from dicefootball.envs.game import Game
from dicefootball.envs.policy import Policy, TablePolicy, tabulate

BEST_RESPONSE = "best_response:"


def built_in_names(game: Game) -> list[str]:
    pretrained = ["pretrained"] if (PRETRAINED / game.name).is_dir() else []
    return [*BASELINES[game.dice.rulebook], "heuristic", *pretrained, "optimal"]


def is_path(word: str) -> bool:
    return os.path.exists(word)  # noqa: PTH110 (Path.exists takes "" for ".", and fails on long words)


def load_agent(
    game: Game, agent: Any, *, trust: bool = False, observation: str = "vector"
) -> Agent:
    one_of("observation for a policy", observation, ("vector", "dict"))
    if isinstance(agent, os.PathLike):
        return _from_path(game, Path(agent), trust)
    if not isinstance(agent, str):
        return as_agent(game, agent, observation)
    if agent in built_in_names(game):
        return _built_in(game, agent)
    if agent.startswith(BEST_RESPONSE):
        rival = load_policy(game, agent.removeprefix(BEST_RESPONSE), trust=trust)
        return best_response(game, rival)
    if is_path(agent):
        return _from_path(game, Path(agent), trust)
    if agent.lower() in built_in_names(game):
        return _built_in(game, agent.lower())
    if ":" in agent:
        source, _, name = agent.rpartition(":")
        with _blaming(agent):
            return as_agent(game, attrgetter(name)(import_source(source)), observation)
    others = ["a run folder", "file.py:name", "module:name", f"{BEST_RESPONSE}AGENT"]
    raise unknown(f"{game.name} agent", agent, [*built_in_names(game), *others])


def load_policy(game: Game, agent: Any, **how: Any) -> Policy:
    loaded = load_agent(game, agent, **how)
    if isinstance(loaded, MemoryAgent):
        raise InputError(
            "This agent has memory (reset and act), so its play does not follow from the "
            "observation alone. It cannot be graded exactly or be an opponent: use match or "
            "tournament, which sample it."
        )
    return loaded


def best_response(game: Game, policy: Policy) -> TablePolicy:
    from dicefootball.solver import exact

    exact.check_solvable(game)
    return TablePolicy(game, exact.best_strategy(game, tabulate(game, policy)).mixes)


def _built_in(game: Game, name: str) -> Policy:
    if name == "optimal":
        from dicefootball.solver import exact  # only this one needs Numba

        return TablePolicy(game, exact.equilibrium(game).mixes)
    if name == "pretrained":
        return load_saved(PRETRAINED / game.name, game)
    return HEURISTICS[game.name] if name == "heuristic" else BASELINES[game.dice.rulebook][name]


def _from_path(game: Game, path: Path, trust: bool) -> Agent:
    if path.suffix == ".py" and path.is_file():
        raise InputError(f"Say which agent in the file you mean, as {path}:name.")
    if path.suffix.lower() != ".zip" or path.is_dir():
        return load_saved(path, game)
    if not trust:
        raise InputError(
            f"{path} is a pickle, and loading it can run any code. If you trust it, pass "
            "--trust, or in Python use load_agent(game, path, trust=True)."
        )
    require("train")
    from stable_baselines3.common.save_util import load_from_zip_file

    with _blaming(str(path)):
        # The policy alone: an algorithm's `load` would reseed the global generators.
        data, parameters, _ = load_from_zip_file(path, device="cpu")
        assert data is not None, "it holds no model"
        settings = data["observation_space"], data["action_space"], lambda _: 0.0
        policy = data["policy_class"](*settings, **data["policy_kwargs"])
        policy.load_state_dict(parameters["policy"])
        return as_agent(game, policy)


@contextmanager
def _blaming(agent: str) -> Iterator[None]:
    """Whatever someone else's code raises as it loads is a fault in that agent."""
    try:
        yield
    except Exception as error:
        raise InputError(f"Cannot load {agent}: {type(error).__name__}: {error}") from error
