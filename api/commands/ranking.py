"""Agents against each other."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from dicefootball.agents import loading
from dicefootball.agents.foreign.hints import Hints
from dicefootball.envs.model.options import load_family
from dicefootball.evaluation.matches import MATCHES, MatchResult, head_to_head
from dicefootball.evaluation.sampling import Sides
from dicefootball.evaluation.tournament import organiser
from dicefootball.evaluation.tournament.standings import Standings
from dicefootball.rules import GameSpec
from dicefootball.support.storage import PathLike


def match(
    game: str | GameSpec,
    a: Any,
    b: Any,
    *,
    sample: int | None = None,
    seed: int = 0,
    trust: bool = False,
    **options: Any,
) -> MatchResult:
    """How `a` does against `b`: exactly, unless `sample` is given or an agent has memory."""
    family = load_family(game, options)
    sides = Sides(*loading.load_sides(family, a, b, Hints(trust)))
    return head_to_head(family, sides, sample, seed)


def tournament(
    game: str | GameSpec,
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
        load_family(game, options), sample, matches, seed, timeout, trust, rank_by
    )
    return organiser.tournament(terms, agents, None if out is None else Path(out))
