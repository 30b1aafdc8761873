"""The public names explain themselves, to a reader and to a type checker."""

import doctest
import inspect
import re
import subprocess
import sys

import numpy as np
import pytest

import dicefootball
from dicefootball.envs.model.levels import LEVEL_OPTIONS
from dicefootball.envs.model.options import OPTIONS
from support import ROOT, quick_if

NEED_AN_EXTRA = ["GradeCallback", "JaxFootball", "JaxState"]
FUNCTIONS = [name for name in dicefootball.__all__ if name.islower() and name != "rules"]
SLOW = {"benchmark", "sweep", "check"}

SCRIPT = """
import dicefootball
from dicefootball import GameOptions, Grade, Policy, Task


def report(policy: Policy, options: GameOptions) -> Grade:
    dicefootball.batch_env("pocket", 8, reward="goals", half_length=5)
    dicefootball.batch_env("pocket", 8, rewrd="goals")  # wrong
    dicefootball.env("pocket", reward="gaols")  # wrong
    dicefootball.grade("pocket", policy, half_lenght=5)  # wrong
    dicefootball.train("pocket", "runs/a", tiebreak="yes")  # wrong
    dicefootball.grade("pocket", policy).skil  # wrong
    dicefootball.graed("pocket", policy)  # wrong
    return dicefootball.grade("pocket_wild", policy, **options)


def learn(task: Task) -> str:
    task.batch_env(reward="goals")
    task.batch_env(half_length=5)  # wrong
    return "random"
"""


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_docstring_has_every_argument_and_the_result(name):
    function = getattr(dicefootball, name)
    text, signature = inspect.getdoc(function), inspect.signature(function)
    arguments = re.split("Returns:|Example:", text)[0]
    assert re.findall(r"^    \**(\w+):", arguments, re.M) == list(signature.parameters)
    assert ("Returns:" in text) == (signature.return_annotation is not None)


@pytest.mark.parametrize(
    "name", quick_if(lambda name: name not in SLOW, [*FUNCTIONS, "GradeCallback", "Task"])
)
def test_a_docstrings_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = getattr(dicefootball, name).__doc__, {"dicefootball": dicefootball, "np": np}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    assert example.examples
    assert not doctest.DocTestRunner(verbose=False).run(example).failed


def test_the_typed_options_are_those_that_a_game_takes():
    assert set(dicefootball.GameOptions.__annotations__) == {*OPTIONS, *LEVEL_OPTIONS}


def test_the_reference_has_every_public_name():
    listed = re.findall(r"^\| `([\w.]+)` \|", (ROOT / "docs/api.md").read_text("utf-8"), re.M)
    assert {"rules", *(name.rpartition(".")[2] for name in listed)} >= {
        *dicefootball.__all__,
        *NEED_AN_EXTRA,
        *dicefootball.rules.__all__,
    }


@pytest.mark.exhaustive
def test_mypy_finds_a_users_misspellings(tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT)
    mypy = [sys.executable, "-m", "mypy", "--strict", "mine.py"]
    said = subprocess.run(mypy, cwd=tmp_path, capture_output=True, text=True).stdout
    wrong = {number for number, line in enumerate(SCRIPT.splitlines(), 1) if "# wrong" in line}
    assert {int(number) for number in re.findall(r"^mine.py:(\d+): error", said, re.M)} == wrong
