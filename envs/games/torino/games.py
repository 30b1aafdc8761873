"""Torino's four games."""

from pathlib import Path

from dicefootball.envs.games.built_in import OurGame, OurPolicy
from dicefootball.envs.games.torino.pitch import PITCH
from dicefootball.envs.games.torino.rules import EVENS, ODDS, SHOT_DICE, rulebook
from dicefootball.envs.games.torino.shot_dice import TorinoDice

QUESTIONS = {
    "keeper": "Where does it place the keeper?",
    "pass": "To whom does shirt 5 pass?",
    "aim": "Which die does it shoot with?",
}


def _game(name: str, heuristic: str, wild: tuple[str, ...] = ()) -> OurGame:
    baselines = {"odds": ODDS, "evens": EVENS, "heuristic": OurPolicy(f"torino:{heuristic}", name)}
    parts = {"pitch": PITCH, "baselines": baselines, "questions": QUESTIONS, "wild": wild}
    return OurGame.read(Path(__file__).with_name(f"{name}.toml"), TorinoDice, rulebook, **parts)


_GAMES = (
    _game("torino", "read_the_die"),
    _game("torino_loaded", "read_the_die"),
    _game("torino_aimed", "keep_them_guessing"),
    _game("torino_wild", "work_out_the_odds", wild=SHOT_DICE),
)
GAMES = {game.spec.name: game for game in _GAMES}
