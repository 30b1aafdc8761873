"""Halves, extra time and shoot-outs, with scripted dice."""

import pytest

from support import Scripted

ODDS, TACKLE = 0, 1
SCORES, SAVED = 2, 1  # Torino's shot faces, against a keeper on odds


@pytest.mark.parametrize("toss", [1, 2])
def test_the_other_side_starts_the_second_half(toss):
    assert Scripted("pocket", toss=toss).next_roll == (toss - 1, "midfield")
    match = Scripted("pocket", 1, 1, toss=toss, half_length=2)
    assert (match.time, match.next_roll) == (("second half", 2), (2 - toss, "midfield"))


def test_a_goal_or_a_card_on_the_last_roll_counts():
    assert Scripted("pocket", 5, 5, half_length=2).score == [1, 0]
    match = Scripted("pocket", 6, half_length=2).then(TACKLE, 6)
    assert (match.time, match.state.cards) == (("second half", 2), (0, 1))


@pytest.mark.parametrize(("game", "face"), [("torino", 3), ("torino", 5), ("pocket", 6)])
def test_no_decision_is_asked_after_the_last_roll(game, face):
    match = Scripted(game, face, half_length=1)
    assert (match.time, match.asked) == (("second half", 1), ())


def test_a_penalty_awarded_on_the_last_roll_is_taken():
    match = Scripted("torino_aimed", 6, half_length=1)
    assert (match.time, match.asked) == (("first half", 0), (0, 1))
    assert (match.then(ODDS, SCORES).score, match.time) == ([1, 0], ("second half", 1))
    match = Scripted("pocket", 4, 5, half_length=3).then(TACKLE, 5, 6)
    assert (match.score, match.time) == ([1, 0], ("second half", 3))


def test_a_penalty_costs_a_tick():
    assert Scripted("torino", 6).then(ODDS, SAVED).clock == 58


def test_a_level_match_is_a_draw_and_a_lead_needs_no_tiebreak():
    match = Scripted("torino", 1, 1, half_length=1)
    assert (match.over, match.earned("win")) == (True, 0)
    match = Scripted("torino", 6, half_length=1, tiebreak=True).then(ODDS, SCORES, 1)
    assert (match.over, match.earned("win")) == (True, 1)


@pytest.mark.parametrize(
    ("kicks", "winner"),
    [
        ("+-+-+-", 0),
        ("-+-+-+", 1),
        ("+++-+-+", 0),
        ("+++++++-+", 0),
        ("++++++++-+", 1),
        ("++++++++++" + "+-", 0),
        ("----------" + "--++++-+", 1),
    ],
)
@pytest.mark.parametrize("starter", [0, 1])
def test_a_shoot_out_stops_when_one_side_cannot_catch_up(kicks, winner, starter):
    match = Scripted("torino", 1, 1, toss=starter + 1, half_length=1, tiebreak=True)
    for number, kick in enumerate(kicks):
        assert match.question == ((starter + number + 1) % 2, "keeper")
        match.then(ODDS, SCORES if kick == "+" else SAVED)
    assert match.over
    assert (match.earned("win"), match.earned("goals")) == (1 if winner == starter else -1, 0)


def test_rounds_of_sudden_death_are_the_same_state():
    match, seen = Scripted("torino", 1, 1, half_length=1, tiebreak=True), []
    for _ in range(16):
        seen.append(match.seen_by(0).index)
        match.then(ODDS, SCORES)
    assert len(set(seen)) == 12
    assert seen[10:12] == seen[12:14] == seen[14:]


@pytest.mark.parametrize("toss", [1, 2])
def test_extra_time_has_a_new_toss_and_its_starter_kicks_first(toss):
    def after(*faces):
        return Scripted("pocket", *[2] * 8, toss, *faces, half_length=4, tiebreak=True)

    assert (after().time, after().next_roll) == (("extra first half", 2), (toss - 1, "midfield"))
    golden = after(5, 5)  # a goal does not end it
    assert (golden.time, golden.next_roll) == (("extra second half", 2), (2 - toss, "midfield"))
    assert after(5, 5, 2, 2).over
    assert after(2, 2, 2, 2).next_roll == (toss - 1, "goalie")
    assert after(2, 2, 2, 2, *[5, 3] * 3).earned("win") == (1 if toss == 1 else -1)
