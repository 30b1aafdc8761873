"""Each case of the Pocket rulebook, with scripted dice."""

import pytest

from support import Scripted

LET_GO, TACKLE, HIGHLIGHTS, SHOOT = 0, 1, 0, 1
# The faces that bring each die up, from seat 0's kick-off.
ROUTE = {
    "midfield": (),
    "defence": (1,),
    "wing": (3,),
    "forward": (4,),
    "shoot": (5,),
    "highlights": (3, 4),
    "goalie": (5, 6),
}
# What is rolled after each face. A dash is the other side's die, and a mark is a decision.
NEXT = {
    "defence": "defence midfield midfield wing forward tackle?",
    "midfield": "defence midfield wing forward shoot tackle?",
    "wing": "midfield wing forward highlights -wing tackle?",
    "forward": "forward midfield wing shoot area? tackle?",
    "shoot": "shoot -defence -defence -defence GOAL goalie",
    "highlights": "forward -defence shoot shoot goalie wing",
    "goalie": "GOAL GOAL highlights -defence -defence -defence",
}


def what_next(match):
    if match.asked:
        return match.question[1] + "?"
    seat, die = match.next_roll
    if match.score == [1, 0]:
        assert (seat, die) == (1, "midfield")
        return "GOAL"
    return "-" * seat + ("penalty" if match.state.phase == "penalty" else die)


@pytest.mark.parametrize("game", ["pocket", "pocket_strict"])
@pytest.mark.parametrize("die", NEXT)
def test_every_face(game, die):
    assert [what_next(Scripted(game, *ROUTE[die], f)) for f in range(1, 7)] == NEXT[die].split()


@pytest.mark.parametrize(
    ("game", "route", "results"),
    [
        ("pocket", (1, 6), "-forward -forward defence defence highlights highlights"),
        ("pocket", (6,), "-midfield -midfield midfield midfield highlights highlights"),
        ("pocket", (3, 6), "-wing -wing wing wing highlights highlights"),
        ("pocket", (4, 6), "-defence -defence forward forward free_kick? free_kick?"),
        ("pocket", (4, 5), "-defence -defence forward forward penalty penalty"),
        ("pocket_strict", (6,), "-midfield -midfield highlights highlights highlights highlights"),
        ("pocket_strict", (4, 5), "-defence -defence penalty penalty penalty penalty"),
    ],
)
def test_every_tackle(game, route, results):
    assert Scripted(game, *route).asked == (1,)
    matches = [Scripted(game, *route).then(TACKLE, face) for face in range(1, 7)]
    assert [what_next(match) for match in matches] == results.split()
    cards = [0, 0, 0, 0, int(game == "pocket_strict"), 1]
    assert [match.state.cards for match in matches] == [(0, card) for card in cards]


@pytest.mark.parametrize("die", ["defence", "midfield", "wing", "forward"])
def test_a_declined_tackle_rolls_the_same_die_and_costs_no_time(die):
    match = Scripted("pocket", *ROUTE[die], 6).then(LET_GO)
    assert (match.next_roll, match.clock) == ((0, die), 59 - len(ROUTE[die]))


def test_in_the_area_the_defender_may_trust_the_goalie():
    assert what_next(Scripted("pocket", 4, 5).then(LET_GO)) == "goalie"


@pytest.mark.parametrize(("choice", "die"), [(HIGHLIGHTS, "highlights"), (SHOOT, "shoot")])
def test_a_forward_chooses_the_free_kick(choice, die):
    match = Scripted("pocket", 4, 6).then(TACKLE, 5)
    assert match.question == (0, "free_kick")
    assert what_next(match.then(choice)) == die


def test_a_penalty_scores_on_four_faces_and_is_never_a_corner():
    results = [what_next(Scripted("pocket", 4, 5).then(TACKLE, 5, face)) for face in range(1, 7)]
    assert results == ["GOAL", "GOAL", "-defence", "-defence", "GOAL", "GOAL"]


@pytest.mark.parametrize(
    ("face", "results"),
    [
        (2, "defence midfield wing goalie shoot tackle?"),
        (3, "midfield wing goalie highlights -wing tackle?"),
    ],
)
def test_a_star_after_a_set_play_goes_to_the_goalie(face, results):
    assert [what_next(Scripted("pocket", 4, face, f)) for f in range(1, 7)] == results.split()


def test_a_set_play_lasts_one_roll():
    assert what_next(Scripted("pocket", 4, 2, 2, 4)) == "forward"
    assert what_next(Scripted("pocket", 4, 2, 6).then(LET_GO, 4)) == "forward"
    assert what_next(Scripted("pocket", 4, 2, 6).then(TACKLE, 3, 4)) == "forward"


def sent_off(*faces, **options):
    """Seat 1 takes two cards in five rolls. A sixth brings the ball to seat 0's wing."""
    return Scripted("pocket", 6, **options).then(TACKLE, 6, 6, 6).then(TACKLE, 6, 6, *faces)


def test_a_side_on_two_cards_is_asked_nothing():
    assert sent_off().state.cards == (0, 2)
    assert what_next(sent_off(6)) == "wing"
    assert what_next(sent_off(3, 5)) == "goalie"
    assert sent_off(5, 6).question == (0, "tackle")  # the other side may still tackle


def test_cards_last_through_half_time_and_extra_time():
    match = sent_off(2, *[2] * 7, 1, 6, half_length=7, tiebreak=True)
    assert (match.time, match.state.cards) == (("extra first half", 2), (0, 2))
    assert what_next(match) == "midfield"
