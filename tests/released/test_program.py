"""A program written against a release still runs, and is told the same."""

from released.documents import assert_kept
from released.parts import run


def test_a_program_gets_the_same_answers(part, pinned):
    assert_kept(pinned, run(part))
