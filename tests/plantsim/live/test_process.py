"""A viewer in its own process, and the clock that it sets."""

import math
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event as Flag

import pytest

from cnc_bridge.errors import InputError
from plantsim.live import process
from plantsim.live.feed import Feed
from plantsim.live.operating import operate
from plantsim.live.pacing import Pacer
from plantsim.live.process import ViewerProcess
from plantsim.results.result import Trace

pytestmark = pytest.mark.usefixtures("scripted")

WATCH = "parent.ready(); until(lambda: remote.snapshot(contacts=True) is None)"
PAUSE_AND_STEP = """
parent.ready()
clock, now = remote.clock, lambda: remote.snapshot(contacts=True).elapsed
clock.step(70)
until(lambda: now() == 0.7)
clock.step()
until(lambda: now() == 0.71)
clock.set(paused=False, speed=1 / 256)
until(lambda: round(now() * 1000) % 10)  # within a cycle
clock.step()
until(lambda: not round(now() * 1000) % 10)
"""


def push(plant, at_cycle=lambda cycle: None):
    trace = Trace(plant)
    for cycle in range(150):
        at_cycle(cycle)
        plant.advance({"x.setpoint": 300 * (1 - math.cos(math.pi * cycle / 150))})
    assert plant.at("block")[0] > 200
    return trace.digest()


@pytest.mark.parametrize(
    ("script", "pace", "blow", "failure"),
    [
        (WATCH, {"speed": 4}, None, ""),
        (WATCH, {"speed": 4}, signal.SIGSTOP, ""),
        (PAUSE_AND_STEP, {"paused": True}, None, ""),
        (PAUSE_AND_STEP + "import os; os.kill(os.getpid(), 9)", {"paused": True}, None, "was ended by signal 9"),
        (PAUSE_AND_STEP + "parent._pipes.send(b'nonsense'); time.sleep(99)", {"paused": True}, None, "understood"),
    ],
    ids=["watching", "stopped", "stepped and closed", "killed while paused", "talking nonsense"],
)
def test_the_trace_is_the_same_whatever_the_viewer_does(pusher, script, pace, blow, failure):
    with Feed(plant := pusher()) as feed:
        pacer = Pacer(plant, feed, Flag(), **pace)
        with ViewerProcess(feed, [script], Flag(), pacer) as viewer:
            pacer.hold()
            digest = push(plant, lambda cycle: blow and cycle == 70 and os.kill(viewer.pid, blow))
            if pace.get("paused"):
                viewer.wait()
    assert digest == push(pusher())
    assert failure in viewer.failure
    assert bool(failure) == bool(viewer.failure)
    with pytest.raises(ProcessLookupError):
        os.kill(viewer.pid, 0)


def test_the_viewer_gets_the_verdict_and_keeps_to_itself(pusher, capfd):
    script = """
import os, signal
print("noise", flush=True)
os.kill(os.getpid(), signal.SIGINT)
parent.ready()
until(lambda: remote.ended)
sys.exit(f"{remote.status} at {remote.snapshot().elapsed}; {os.nice(0)}, {os.getpgrp() == os.getpid()}")
"""
    with Feed(plant := pusher()) as feed, ViewerProcess(feed, [script], Flag()) as viewer:
        plant.run(0.5)
        feed.end("All is well")
        plant.close()
        viewer.wait()
    assert viewer.failure.endswith(f"status 1: All is well at 0.5; {min(os.nice(0) + 10, 19)}, True")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        (None, "^no OpenGL here$"),
        ("import no_such_library", "status 1: ModuleNotFoundError: No module named 'no_such_library'$"),
        ("", "ended before its window was open"),
        ("import time; time.sleep(99)", "has not opened its window within"),
    ],
)
def test_a_viewer_that_does_not_come_up_is_bad_input(pusher, monkeypatch, program, cause):
    if program is not None:
        monkeypatch.setattr(process, "PROGRAM", ("-c", program))
    if "within" in cause:
        monkeypatch.setattr(process, "START_WITHIN", 0.1)
    script = "parent.fail(Exception('no OpenGL here')); sys.exit(2)"
    with pytest.raises(InputError, match=cause), ViewerProcess(Feed(pusher()), [script], Flag()):
        pass


def test_the_viewer_does_not_outlive_a_killed_parent(pusher, scripted, tmp_path):
    os.mkfifo(fifo := tmp_path / "alive")
    child = f"alive = open({str(fifo)!r}, 'w'); parent.ready(); time.sleep(99)"
    program = f"""
import os, threading, plantsim
from plantsim.live import feed, process
process.PROGRAM = ("-c", {scripted!r})
plant = plantsim.Simulation(plantsim.load_scene({str(pusher().scene.path)!r}), "kinematics")
with process.ViewerProcess(feed.Feed(plant), [{child!r}], threading.Event()):
    os.kill(os.getpid(), 9)
"""
    with open(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK), "rb", 0) as alive:
        assert subprocess.run([sys.executable, "-c", program], timeout=90).returncode == -9
        give_up = time.monotonic() + 60
        while alive.read() is None:  # until its last writer has gone
            assert time.monotonic() < give_up
            time.sleep(0.01)


def test_a_plant_is_operated_by_hand_and_reset_while_paused(pusher):
    script = """
parent.ready()
value = lambda name: remote.snapshot().values[name]
assert [(axis.device, axis.limits) for axis in remote.hand.axes] == [("x", (0, 1500))]
remote.clock.set(paused=False, speed=float("inf"))
remote.hand.write("x.position", 3)
until(lambda: "is an output" in remote.status)
remote.hand.move("x", 1100, 1)
until(lambda: value("eye.blocked") and value("x.position") > 1099.9)
remote.clock.step(0)
remote.hand.reset()
until(lambda: remote.snapshot().time == 0)
assert value("x.position") == 0
remote.hand.write("x.enable", False)
until(lambda: "paused, so x.enable follows" in remote.status)
remote.clock.step(3)
until(lambda: remote.snapshot().time == 0.03)
assert not value("x.ready")
"""
    assert operate(plant := pusher("kinematics"), [script], Flag()) == ""
    assert plant.elapsed > 2


def test_stop_ends_a_pause(pusher, until):
    plant, stop = pusher(), Flag()
    Pacer(plant, Feed(plant), stop, paused=True)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(plant.run, 1)
        until(lambda: plant.elapsed == 0.01)
        assert not running.done()
        stop.set()
    assert plant.elapsed == 1


class Wall:
    """A clock that moves only when it is waited on."""

    now = 0.0

    def wait(self, seconds):
        self.now += seconds + 1e-9


@pytest.fixture
def paced(pusher, monkeypatch):
    def make(speed):
        plant, wall = pusher("kinematics"), Wall()
        pacer = Pacer(plant, Feed(plant), Flag(), speed)
        monkeypatch.setattr("plantsim.live.pacing.monotonic", lambda: wall.now)
        monkeypatch.setattr(pacer._bell, "wait", wall.wait)
        return plant, pacer, wall

    return make


@pytest.mark.parametrize("speed", [1 / 256, 1, 16, math.inf])
def test_the_plant_runs_at_the_speed_that_is_set(paced, speed):
    plant, _, wall = paced(speed)
    plant.run(0.2, {"x.setpoint": 100, "x.profile": True})
    assert wall.now == pytest.approx(0.2 / speed, abs=1e-6)


def test_slow_motion_shows_each_step_for_its_time(paced):
    (plant, _, wall), shown = paced(1 / 256), []
    plant.step_observers.insert(0, lambda: shown.append(wall.now))
    plant.run(0.02, {"x.setpoint": 100, "x.profile": True})
    assert shown == pytest.approx([0.256 * step for step in range(20)], abs=1e-6)


def test_there_is_no_rush_after_a_slow_stretch_or_at_full_speed(paced):
    plant, pacer, wall = paced(1)
    plant.run(0.1)
    wall.now = 100
    plant.run(1)
    assert wall.now == pytest.approx(100.94, abs=1e-6)  # 50 ms are made up, and the cycle that took so long
    pacer.set(paused=False, speed=math.inf)
    plant.run(1)
    pacer.set(paused=False, speed=1)
    plant.run(1)
    assert wall.now == pytest.approx(101.94, abs=1e-6)
