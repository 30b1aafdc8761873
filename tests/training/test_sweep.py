import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from distributed import Client, Scheduler, SpecCluster, Worker

import dicefootball
from dicefootball import InputError
from dicefootball.training.sweep.jobs import pack, work
from dicefootball.training.sweep.plan import read_plan
from dicefootball.training.sweep.summary import interquartile_mean
from support import INTERRUPTIBLE, wait_until

SWEEP = """
games = ["torino_loaded"]
seeds = [0, 1]
options = { half_length = 3 }

[settings.table]
algorithm = "q-learning"
steps = 1
num_envs = 64
"""
LOCAL = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}
# An opponent that says which process is training, and waits there until it is let go.
GATE = """
import os, pathlib, time
folder = pathlib.Path({folder!r})
(folder / f"pid-{{os.getpid()}}").touch()
while not (folder / "go").exists():
    time.sleep(0.05)
def policy(seen): return [[0.5, 0.5]] * len(seen)
"""


def test_interquartile_mean():
    estimate = interquartile_mean([-100, 1, 2, 3, 4, 5, 6, 100])
    assert estimate.low < estimate.iqm == 3.5 < estimate.high


def test_a_local_sweep_goes_past_a_failure_and_skips_what_is_done(tmp_path):
    file, out = tmp_path / "sweep.toml", tmp_path / "out"
    file.write_bytes(
        (SWEEP + '[settings.broken]\nopponent = "nobody"\nseeds = [7]').encode("utf-16")
    )
    first = dicefootball.sweep(file, out, workers=1)
    assert "Unknown torino_loaded agent" in first.failed["torino_loaded/broken/seed-7"]
    assert [(line.setting, line.runs) for line in first.summary] == [("table", 2)]
    shares = [
        json.loads(run.read_text())["result"]["share"] for run in out.glob("*/table/*/run.json")
    ]
    (line,) = json.loads((out / "summary.json").read_text())["summary"]
    assert (line["share"], "learned_keeper" in line) == (pytest.approx(sum(shares) / 2), True)
    assert (out / "summary.png").stat().st_size > 1000

    file.write_text(SWEEP)  # nothing is left to do, so no scheduler is needed
    assert dicefootball.sweep(file, out, scheduler="no such address").summary == first.summary
    file.write_text(SWEEP.replace("64", "65"))
    with pytest.raises(InputError, match="another num_envs"):
        dicefootball.sweep(file, out)


@pytest.mark.exhaustive
def test_a_real_scheduler_with_a_worker_killed_in_mid_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gate.py").write_text(GATE.format(folder=str(tmp_path)))
    (tmp_path / "sweep.toml").write_text(
        SWEEP.replace("[0, 1]", "[0, 1, 2]") + 'opponent = "gate.py:policy"'
    )
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with ExitStack() as stack:
        cluster = stack.enter_context(SpecCluster(scheduler={"cls": Scheduler, "options": LOCAL}))
        address, workers = cluster.scheduler_address, {}
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            address,
            "--host",
            "127.0.0.1",
        ]
        command += [
            "--nthreads",
            "1",
            "--no-nanny",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        pool = stack.enter_context(ThreadPoolExecutor(1))
        for _ in range(2):
            worker = stack.enter_context(subprocess.Popen(command, cwd=elsewhere))
            stack.callback(worker.kill)
            workers[worker.pid] = worker
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)

        sweeping = pool.submit(dicefootball.sweep, "sweep.toml", "out", scheduler=address)
        wait_until(lambda: any(tmp_path.glob("pid-*")) or sweeping.done())
        workers[int(next(tmp_path.glob("pid-*")).name[4:])].kill()
        (tmp_path / "go").touch()
        result = sweeping.result(timeout=240)
    assert (result.failed, result.summary[0].runs) == ({}, 3)
    assert (
        json.loads((tmp_path / "out/torino_loaded/table/seed-2/run.json").read_text())["seed"] == 2
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds", "seedz", "Did you mean 'seeds'"),
        ("torino_loaded", "chess", "games, item 1: Unknown game"),
        ("steps", "stepz", "settings.table: Unknown key"),
        ("num_envs", "num_levels", "num_levels is an option of the game"),
        ("settings.table", 'settings."../up"', "A name is up to 64"),
    ],
)
def test_bad_sweep_files(old, new, message, tmp_path):
    (tmp_path / "sweep.toml").write_text(SWEEP.replace(old, new))
    with pytest.raises(InputError, match=message):
        dicefootball.sweep(tmp_path / "sweep.toml", tmp_path / "out")


@pytest.mark.exhaustive
def test_opponents_with_neighbours_that_change_or_kill_their_worker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v2").mkdir()
    (tmp_path / "helper.py").write_text("ROW = [1, 0]")
    (tmp_path / "v2/helper.py").write_text("ROW = [0.25, 0.75]")
    (tmp_path / "v2/agent.py").write_text(
        "def p(o):\n import helper\n return [helper.ROW] * len(o)"
    )
    (tmp_path / "fatal.py").write_text("import os; os._exit(1)")
    text = SWEEP + 'opponent = "v2/agent.py:p"\n'
    fatal = '[settings.fatal]\nopponent = "fatal.py:p"\nseeds = [0]\n[settings.table]'
    (tmp_path / "sweep.toml").write_text(text.replace("[settings.table]", fatal))
    swept = dicefootball.sweep("sweep.toml", "out", workers=1)
    assert list(swept.failed) == ["torino_loaded/fatal/seed-0"]
    run = tmp_path / "out/torino_loaded/table/seed-1"
    dicefootball.train("torino_loaded", "alone", config=run / "config.toml", half_length=3)
    assert len({(f / "weights.safetensors").read_bytes() for f in (run, tmp_path / "alone")}) == 1

    (tmp_path / "v2").rename(tmp_path / "v3")
    (tmp_path / "sweep.toml").write_text(text.replace("v2", "v3"))
    assert dicefootball.sweep("sweep.toml", "out").summary == swept.summary
    (tmp_path / "v3/helper.py").write_text("ROW = [0.75, 0.25]")
    with pytest.raises(InputError, match=r"v3/agent\.py:p has changed"):
        dicefootball.sweep("sweep.toml", "out")


def test_a_worker_with_no_shared_disk_gets_the_opponent_and_its_neighbours(tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "helper.py").write_text("ROW = [0, 1]")
    (home / "agent.py").write_text("import helper\ndef p(o): return [helper.ROW] * len(o)")
    (tmp_path / "sweep.toml").write_text(SWEEP + f'opponent = "{home}/agent.py:p"')
    job = read_plan(tmp_path / "sweep.toml", {})[0]
    parcels = pack(job)
    shutil.rmtree(home)
    assert "weights.safetensors" in work(job, parcels).files


def test_a_cluster_with_no_workers_is_not_waited_for_for_ever(tmp_path, monkeypatch):
    (tmp_path / "sweep.toml").write_text(SWEEP)
    monkeypatch.setattr("dicefootball.training.cluster.PATIENCE", 0.3)
    with SpecCluster(scheduler={"cls": Scheduler, "options": LOCAL}) as cluster:
        counts = iter([{"tcp://127.0.0.1:1": 1}] * 2)  # one is there at first, and leaves
        monkeypatch.setattr(Client, "nthreads", lambda _: next(counts, {}))
        with pytest.raises(InputError, match="run it again"):
            dicefootball.sweep(
                tmp_path / "sweep.toml", tmp_path / "out", scheduler=cluster.scheduler_address
            )


def test_a_worker_that_dask_has_paused_is_not_waited_for_for_ever(tmp_path, monkeypatch):
    (tmp_path / "sweep.toml").write_text(SWEEP)
    monkeypatch.setattr("dicefootball.training.cluster.PAUSE", 0.3)
    small = {"host": "127.0.0.1", "memory_limit": "10MB", "dashboard_address": "127.0.0.1:0"}
    workers = {"small": {"cls": Worker, "options": small}}
    with SpecCluster(workers, {"cls": Scheduler, "options": LOCAL}) as cluster:
        wait_until(lambda: cluster.workers["small"].status.name == "paused")
        with pytest.raises(InputError, match="paused every worker"):
            dicefootball.sweep(
                tmp_path / "sweep.toml", tmp_path / "out", scheduler=cluster.scheduler_address
            )


def test_ctrl_c_gets_one_line(tmp_path):
    (tmp_path / "gate.py").write_text(GATE.format(folder=str(tmp_path)))
    (tmp_path / "sweep.toml").write_text(SWEEP + 'opponent = "gate.py:policy"')
    with subprocess.Popen(
        [*INTERRUPTIBLE, "sweep", "sweep.toml", "--out", "out", "--workers", "1"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        wait_until(lambda: any(tmp_path.glob("pid-*")))
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        lines = [x for x in process.communicate()[1].splitlines() if x and "Sweeping" not in x]
    assert lines == ["Stopped. What was saved is safe. Run it again to go on."]
