"""The docs' code runs, their links lead somewhere, and their tables are those of the code."""

import re
import runpy
import shlex

import pytest

from dicefootball.cli import main
from dicefootball.training.config import ALGORITHMS
from support import ROOT, quick_if

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
TRAINING_PAGES = "tutorial.md", "interop.md", "benchmark.md", "own-game.md"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


@pytest.mark.parametrize(
    "page",
    quick_if(
        lambda page: page.name not in TRAINING_PAGES, [p for p in PAGES if blocks(p, "python")]
    ),
    ids=lambda p: p.name,
)
def test_python_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {"__name__": "__main__"})


@pytest.mark.parametrize(
    "name",
    quick_if(
        lambda name: name != "README.md",
        ["README.md", "docs/dice.md", "docs/grading.md", "docs/watching.md", "docs/levels.md"],
    ),
)
def test_commands_run(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    lines = [
        shlex.split(x, comments=True) for b in blocks(ROOT / name, "sh") for x in b.splitlines()
    ]
    for _, command, *arguments in (line for line in lines if line[:1] == ["dicefootball"]):
        if command != "play":
            main([command, *arguments, *["--steps", "1"] * (command == "train")])
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_generated_tables_are_current():
    for page, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert page.read_text("utf-8") == text, "run make docs"


def test_every_setting_is_documented():
    text = (ROOT / "docs/training.md").read_text("utf-8")
    assert not {
        key for c in ALGORITHMS.values() for key in c.model_fields if f"`{key}`" not in text
    }
