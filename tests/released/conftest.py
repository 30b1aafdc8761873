import shutil
from pathlib import Path

import pytest


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Call it with a release's commit, to work in a copy of what that release stored."""

    def enter(commit):
        shutil.copytree(Path(__file__).with_name(commit), tmp_path / commit)
        monkeypatch.chdir(tmp_path / commit)

    return enter
