"""A program written against a release still runs, and is told the same."""

from released import program
from released.documents import assert_kept


def test_a_program_gets_the_same_answers(part, pinned):
    assert_kept(pinned, program.run(part))
