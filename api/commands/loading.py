"""Makes agents."""

from collections.abc import Iterable, Mapping
from typing import Any

from dicefootball.agents import loading
from dicefootball.agents.foreign.hints import Hints
from dicefootball.envs.mix import Mix, weighted
from dicefootball.envs.model.options import load_family
from dicefootball.envs.policy import Policy
from dicefootball.rules import GameSpec
from dicefootball.support.storage import PathLike


def load_agent(
    game: str | GameSpec,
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
    loaded = loading.load_mix(load_family(game, options), agent, hints).map(lambda x: x.public())
    return loaded if len(loaded) > 1 else loaded.members[0]


def mix(members: Iterable[tuple[Any, float]]) -> Mix[Any]:
    """An agent that draws one of these (agent, weight) pairs for each match."""
    return weighted(members.items() if isinstance(members, Mapping) else members)


def best_response(
    game: str | GameSpec, policy: Any, *, trust: bool = False, **options: Any
) -> Policy:
    """The policy that does best against this one as it is now, under these options."""
    from dicefootball.agents import solved  # the others can do without Numba

    family = load_family(game, options)
    return solved.best_response(family, loading.load_policy(family, policy, Hints(trust)))
