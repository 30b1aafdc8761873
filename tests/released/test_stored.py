"""What a release stored opens whole, and what it left unfinished goes on."""

import json
from pathlib import Path

import numpy as np
import pytest
from released import my_agents
from released.documents import assert_kept, cli, read

import dicefootball

LEARNERS = "ppo", "dqn", "q-learning"
SAVED_BY = "", ".notepad", ".powershell", ".unmarked", ".word", ".word-unicode"


def answers(folder):
    """What a run's agent plays, in every state of its game."""
    game, options = (read(f"{folder}/run.json")[key] for key in ("game", "options"))
    policy = dicefootball.load_agent(game, folder, **options)
    return np.asarray(policy(dicefootball.solve(game, **options).observations))


def resume(folder):
    run = read(f"{folder}/run.json")
    # An opponent that was a Python object has to be passed again.
    again = my_agents.moody if run["settings"]["algorithm"] == "dqn" else None
    return dicefootball.train(run["game"], folder, resume=True, opponent=again)


def assert_files_kept(release, folder, *names):
    for name in names:
        assert_kept(read(release / "stored" / folder / name), read(f"{folder}/{name}"), name)


@pytest.mark.parametrize("editor", SAVED_BY)
def test_a_dice_file_gives_the_same_dice(editor):
    header, *lines = read("matches/pocket.jsonl")
    options = header["options"] | {"dice": f"dice/pocket{editor}.toml"}
    dicefootball.watch("pocket", "heuristic", "random", out="again.jsonl", seed=1, **options)
    assert_kept([header, *lines], read("again.jsonl"))


def test_a_dice_file_that_was_written_out_is_still_that_game():
    for game in (path.stem for path in Path("matches").iterdir()):
        own, stored = (
            dicefootball.solve(game, half_length=4, dice=dice).action_values
            for dice in (None, f"dice/built-in/{game}.toml")
        )
        assert np.array_equal(own, stored), game


@pytest.mark.parametrize(
    "config", ["configs/ppo.powershell", "configs/ppo.word", "finished/ppo/config"]
)
def test_a_config_gives_the_same_settings(config):
    then = read("finished/ppo/run.json")
    dicefootball.train(then["game"], "again", config=f"{config}.toml", steps=1, **then["options"])
    assert_kept(then["settings"] | {"steps": 1}, read("again/run.json")["settings"])


def test_a_config_gives_the_same_table():
    then = read("finished/q-learning/run.json")
    dicefootball.train(then["game"], "again", config="configs/q-learning.toml", **then["options"])
    assert_kept(then, read("again/run.json"))
    assert np.array_equal(answers("again"), answers("finished/q-learning"))


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_finished_run_is_rebuilt_from_its_checkpoint(release, learner):
    folder = f"finished/{learner}"
    before, rows = answers(folder), read(f"{folder}/progress.csv")
    Path(folder, "weights.safetensors").unlink()
    assert_kept(rows, resume(folder).history)
    assert answers(folder) == pytest.approx(before, abs=1e-5)
    assert_files_kept(release, folder, "run.json", "progress.csv")


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_killed_run_goes_on(learner):
    killed, finished = f"killed/{learner}", f"finished/{learner}"
    rows = read(f"{killed}/progress.csv")
    *earlier, last = resume(killed).history
    # The seconds show that these rows were kept, and not made again.
    assert [row["seconds"] for row in earlier] == [row["seconds"] for row in rows]
    assert_kept(rows, earlier)
    assert last["steps"] == read(f"{finished}/run.json")["result"]["steps"]
    assert read(f"{killed}/run.json")["result"] == last
    # A network's last rounds vary by machine, but by then they move it little.
    gap = np.abs(answers(killed) - answers(finished)).mean()
    assert gap <= {"ppo": 0.05, "dqn": 0.25, "q-learning": 0}[learner]


def test_a_finished_sweep_is_summed_up_again(release):
    Path("finished/sweep/summary.csv").unlink()
    dicefootball.sweep("sweeps/sweep.word.toml", "finished/sweep", workers=1)
    assert_files_kept(release, "finished/sweep", "summary.json", "summary.csv")


@pytest.mark.exhaustive
def test_a_killed_sweep_goes_on():
    done = {path: path.read_bytes() for path in Path("killed/sweep").glob("*/*/seed-*/run.json")}
    printed = json.loads(cli("sweep sweeps/sweep.toml --out killed/sweep --workers 1 --json"))
    assert_kept(read("finished/sweep/summary.json")["summary"], printed["summary"])
    assert [path.read_bytes() for path in done] == list(done.values())
    for run in Path("finished/sweep").glob("*/*/seed-*"):
        assert np.array_equal(answers(Path("killed", *run.parts[1:])), answers(run))


@pytest.mark.parametrize(
    ("folder", "arguments"),
    [
        ("exact", "torino_aimed random odds même=evens heuristic --half-length 3"),
        (
            "sampled",
            "pocket never-tackle heuristic --sample 50 --seed 2"
            " --half-length 6 --tiebreak --dice dice/pocket.toml",
        ),
    ],
    ids=["exact", "sampled"],
)
def test_a_tournament_reuses_every_pair(release, folder, arguments):
    out = f"tournaments/{folder}"
    Path(out, "results.csv").unlink()
    assert json.loads(cli(f"tournament {arguments} --out {out} --json"))["computed"] == 0
    assert_files_kept(release, out, "tournament.json", "results.json", "results.csv")


def test_a_match_record_replays():
    for path in Path("matches").iterdir():
        header, *lines = read(path)
        record = dicefootball.watch(header["game"], replay=path, out=path.name)
        assert list(record.score) == lines[-1]["score"]
        assert_kept([header, *lines], read(path.name), path.name)
