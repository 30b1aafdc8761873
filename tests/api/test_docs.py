"""The docs' code runs, their links lead somewhere, and their tables are those of the code."""

import re
import runpy
import shlex
import subprocess
import sys

import pytest

from dicefootball.cli import main
from dicefootball.training.config import ALGORITHMS
from support import ROOT, quick_if

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
TRAINING_PAGES = "tutorial.md", "interop.md", "benchmark.md", "own-game.md"
WITH_COMMANDS = "dice", "grading", "levels", "report", "solution", "tournaments", "watching"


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
        ["README.md", *(f"docs/{name}.md" for name in WITH_COMMANDS)],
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


def test_the_site_builds_with_no_warning(tmp_path):
    """Sphinx warns of a broken link, of a page that no menu leads to, and of a bad docstring."""
    sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning"]
    subprocess.run([*sphinx, ROOT / "docs", tmp_path], check=True)
    assert "Measures how far an agent is from optimal" in (tmp_path / "api.html").read_text("utf-8")
    assert "exploit" in (tmp_path / "searchindex.js").read_text("utf-8")


def test_generated_tables_are_current():
    for page, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert page.read_text("utf-8") == text, "run make docs"


def test_every_setting_is_documented():
    text = (ROOT / "docs/training.md").read_text("utf-8")
    assert not {
        key for c in ALGORITHMS.values() for key in c.model_fields if f"`{key}`" not in text
    }
