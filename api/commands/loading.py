"""Makes agents."""

from collections.abc import Iterable, Mapping
from typing import Any

from dicefootball.agents import sources
from dicefootball.agents.mixes import Mix, weighted
from dicefootball.agents.reading import Hints
from dicefootball.envs.model.options import load_game
from dicefootball.envs.policy import Policy
from dicefootball.support.storage import PathLike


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


def best_response(game: str, policy: Any, *, trust: bool = False, **options: Any) -> Policy:
    """The policy that does best against this one, under these options."""
    loaded = load_game(game, options)
    return sources.best_response(loaded, sources.load_policy(loaded, policy, Hints(trust)))
