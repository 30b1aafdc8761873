"""An agent given as code plays its own modules, and nobody else's."""

import copy
import pickle
import sys
from importlib import import_module
from types import ModuleType

import numpy as np
import pytest

import dicefootball

SHORT = {"half_length": 5}
AGENTS = {
    "at the top": "import model\ndef p(o): return [model.ROW] * len(o)",
    "when called": "def p(o):\n import model\n return [model.ROW] * len(o)",
    "in a folder": "def p(o):\n from src import model\n return [model.ROW] * len(o)",
    "by its own path": (
        "import sys\nsys.path.insert(0, __file__.replace('agent.py', 'src'))\n"
        "def p(o):\n import model\n return [model.ROW] * len(o)"
    ),
}
COUNTER = """
class Counts:
    acts = 0
    def reset(self): pass
    def act(self, seen):
        import model
        self.acts += 1
        return model.ROW[1]
"""


def version(folder, code, row, place=""):
    (folder / place).mkdir(parents=True, exist_ok=True)
    (folder / place / "model.py").write_text(f"ROW = {row}")
    (folder / "agent.py").write_text(code)
    return f"{folder}/agent.py"


@pytest.mark.parametrize("way", AGENTS)
def test_two_versions_each_play_their_own_model(way, tmp_path):
    place, path = "src" * ("src" in AGENTS[way]), list(sys.path)
    pair = [version(tmp_path / str(r), AGENTS[way], r, place) + ":p" for r in ([0, 1], [1, 0])]
    for how in (SHORT, {"sample": 50, **SHORT}):
        same = dicefootball.match("torino_aimed", "evens", "odds", **how)
        assert dicefootball.match("torino_aimed", *pair, **how) == same
    assert (sys.path, {"model", "src"} & sys.modules.keys()) == (path, set())


def test_the_callers_module_of_that_name_is_neither_used_nor_lost(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "model", mine := ModuleType("model"))
    for row in ([0, 1], [1, 0]):  # edited within the same second
        word = version(tmp_path, AGENTS["when called"], row) + ":p"
        assert dicefootball.load_agent("torino", word)(np.zeros((1, 36))) == [row]
    assert sys.modules["model"] is mine


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a))])
def test_a_copy_keeps_its_memory_and_its_modules(duplicate, tmp_path):
    agent = dicefootball.load_agent("torino", version(tmp_path, COUNTER, [0, 1]) + ":Counts")
    agent.act(None)
    twin = duplicate(agent)
    assert (twin.act(None), twin.acts, agent.acts) == (1, 2, 1)


@pytest.mark.parametrize("has_init", [True, False])
@pytest.mark.parametrize("is_imported", [True, False])
def test_its_bare_folder_wins_over_the_callers_package(
    has_init, is_imported, tmp_path, monkeypatch
):
    code = "from models.model import ROW\ndef p(o): return [ROW] * len(o)"
    agent = version(tmp_path / "old", code, [0, 1], "models") + ":p"
    version(tmp_path / "new", code, [1, 0], "models")
    if has_init:
        (tmp_path / "new/models/__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "new")
    try:
        if is_imported:
            import_module("models.model")
        skill = dicefootball.skill("torino_aimed", agent, **SHORT)
        assert skill == dicefootball.skill("torino_aimed", "evens", **SHORT)
        assert import_module("models.model").ROW == [1, 0]
    finally:
        for name in "models", "models.model":
            sys.modules.pop(name, None)


def test_a_path_object_on_the_path_is_ignored(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [tmp_path, *sys.path])
    agent = version(tmp_path / "a", AGENTS["at the top"], [0, 1]) + ":p"
    assert dicefootball.tournament("torino_aimed", [agent, "odds"], **SHORT).failed == {}
