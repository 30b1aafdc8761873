import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("released.documents")

from released.documents import read  # noqa: E402

RELEASES = sorted(path for path in Path(__file__).parent.glob("[0-9]*") if path.is_dir())


def marks(name):
    """Of the seeded matches, only the shortest are played without --exhaustive."""
    is_rules = name.startswith(("torino", "pocket"))
    return pytest.mark.exhaustive if is_rules and "half_length=4" not in name else ()


def pytest_generate_tests(metafunc):
    """A test runs for each release, and for each `part` or set of `rules` that it pinned."""
    for argument, file in (("part", "answers.json"), ("rules", "seeds.json")):
        if argument in metafunc.fixturenames:
            pins = [
                pytest.param(release, name, pinned, id=f"{release.name} {name}", marks=marks(name))
                for release in RELEASES
                for name, pinned in read(release / file).items()
            ]
            metafunc.parametrize(["release", argument, "pinned"], pins)
            return
    metafunc.parametrize("release", RELEASES, ids=lambda release: release.name)


@pytest.fixture(autouse=True)
def among_stored_files(release, tmp_path, monkeypatch):
    shutil.copytree(release / "stored", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
