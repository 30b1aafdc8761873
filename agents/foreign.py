"""Makes policies of other people's agents: torch modules, Stable-Baselines3 models and tables."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from dicefootball.agents.contract import Agent, MemoryAgent
from dicefootball.envs.columns import Vectors, columns_of
from dicefootball.envs.errors import InputError
from dicefootball.envs.game import Game
from dicefootball.envs.observations import observer_of
from dicefootball.envs.policy import Floats, Policy, TablePolicy, ask, checked, two_actions


def as_agent(game: Game, agent: Any, observation: str = "vector") -> Agent:
    """`observation` is the encoding that a function or a torch module takes."""
    if _is_a(agent, "stable_baselines3.common.base_class", "BaseAlgorithm"):
        return _from_sb3(game, agent.policy, agent.get_vec_normalize_env())
    if _is_a(agent, "stable_baselines3.common.policies", "BasePolicy"):
        return _from_sb3(game, agent, None)
    if isinstance(agent, np.ndarray | list) or _is_a(agent, "torch", "Tensor"):
        return _from_index_table(game, agent.detach().cpu() if hasattr(agent, "detach") else agent)
    if isinstance(agent, type):
        agent = agent()
    if isinstance(agent, MemoryAgent):
        return agent
    if not callable(agent):
        raise InputError(
            f"{agent!r:.80} is not an agent. Give a name, a run folder, a policy function, a torch "
            "module, a Stable-Baselines3 model, an [n, 2] table, or an object with reset and act."
        )
    if _is_a(agent, "torch.nn", "Module"):
        return _from_torch(game, agent, observation)
    policy: Policy = OnFields(game.dice.rulebook, agent) if observation == "dict" else agent
    return policy


def _is_a(agent: object, module: str, name: str) -> bool:
    """Without importing the module: if it is not loaded, the agent cannot come from it."""
    return module in sys.modules and isinstance(agent, getattr(sys.modules[module], name))


@dataclass(frozen=True)
class OnFields:
    """A policy that takes the dict encoding."""

    rulebook: str
    policy: Any

    def __call__(self, observations: Vectors) -> Any:
        return self.policy(columns_of(self.rulebook).fields(observations))


@dataclass(frozen=True)
class TorchPolicy:
    module: Any
    logits: bool

    def __call__(self, observations: Any) -> Floats:
        import torch

        like = next(self.module.parameters(), torch.empty(0))

        def tensor(array: Any) -> torch.Tensor:
            values = torch.as_tensor(array, device=like.device)
            return values.to(like.dtype) if values.is_floating_point() else values

        if isinstance(observations, dict):
            output = _run(self.module, self.module, {k: tensor(v) for k, v in observations.items()})
        else:
            output = _run(self.module, self.module, tensor(observations))
        output = output.probs if isinstance(output, torch.distributions.Categorical) else output
        if not isinstance(output, torch.Tensor):
            raise InputError(
                f"The torch module returned a {type(output).__name__}, not [n, 2] logits or "
                "probabilities. Pass its actor, or wrap it in a function."
            )
        rounding = 4 * torch.finfo(output.dtype).eps if output.is_floating_point() else 0
        output = output.cpu().double()
        if self.logits:
            return np.asarray(output.softmax(-1))
        total = output.sum(-1, keepdim=True)  # in half precision, only roughly 1
        return np.asarray(torch.where((total - 1).abs() <= rounding, output / total, output))


@dataclass(frozen=True)
class SB3Policy:
    policy: Any
    normalizer: Any  # the model's VecNormalize, if it has one

    def __call__(self, observations: Any) -> Floats:
        if self.normalizer is not None:
            observations = self.normalizer.normalize_obs(observations)
        tensors, _ = _run(self.policy, self.policy.obs_to_tensor, observations)
        if hasattr(self.policy, "get_distribution"):
            answer = _run(self.policy, self.policy.get_distribution, tensors)
            return np.asarray(answer.distribution.probs.cpu(), np.float64)
        return two_actions(_run(self.policy, self.policy, tensors).cpu())  # DQN's greedy action


def _run(module: Any, function: Any, argument: Any) -> Any:
    """Calls the function with the module in evaluation mode, and leaves the module as it was."""
    import torch

    modes = [(part, part.training) for part in module.modules()]
    module.eval()
    try:
        with torch.no_grad():
            return function(argument)
    finally:
        for part, training in modes:
            part.training = training


def _from_torch(game: Game, module: Any, observation: str) -> Policy:
    def policy(logits: bool) -> Policy:
        plain = TorchPolicy(module, logits)
        return OnFields(game.dice.rulebook, plain) if observation == "dict" else plain

    # The outputs are probabilities if they look so on a sample, and otherwise logits.
    sample = observer_of(game).templates[0].copy()
    try:
        ask(policy(logits=False), sample)
    except InputError:
        return policy(logits=True)
    except RuntimeError as error:
        raise InputError(
            f"The torch module cannot take the {sample.shape[1]} columns of {game.name}: {error}"
        ) from error
    return policy(logits=False)


def _from_sb3(game: Game, policy: Any, normalizer: Any) -> Policy:
    if hasattr(policy, "lstm_actor"):
        raise InputError("A recurrent model has memory. Wrap it in an object with reset and act.")
    space, observer = policy.observation_space, observer_of(game)
    if isinstance(space, spaces.Dict) and space == observer.space("dict"):
        return OnFields(game.dice.rulebook, SB3Policy(policy, normalizer))
    if isinstance(space, spaces.Box) and space.shape == observer.space("vector").shape:
        return SB3Policy(policy, normalizer)
    raise InputError(
        f"The model was trained on observations other than {game.name}'s vector or dict encoding."
    )


def _from_index_table(game: Game, table: Any) -> TablePolicy:
    shape = (game.grid.size, game.tables.n_views, 2)
    if np.shape(table) != (shape[0] * shape[1], 2):
        raise InputError(
            f"A table over the index encoding of {game} has the shape "
            f"({shape[0] * shape[1]}, 2), not {np.shape(table)}."
        )
    asked = np.reshape(np.asarray(table), shape)[:, : game.tables.n_asked].reshape(-1, 2)
    return TablePolicy(game, checked(asked, len(asked)).reshape(game.table_shape))
