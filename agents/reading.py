"""Decides how someone else's agent is read, and refuses one that could be read in two ways."""

import sys
from dataclasses import dataclass
from typing import Any
from warnings import warn

import numpy as np

from dicefootball.agents import asking
from dicefootball.agents.contract import FUNCTION, Agent, OnFields, has_memory, softmax
from dicefootball.agents.mixes import Mix
from dicefootball.agents.modules import TorchPolicy
from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State
from dicefootball.envs.policy import Policy, are_probabilities, checked, rows
from dicefootball.envs.tabular import LevelTables, TablePolicy
from dicefootball.support.arrays import Floats, Vectors
from dicefootball.support.errors import InputError, one_of
from dicefootball.support.storage import PathLike


@dataclass(frozen=True)
class Hints:
    """What the user has said about an agent."""

    trust: bool = False
    observation: str = "vector"
    outputs: str | None = None
    normalization: PathLike | None = None

    def __post_init__(self) -> None:
        one_of("observation for a policy", self.observation, ("vector", "dict", "masked"))
        if self.outputs is not None:
            one_of("kind of outputs", self.outputs, ("logits", "probabilities"))


def as_agent(game: Game, agent: Any, hints: Hints) -> Agent:
    is_model = _is_a(agent, "stable_baselines3.common.base_class", "BaseAlgorithm")
    if is_model or _is_a(agent, "stable_baselines3.common.policies", "BasePolicy"):
        from dicefootball.agents import sb3  # it imports Gymnasium

        read = sb3.from_model if is_model else sb3.from_policy
        return read(game, agent, hints.normalization, hints.trust)
    if hints.normalization is not None:
        raise InputError("normalization is only for a Stable-Baselines3 model.")
    if isinstance(agent, np.ndarray | list) or _is_a(agent, "torch", "Tensor"):
        return _from_table(game, agent, hints.outputs == "logits")
    if _is_a(agent, "torch.export", "ExportedProgram"):
        agent = agent.module()
    if isinstance(agent, Mix):
        raise InputError("Code names one agent. List the members of a mix, as mix:AGENT@3,AGENT.")
    if isinstance(agent, type):
        agent = agent()
    if has_memory(agent) or asking.is_ours(agent):
        return agent  # type: ignore[no-any-return]
    if not callable(agent):
        raise InputError(
            f"{agent!r:.80} is not an agent. Give a name, a run folder, a policy function, a torch "
            "module, a Stable-Baselines3 model, an [n, 2] table, or an object with reset and act."
        )
    if _is_a(agent, "torch.nn", "Module"):
        return _from_module(game, agent, hints)
    function: Policy = FromLogits(agent) if hints.outputs == "logits" else agent
    return OnFields.of(game, hints.observation, function)


def reading(agent: Mix[Any]) -> str:
    """How an agent is read, in a few words."""
    readings = "; ".join(dict.fromkeys(map(_reading, agent.members)))
    return readings if len(agent) == 1 else f"a mix of {len(agent)}: {readings}"


def _reading(policy: Agent) -> str:
    if isinstance(policy, TablePolicy | LevelTables):
        return "a table of probabilities"
    if asking.is_ours(policy):
        return "one of dicefootball's own policies"
    return str(
        getattr(policy, "reading", "an agent with memory" if has_memory(policy) else FUNCTION)
    )


@dataclass(frozen=True)
class FromLogits:
    function: Any
    reading = "a function that returns logits"

    def __call__(self, observations: Vectors) -> Floats:
        _doubt_logits(outputs := rows(self.function(observations)))
        return softmax(outputs)


def _doubt_logits(outputs: Floats) -> None:
    if len(outputs) > 1 and are_probabilities(outputs).all():
        warn("These outputs are read as logits, but each row adds up to 1.", stacklevel=1)


def _is_a(agent: object, module: str, name: str) -> bool:
    """Without importing the module: if it is not loaded, the agent cannot come from it."""
    return isinstance(agent, getattr(sys.modules.get(module), name, ()))


def _from_module(game: Game, module: Any, hints: Hints, blind: bool = False) -> Policy:
    def policy(logits: bool) -> Policy:
        return OnFields.of(game, hints.observation, TorchPolicy(module, logits), blind)

    sample = asking.sample(game)
    try:
        outputs = rows(policy(logits=False)(sample), len(sample))
    except NotImplementedError as error:
        parts = ", ".join(name for name, _ in module.named_children())
        raise InputError(
            f"The torch module {type(module).__name__} has no forward. Pass the part of it that "
            f"maps observations to actions, such as agent.actor. Its parts are: {parts}."
        ) from error
    except (RuntimeError, AssertionError) as error:
        if game.wild and not blind:  # it may have been made for fixed dice
            return _from_module(game, module, hints, blind=True)
        raise InputError(
            f"The torch module cannot take the {sample.shape[1]} columns of {game.name}: {error}"
        ) from error
    if hints.outputs == "logits":
        _doubt_logits(outputs)
    return policy(hints.outputs == "logits" if hints.outputs else _are_logits(outputs))


def _are_logits(outputs: Floats) -> bool:
    outputs = outputs[~np.isnan(outputs).any(axis=1)]  # NaN gets an error of its own, later
    like_probabilities = are_probabilities(outputs)
    if like_probabilities.all():
        return False
    if like_probabilities.mean() > 0.01:
        doubt = f"Some rows add up to 1, but not {outputs[like_probabilities.argmin()].tolist()}"
    elif outputs.min() >= 0 and outputs.max() <= 1 and np.ptp(outputs, axis=1).max() > 0.5:
        doubt = "They lie from 0 to 1, as a sigmoid's would, but do not add up to 1"
    else:
        return True
    raise InputError(
        f"The torch module's outputs could be logits or probabilities. {doubt}. Say which, with "
        "grade --outputs, or in Python with load_agent(game, module, outputs=...)."
    )


def _from_table(game: Game, given: Any, logits: bool) -> TablePolicy:
    """From a row for each index, or for each of `solve`'s states."""
    from dicefootball.solver import exact

    game.check_one_level("A table")
    answers, table = rows(given), exact.uniform(game)
    if logits:
        _doubt_logits(answers)
    scoreboards, nodes = np.nonzero(exact.reachable(game))
    if len(answers) == game.n_indices:
        answers = answers[State.at(game, scoreboards, nodes).index]
    elif len(answers) != len(scoreboards):
        raise InputError(
            f"A table for {game} has the shape ({game.n_indices}, 2), over the index encoding, or "
            f"({len(scoreboards)}, 2), in the rows of solve, not {answers.shape}."
        )
    table[scoreboards, nodes] = checked(softmax(answers) if logits else answers, len(scoreboards))
    return TablePolicy(game, table)
