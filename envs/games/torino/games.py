"""Torino's four games."""

from pathlib import Path

from dicefootball.envs.games.built_in import BuiltIn
from dicefootball.envs.games.torino.pitch import PITCH
from dicefootball.envs.games.torino.rules import EVENS, ODDS, SHOT_DICE, rulebook
from dicefootball.envs.games.torino.shot_dice import TorinoDice

POLICIES = "dicefootball.agents.baselines.torino"
QUESTIONS = {
    "keeper": "Where does it place the keeper?",
    "pass": "To whom does shirt 5 pass?",
    "aim": "Which die does it shoot with?",
}


def _game(name: str, about: str, heuristic: str, wild: tuple[str, ...] = ()) -> BuiltIn:
    baselines = {"odds": ODDS, "evens": EVENS, "heuristic": f"{POLICIES}:{heuristic}"}
    path = Path(__file__).with_name(f"{name}.toml")
    return BuiltIn.read(
        path,
        TorinoDice,
        rulebook,
        pitch=PITCH,
        baselines=baselines,
        about=about,
        questions=QUESTIONS,
        wild=wild,
    )


_GAMES = (
    _game("torino", "As printed. No decision matters, so it is the control.", "read_the_die"),
    _game("torino_loaded", "Each side is dealt a loaded die. Read the dice.", "read_the_die"),
    _game("torino_aimed", "The shooter aims in secret. Mix your strategy.", "keep_them_guessing"),
    _game(
        "torino_wild",
        "Every match has its own shot dice. Read them, and mix.",
        "work_out_the_odds",
        wild=SHOT_DICE,
    ),
)
GAMES = {game.name: game for game in _GAMES}
