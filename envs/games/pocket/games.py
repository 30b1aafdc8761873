"""Pocket Sports Football's three games."""

from pathlib import Path

from dicefootball.envs.games.built_in import BuiltIn
from dicefootball.envs.games.pocket.faces import PocketDice
from dicefootball.envs.games.pocket.pitch import PITCH
from dicefootball.envs.games.pocket.rules import rulebook

POLICIES = "dicefootball.agents.baselines.pocket"
QUESTIONS = {
    "tackle": "Where and when does it tackle?",
    "area": "Does it tackle inside the area?",
    "free_kick": "What does it do with a free kick?",
}


def _game(name: str, about: str, heuristic: str, wild: tuple[str, ...] = ()) -> BuiltIn:
    baselines = {
        "always-tackle": 1,
        "never-tackle": f"{POLICIES}:never_tackle",
        "heuristic": f"{POLICIES}:{heuristic}",
    }
    path = Path(__file__).with_name(f"{name}.toml")
    return BuiltIn.read(
        path,
        PocketDice,
        rulebook,
        pitch=PITCH,
        baselines=baselines,
        about=about,
        questions=QUESTIONS,
        wild=wild,
    )


_GAMES = (
    _game("pocket", "As printed, with reconstructed dice. Tackling pays.", "tackle_until_late"),
    _game(
        "pocket_strict",
        "A strict referee. Judge position, cards, score and clock.",
        "tackle_with_care",
    ),
    _game(
        "pocket_wild",
        "Every match has its own weights on every die. Read them.",
        "weigh_the_dice",
        wild=("defence", "midfield", "wing", "forward", "shoot", "highlights", "goalie", "tackle"),
    ),
)
GAMES = {game.name: game for game in _GAMES}
