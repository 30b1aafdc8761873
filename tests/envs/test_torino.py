"""Each case of the Torino rulebook, with scripted dice."""

import numpy as np
import pytest

from support import Scripted

ODDS, EVENS = 0, 1


def shot_from(place):
    """Seat 0 about to shoot."""
    if place in ("shirt 8", "shirt 10"):
        return Scripted("torino", 5).then(int(place == "shirt 10"))
    if place.endswith("corner"):
        return Scripted("torino", 3).then(*((EVENS, 4) if place == "right corner" else (ODDS, 3)))
    return Scripted("torino", {"shirt 9": 3, "shirt 7": 4, "penalty spot": 6}[place])


def test_a_one_passes_possession():
    assert Scripted("torino", 1).next_roll == (1, "opening")


@pytest.mark.parametrize(
    ("face", "ball", "question"),
    [
        (2, "penalty spot", (0, "keeper")),
        (3, "shirt 9", (1, "keeper")),
        (4, "shirt 7", (1, "keeper")),
        (5, "shirt 5", (0, "pass")),
        (6, "penalty spot", (1, "keeper")),
    ],
)
def test_opening_roll(face, ball, question):
    match = Scripted("torino", face)
    assert (match.state.ball, match.question, match.clock) == (ball, question, 59)


# For faces 1 to 6: Goal, Saved, Miss, or a save for the Left or Right corner.
@pytest.mark.parametrize(
    ("place", "against_odds", "against_evens"),
    [
        ("shirt 9", "MMLGLG", "MMGRGR"),
        ("shirt 7", "MMSMMG", "MMGMMS"),
        ("shirt 8", "MGMMSM", "MSMMGM"),
        ("shirt 10", "SMMGMM", "GMMSMM"),
        ("right corner", "MMMGSM", "MMMSGM"),
        ("left corner", "SMMMMG", "GMMMMS"),
        ("penalty spot", "SGSGSG", "GSGSGS"),
    ],
)
def test_every_shot(place, against_odds, against_evens):
    for keeper, results in ((ODDS, against_odds), (EVENS, against_evens)):
        for face, result in enumerate(results, 1):
            match = shot_from(place)
            assert (match.state.ball, match.question) == (place, (1, "keeper"))
            match.then(keeper, face)
            assert match.score == [int(result == "G"), 0]
            if result in "LR":
                corner = {"L": "left corner", "R": "right corner"}[result]
                assert (match.state.ball, match.question) == (corner, (1, "keeper"))
            else:
                assert match.next_roll == (1, "opening")


@pytest.mark.parametrize(("face", "score"), [(1, [0, 0]), (2, [0, 1])])
def test_the_side_that_fouled_keeps_the_ball(face, score):
    match = Scripted("torino", 2).then(ODDS, face)
    assert (match.score, match.next_roll) == (score, (0, "opening"))


@pytest.mark.parametrize(("deal", "dealt"), [(1, (0, 0)), (2, (0, 1)), (3, (1, 0)), (4, (1, 1))])
@pytest.mark.parametrize(("opening", "shooter"), [(3, 0), (6, 0), (2, 1)])
def test_each_side_shoots_with_its_own_loaded_die(deal, dealt, opening, shooter):
    match = Scripted("torino_loaded", opening, deal=deal).then(ODDS, 1)
    dealing, _, opening_odds, shot_odds = match.chance.odds
    assert match.state.dealt == dealt
    assert np.allclose(dealing, 1 / 4)
    assert np.allclose(opening_odds, 1 / 6)
    assert np.allclose(shot_odds * 21, [(1, 2, 3, 4, 5, 6), (6, 5, 4, 3, 2, 1)][dealt[shooter]])


def test_loaded_dice_are_kept_for_the_shoot_out():
    match = Scripted("torino_loaded", 1, 1, deal=2, half_length=1, tiebreak=True)
    match.then(ODDS, 1).then(ODDS, 1)
    assert np.allclose(np.array(match.chance.odds[-2:]) * 21, [range(1, 7), range(6, 0, -1)])


@pytest.mark.parametrize(("aim", "weights"), [(0, (4, 1, 2, 1, 3, 1)), (1, (1, 2, 1, 6, 1, 9))])
@pytest.mark.parametrize("toss", [1, 2])
def test_the_aim_picks_the_die_as_the_keeper_is_placed(aim, weights, toss):
    match = Scripted("torino_aimed", 6, toss=toss)
    assert match.asked == (0, 1)
    match.then((aim, ODDS) if toss == 1 else (ODDS, aim), 2)
    assert np.allclose(match.chance.odds[-1] * sum(weights), weights)
    assert match.score == ([1, 0] if toss == 1 else [0, 1])
