"""With a real scheduler and workers, each a process on loopback."""

import json
import logging
import os
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import cnc_bridge
import plantsim
from plantsim.sweeping.cluster import Cluster

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def installed():
    if not find_spec("distributed"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Dask: pip install distributed")


@pytest.fixture
def dask(installed, tmp_path, monkeypatch):
    """Starts Dask's programs in a folder with a plantsim of their own."""
    monkeypatch.setattr("plantsim.sweeping.cluster._CONNECT_LIMIT", 60)  # however loaded the machine is
    monkeypatch.setattr("plantsim.sweeping.cluster._NO_WORKER_LIMIT", 120)
    home, processes = tmp_path / "far", []
    for package in (plantsim, cnc_bridge):
        shutil.copytree(Path(package.__file__).parent, home / package.__name__)

    def start(program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments, *LOOPBACK]
        quiet = {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False", "DASK_TEMPORARY_DIRECTORY": str(home)}
        processes.append(subprocess.Popen(command, cwd=home, env={**os.environ, **quiet, "PYTHONPATH": str(home)}))
        return processes[-1]

    start.home = home
    yield start
    for process in processes:
        process.kill()
        process.wait()


def test_workers_without_the_files_give_the_same_runs(project, dask, wait_for, write_part, monkeypatch, tmp_path):
    scheduler = dask("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
    (project / "lib" / "far_imps").mkdir(parents=True)
    (project / "lib" / "far_imps" / "__init__.py").write_text("from far_imps.more import Imp\n")
    (project / "lib" / "far_imps" / "more.py").write_text((project / "imp.py").read_text().replace("test.imp", "a.b"))
    monkeypatch.syspath_prepend(project / "lib")
    for plugin in (project / "imp.py", "far_imps"):
        plantsim.load_plugin(plugin)
    shutil.move(write_part(), project / "parts" / "P1.nc1")
    scenario = project / "ram.yaml"
    text = scenario.read_text().replace("controller: {", "controller: {job: [parts/*.nc1], ")
    scenario.write_text(text.replace("expect: [", "expect: [{pieces: any}, "))
    vary = {"goal": "5,30", "force": "20..100:20"}
    (hooks := project / "drag.py").write_text("def before_step(plant):\n    plant.push('slide_ram', (-1, 0, 0))\n")
    local = plantsim.sweep(scenario, vary, hooks=hooks, workers=1)
    assert len({run.trace for run in local.runs}) == 10 and len({run.failed for run in local.runs}) == 2

    workers, announced = [], dask.home / "scheduler.json"
    wait_for(lambda: announced.exists() and announced.read_text().endswith("}"))
    address = json.loads(announced.read_text())["address"]

    def staff(warning):
        """Only once the sweep has sent its files, and they are gone from this disk."""
        if "no worker" in warning:
            project.rename(tmp_path / "out of reach")
            workers.extend(dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2))

    def kill_one(share, _):
        if share == 0.3:
            workers[0].kill()

    far = plantsim.sweep(scenario, vary, hooks=hooks, scheduler=address, warn=staff, progress=kill_one)
    assert far.runs == local.runs and far.ok and workers[0].wait() == -9

    (tmp_path / "out of reach").rename(project)
    with (dask.home / "plantsim" / "simulation.py").open("a") as file:
        file.write("# another version\n")
    with pytest.raises(plantsim.InputError, match=r"the worker tcp://127.0.0.1:\d+ has plantsim \w+ in place of"):
        plantsim.sweep(scenario, vary, scheduler=address)

    # A scheduler's end gets one line from the sweep, and no traceback from Dask.
    logged = []
    monkeypatch.setattr(logging.getLogger("distributed.client"), "callHandlers", logged.append)
    with Cluster(address, print) as cluster:
        scheduler.kill()
        wait_for(lambda: cluster._client.status != "running")
    assert not [record for record in logged if record.exc_info]


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(plantsim.InputError, match="extra 'dask'"):
        plantsim.sweep("bundled/feed-slip", {"speed": [300]}, scheduler="unused")


def test_a_scheduler_that_does_not_answer_is_named(installed, monkeypatch):
    monkeypatch.setattr("plantsim.sweeping.cluster._CONNECT_LIMIT", 0.2)
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        with pytest.raises(plantsim.InputError, match=f"no Dask scheduler answers at {address}"):
            plantsim.sweep("bundled/feed-slip", {"speed": [300]}, scheduler=address)
