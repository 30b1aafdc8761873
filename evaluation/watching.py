"""Shows one match between two agents, roll by roll, and saves it."""

import io
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from dicefootball.agents.contract import Agent, MemoryAgent
from dicefootball.agents.reading import Hints
from dicefootball.agents.sources import load_agent
from dicefootball.envs import storage
from dicefootball.envs.engines.match import Match, RandomChance
from dicefootball.envs.errors import InputError, one_of, require, whole_number
from dicefootball.envs.game import Game
from dicefootball.envs.observations import observer_of
from dicefootball.envs.rendering.text import as_text, printable, scoreboard
from dicefootball.evaluation import records
from dicefootball.evaluation.matches import act, seated
from dicefootball.evaluation.records import Record as Record
from dicefootball.evaluation.tournament.entrants import labelled

MAX_FRAMES = 2000
ROLL_MS, GOAL_MS = 600, 1600


def generators(seed: int | None) -> tuple[RandomChance, np.random.Generator]:
    """One for the dice, and one for the policies."""
    rng = np.random.default_rng(seed if seed is None else whole_number("seed", seed, 0))
    return RandomChance(rng.bit_generator.random_raw()), rng


def move(agent: Agent, match: Match, seat: int, rng: np.random.Generator) -> int:
    if seat not in match.asked:
        return 0
    observation = observer_of(match.game).one("vector", *match.seen_from(seat))
    return int(act(agent, observation[None], rng)[0])


def new_match(game: Game, a: Any, b: Any, seed: int | None, trust: bool) -> Record:
    if a is None or b is None:
        raise InputError("Name two agents to watch, or a saved match with --replay FILE.")
    (first, a), (second, b) = labelled(a), labelled(b)
    names = printable(first), printable(second) + " (2)" * (first == second)
    agents = seated(load_agent(game, a, Hints(trust)), load_agent(game, b, Hints(trust)))
    for agent in agents:
        if isinstance(agent, MemoryAgent):
            agent.reset()
    dice, rng = generators(seed)
    return records.record(game, names, dice, lambda m: [move(agents[s], m, s, rng) for s in (0, 1)])


def saved_match(path: Path, game: str, others: tuple[object, ...]) -> Record:
    if any(other is not None for other in others):
        raise InputError("A saved match has its own agents, seed and options. Leave them out.")
    record = records.replay(path)
    if record.game.name != game:
        raise InputError(f"{path} is a match of {record.game.name}, not of {game}.")
    return record


def checked_out(path: Path) -> Path:
    if one_of("kind of file", path.suffix.lower(), (".gif", ".jsonl")) == ".gif":
        require("render")
    storage.check_new(path)
    return path


def save(record: Record, path: Path) -> None:
    is_gif = path.suffix.lower() == ".gif"
    storage.write_new(path, _as_gif(record) if is_gif else records.as_json_lines(record))


def show(record: Record, delay: float) -> None:
    """With a delay, a terminal shows the pitch too. Otherwise there is only commentary."""
    if not 0 <= delay <= 60:
        raise InputError(f"delay must be from 0 to 60 seconds, not {delay}.")
    before = None
    for scene in record.scenes:
        if delay and sys.stdout.isatty():
            print(
                "\033[H\033[J" + as_text(scene._replace(commentary=[])), *scene.commentary, sep="\n"
            )
        else:
            now = scene.score, scene.time.split(",")[0]
            print(*scene.commentary, *[f"  {scoreboard(scene)}"] * (now != before), sep="\n")
            before = now
        sys.stdout.flush()
        time.sleep(delay)


def _as_gif(record: Record) -> bytes:
    from PIL import Image

    from dicefootball.envs.rendering.picture import as_picture

    scenes = record.scenes
    if len(scenes) > MAX_FRAMES:
        raise InputError(
            f"A GIF holds up to {MAX_FRAMES:,} rolls. Shorten the half, or use .jsonl."
        )
    # One palette, from frames throughout the match, keeps the colours steady and the file small.
    sample = np.vstack([as_picture(scene) for scene in scenes[:: 1 + len(scenes) // 12]])
    palette = Image.fromarray(sample).quantize(64, Image.Quantize.FASTOCTREE)
    first, *rest = (
        Image.fromarray(as_picture(scene)).quantize(palette=palette, dither=Image.Dither.NONE)
        for scene in scenes
    )
    pauses = [ROLL_MS if scene.dice and 0 <= scene.ball[0] <= 1 else GOAL_MS for scene in scenes]
    gif = io.BytesIO()
    first.save(gif, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0)
    return gif.getvalue()
