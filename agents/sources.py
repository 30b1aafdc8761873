"""Finds the agent that a word names: a built-in, a run folder, `file.py:name` or `module:name`."""

import os
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dicefootball.agents.asking import as_opponent, is_ours, tabulate
from dicefootball.agents.baselines import PRETRAINED, built_in_names, handwritten
from dicefootball.agents.code import Code, Coded
from dicefootball.agents.contract import Agent, has_memory, name_of
from dicefootball.agents.mixes import PREFIX, Mix, entries_of, is_mix, weighted
from dicefootball.agents.reading import Hints, as_agent
from dicefootball.agents.saved import RUN, load_saved
from dicefootball.envs.engines.opponent import Opponent
from dicefootball.envs.model.game import Game
from dicefootball.envs.policy import Policy
from dicefootball.envs.tabular import from_tables
from dicefootball.support.arrays import Floats
from dicefootball.support.errors import InputError, unknown

BEST_RESPONSE, MAX_RESPONSES = "best_response:", 100
NO_HINTS = Hints()
NO_MIX = (
    "This needs one policy, not a mix: its values and the best reply to it would depend on which "
    "member was drawn, and no observation shows that. Take the members one at a time, or use grade."
)


class Source(NamedTuple):
    """What a word names."""

    kind: Literal["built-in", "folder", "zip", "code"]
    place: str  # the built-in name, the path or the module
    name: str = ""  # within the code
    responses: int = 0  # how many times over the best response is taken

    def __str__(self) -> str:
        return BEST_RESPONSE * self.responses + self.place + f":{self.name}" * bool(self.name)


def is_path(word: str) -> bool:
    return os.path.exists(word)  # noqa: PTH110 (Path.exists takes "" for ".", and fails on long words)


def labelled(agent: Any) -> tuple[str, Any]:
    """Splits LABEL=AGENT, where a label or a path may itself hold an equals sign."""
    if isinstance(agent, os.PathLike):
        return os.fspath(agent), Path(agent)
    if not isinstance(agent, str):
        return name_of(agent), agent

    def on_disk(word: str) -> bool:
        if is_mix(word):
            members = (part.rsplit("@", 1)[0] for part in word.removeprefix(PREFIX).split(","))
            return all("=" not in member or on_disk(member) for member in members)
        return is_path(word) or is_path(word.rpartition(":")[0])

    signs = [i for i, character in enumerate(agent) if character == "=" and i > 0]
    if not signs or on_disk(agent):
        return agent, agent
    split = next((i for i in signs if on_disk(agent[i + 1 :])), signs[-1])
    return agent[:split], agent[split + 1 :]


def source_of(game: Game, word: str | os.PathLike[str]) -> Source:
    if not isinstance(word, str):
        return _on_disk(Path(word))
    if word.startswith(BEST_RESPONSE * (MAX_RESPONSES + 1)):
        raise InputError(f"{BEST_RESPONSE} can be repeated up to {MAX_RESPONSES} times.")
    if word.startswith(BEST_RESPONSE):
        rival = source_of(game, word.removeprefix(BEST_RESPONSE))
        return rival._replace(responses=rival.responses + 1)
    if word not in built_in_names(game) and is_path(word):
        return _on_disk(Path(word))
    if word.lower() in built_in_names(game):
        return Source("built-in", word.lower())
    if is_path(f"{word}.zip"):
        return _on_disk(Path(word))
    if is_mix(word):
        raise InputError(NO_MIX)
    if ":" in word:
        place, _, name = word.rpartition(":")
        return Source("code", place, name)
    others = ["a run folder", "file.py:name", "module:name", f"{BEST_RESPONSE}AGENT", "mix:A,B"]
    raise unknown(f"{game.name} agent", word, [*built_in_names(game), *others])


def members_of(agent: Any) -> Mix[Any]:
    """Not yet loaded. A lone agent is a mix of one."""
    if is_mix(agent) and not is_path(agent):
        return weighted(entries_of(agent))
    if isinstance(agent, Mix):
        return weighted((members_of(member), share) for member, share in agent)
    return Mix([agent])


def load_mix(game: Game, agent: Any, hints: Hints = NO_HINTS) -> Mix[Agent]:
    return members_of(agent).map(partial(load_agent, game, hints=hints))


def load_policies(game: Game, agent: Any, hints: Hints = NO_HINTS) -> Mix[Policy]:
    return load_mix(game, agent, hints).map(_without_memory)


def load_agent(game: Game, agent: Any, hints: Hints = NO_HINTS) -> Agent:
    if not isinstance(agent, str | os.PathLike):
        return as_agent(game, agent, hints)
    source = source_of(game, agent)
    loaded = _load(game, source, hints)
    for _ in range(source.responses):
        loaded = best_response(game, _without_memory(loaded))
    return loaded


def load_policy(game: Game, agent: Any, hints: Hints = NO_HINTS) -> Policy:
    if len(members := members_of(agent)) > 1:
        raise InputError(NO_MIX)
    return _without_memory(load_agent(game, members.members[0], hints))


def load_opponent(game: Game, agent: Any) -> Opponent:
    return as_opponent(game, load_policies(game, agent))._replace(
        name=agent if isinstance(agent, str) else None
    )


def best_response(game: Game, policy: Policy) -> Policy:
    return from_tables(game, partial(_best_reply, policy))


def _best_reply(policy: Policy, level: Game) -> Floats:
    from dicefootball.solver import exact

    return exact.best_strategy(level, tabulate(level, policy)).mixes


def _equilibrium(level: Game) -> Floats:
    from dicefootball.solver import exact  # only these agents need Numba

    return exact.equilibrium(level).mixes


def _on_disk(path: Path) -> Source:
    if path.suffix == ".py" and path.is_file():
        raise InputError(f"Say which agent in the file you mean, as {path}:name.")
    if is_path(f"{path}.zip") and not (path / RUN).exists():
        raise InputError(f"There is no agent at {path}. Did you mean {path}.zip?")
    is_zip = path.suffix.lower() == ".zip" and not path.is_dir()
    return Source("zip" if is_zip else "folder", str(path))


def _load(game: Game, source: Source, hints: Hints) -> Agent:
    if source.kind == "zip":
        from dicefootball.agents import sb3

        return sb3.from_zip(game, Path(source.place), hints.normalization, hints.trust)
    if source.kind == "code":
        code = Code(source.place)
        agent: Agent = code.run(lambda: as_agent(game, attrgetter(source.name)(code.module), hints))
        return agent if is_ours(agent) else Coded(code, agent)
    if source.kind == "folder":
        return as_agent(game, load_saved(Path(source.place), game), hints)
    return as_agent(game, _built_in(game, source.place), hints)


def _built_in(game: Game, name: str) -> Policy:
    if name == "optimal":
        return from_tables(game, _equilibrium)
    if name == "pretrained":
        return load_saved(PRETRAINED / game.name, game)
    return handwritten(game)[name]


def _without_memory(agent: Agent) -> Policy:
    if has_memory(agent):
        raise InputError(
            "This agent has memory (reset and act), so its play does not follow from the "
            "observation alone. It cannot be graded exactly or be an opponent: use grade --sample "
            "N, match or tournament, which play it."
        )
    return agent
