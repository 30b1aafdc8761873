"""Every part of a user's program, from all the files that hold some."""

import json
import os

from released import program_measures, program_wild  # noqa: F401 (they add their parts)
from released.program import PARTS


def run(name):
    """A part's answers, as JSON would give them back."""

    def plain(value):
        return os.fspath(value) if isinstance(value, os.PathLike) else value.tolist()

    return json.loads(json.dumps(dict(PARTS[name]()), default=plain))
