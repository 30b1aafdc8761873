import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("released.documents")

from released.documents import read  # noqa: E402

RELEASES = sorted(path for path in Path(__file__).parent.glob("[0-9]*") if path.is_dir())
QUICK_RULES = (
    "torino_aimed half_length=4 tiebreak=True",
    "pocket_strict half_length=11",
    "pocket_wild half_length=11 start_level=9999990 num_levels=3",
    "torino_wild half_length=11 level=10000007",
)


def marks(release, argument, name):
    """Without --exhaustive, only a few short seeded pins run, and only the newest program."""
    is_quick = name in QUICK_RULES if argument == "rules" else release == RELEASES[-1]
    return () if is_quick else pytest.mark.exhaustive


def pytest_generate_tests(metafunc):
    """A test runs for each release, and for each `part` or set of `rules` that it pinned."""
    for argument, file in (("part", "answers.json"), ("rules", "seeds.json")):
        if argument in metafunc.fixturenames:
            pins = [
                pytest.param(
                    release,
                    name,
                    pinned,
                    id=f"{release.name} {name}",
                    marks=marks(release, argument, name),
                )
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
