"""Turns whatever a user gives as an agent into an Agent that can play the family."""

import os
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from dicefootball.agents import foreign
from dicefootball.agents.agent import Agent
from dicefootball.agents.baselines import PRETRAINED, baseline
from dicefootball.agents.code import Coded
from dicefootball.agents.foreign.hints import NO_HINTS, Hints
from dicefootball.agents.foreign.objects import apart
from dicefootball.agents.saved import load_saved
from dicefootball.agents.sources import NO_MIX, Source, members_of, source_of
from dicefootball.envs.mix import Mix
from dicefootball.envs.model.family import Family
from dicefootball.support.code import Code
from dicefootball.support.errors import InputError


def load_agent(family: Family, given: Any, hints: Hints = NO_HINTS) -> Agent:
    if not isinstance(given, str | os.PathLike):
        return foreign.read(family, given, hints)
    source = source_of(family.first, given)
    agent = _load(family, source, hints)
    for _ in range(source.responses):
        from dicefootball.agents import solved

        agent = solved.best_response(family, _without_memory(agent))
    return agent


def load_mix(family: Family, given: Any, hints: Hints = NO_HINTS) -> Mix[Agent]:
    """A lone agent is a mix of one."""
    mix = members_of(given).map(lambda member: load_agent(family, member, hints))
    return replace(mix, word=given if isinstance(given, str) else None)


def load_sides(family: Family, first: Any, second: Any, hints: Hints) -> list[Mix[Agent]]:
    """For the two seats of a match."""
    return [load_mix(family, given, hints) for given in apart([first, second])]


def load_policies(family: Family, given: Any, hints: Hints = NO_HINTS) -> Mix[Agent]:
    """A mix of agents without memory."""
    return load_mix(family, given, hints).map(_without_memory)


def load_policy(family: Family, given: Any, hints: Hints = NO_HINTS) -> Agent:
    """One agent, without memory."""
    if len(members_of(given)) > 1:
        raise InputError(NO_MIX)
    return load_policies(family, given, hints).members[0]


def _load(family: Family, source: Source, hints: Hints) -> Agent:
    if source.kind == "zip":
        from dicefootball.agents.foreign import sb3

        return sb3.from_zip(family, Path(source.place), hints).fitted(family)
    if source.kind == "code":
        code = Code(source.place)
        named = code.run(attrgetter(source.name), code.module)
        agent = code.run(foreign.read, family, named, hints)
        return agent if agent.repeatable else Coded(code, agent)
    if source.kind == "folder":
        return foreign.read(family, load_saved(Path(source.place), family), hints)
    return foreign.read(family, _built_in(family, source.place), hints)


def _built_in(family: Family, name: str) -> Any:
    if name == "optimal":
        from dicefootball.agents import solved  # only the solver's agents need Numba

        return solved.optimal(family)
    if name == "pretrained":
        return load_saved(PRETRAINED / family.first.name, family)
    return baseline(family.first, name)


def _without_memory(agent: Agent) -> Agent:
    if agent.remembers:
        raise InputError(
            "This agent has memory (reset and act), so its play does not follow from the "
            "observation alone. It cannot be graded exactly or be an opponent: use grade --sample "
            "N, match or tournament, which play it."
        )
    return agent
