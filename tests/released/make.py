"""Pins a release: what it stores, what a program gets from it, and the matches that its seeds give.

To pin a new one, add to stored.py, cases.py and the program whatever it adds. Then, with that
release installed, run `python -m released.make FOLDER` in tests/, and commit the new folder. The
tests take every release's folder in turn.

A folder is never made again or edited, and nothing that it pins is taken out of these files. They
import only public names, so a pin that fails means that users would be let down too.
"""

import io
import json
import shutil
import sys
import tempfile
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path

from released import cases, seeded, stored
from released.documents import read
from released.parts import PARTS, run

# Nothing reads the pictures back, and they would be most of the size.
LEFT_OUT = shutil.ignore_patterns("*.png", "figures", "report.html", "__pycache__")


@contextmanager
def scratch(source=None):
    with tempfile.TemporaryDirectory() as folder, chdir(folder), redirect_stdout(io.StringIO()):
        if source:
            shutil.copytree(source, folder, dirs_exist_ok=True)
        yield folder


def make(release):
    with scratch() as folder:
        stored.store()
        shutil.copytree(folder, release / "stored", ignore=LEFT_OUT)

    answers = {}
    for name in PARTS:
        with scratch(release / "stored"):
            answers[name] = run(name)
    # A line for each answer keeps the file small.
    parts = (f"{json.dumps(name)}: {by_lines(part)}" for name, part in answers.items())
    (release / "answers.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")

    earlier = [read(path) for path in release.parent.glob("*/seeds.json")]
    digests = {}
    with scratch(release / "stored"):
        for rules, chosen in cases.cases().items():
            for case in chosen:
                if not any(case in pins.get(rules, ()) for pins in earlier):
                    digests.setdefault(rules, {})[case] = seeded.fingerprint(rules, case)
    (release / "seeds.json").write_text(json.dumps(digests, indent=1) + "\n")


def by_lines(table):
    return "{\n" + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in table.items()) + "}"


if __name__ == "__main__":
    release = Path(__file__).resolve().with_name(sys.argv[1])
    release.mkdir()  # refuses a release that is already pinned
    make(release)
