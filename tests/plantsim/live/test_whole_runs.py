"""Whole runs, with the real window and the real commands."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event as Flag

import pytest

import plantsim
from cnc_bridge import Client
from plantsim import running
from plantsim.live.connecting import connect
from plantsim.live.pacing import Pacer
from plantsim.live.process import ViewerProcess
from plantsim.session import Session
from plantsim.viewer.launch import arguments_for
from plantsim.viewer.options import ViewOptions

SCENE, DURATION = "sorting-conveyor", 2
OPTIONS = ViewOptions(size=(640, 480), overlays=("sensors", "contacts"))


@pytest.fixture(scope="module")
def unwatched():
    return plantsim.run(SCENE, duration=DURATION).trace


def test_a_run_is_the_same_in_a_window(xvfb, unwatched):
    command = [sys.executable, "-m", "plantsim", "run", SCENE, "--duration", str(DURATION), "--json"]
    done = subprocess.run(
        [*command, "--view", "--size", "640x480", "--speed", "4"],
        env={**os.environ, "DISPLAY": xvfb},
        capture_output=True,
        timeout=180,
    )
    assert b"viewer" not in done.stderr
    assert json.loads(done.stdout)["trace"] == unwatched


def test_a_run_is_the_same_when_its_window_pauses_steps_freezes_and_is_killed(xvfb, unwatched, until, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)
    stop = Flag()

    def press(key):
        subprocess.run(["xdotool", "mousemove", "320", "200", "key", key], check=True, timeout=60)

    with Session(SCENE, (), (), "physics", None, None) as session:
        plant, feed = session.simulation, session.feed()
        pacer = Pacer(plant, feed, stop, speed=1 / 256, paused=True)
        with ViewerProcess(feed, arguments_for(OPTIONS), stop, pacer) as viewer, ThreadPoolExecutor() as pool:
            try:
                pacer.step(100)
                pacer.hold()
                result = pool.submit(running.carry_out, session, DURATION, False, stop, None, pacer)
                until(lambda: plant.elapsed == 1)
                press("period")
                until(lambda: plant.elapsed == 1.01)
                press("space")
                until(lambda: not pacer.paused)
                os.kill(viewer.pid, signal.SIGSTOP)
                frozen_at = plant.elapsed
                until(lambda: plant.elapsed > frozen_at + 0.0015)
                assert not result.done()
                os.kill(viewer.pid, signal.SIGKILL)
                assert result.result(60).trace == unwatched  # what is left would take four minutes in slow motion
            finally:
                stop.set()
            until(viewer.gone.is_set)
    assert viewer.failure.startswith("the viewer was ended by signal 9")


def test_serve_gives_the_same_result_with_watchers_and_tells_them_of_it(pusher, until):
    scene = str(pusher().scene.path)

    def drive(host, port, visit):
        visit(host, port)
        with Client(host, port) as controller:
            for cycle in range(120):
                controller.cycle({"x.profile": True, "x.setpoint": 500})
                if cycle % 50 == 20:
                    visit(host, port)

    def visit(host, port):
        watchers.append(connect(host, port, 60))
        watchers[-1].snapshot(contacts=True)
        statuses.append(watchers[-1].status)
        connect(host, port, 60).close()

    watchers, statuses = [], []
    command = [sys.executable, "-m", "plantsim", "serve", scene, "--port", "0", "--once"]
    with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE, text=True) as server:
        try:
            host, port = server.stdout.readline().split()[-1].split(":")
            drive(host, int(port), visit)
            watched = json.loads(server.communicate(timeout=60)[0])
        finally:
            server.kill()
    with ThreadPoolExecutor() as pool:
        alone = plantsim.serve(scene, port=0, once=True, listening=lambda *at: pool.submit(drive, *at, lambda *_: None))
    assert (watched["trace"], watched["simulated_s"]) == (alone.trace, 1.2)
    assert statuses == ["Waiting for a controller", "", ""]
    until(lambda: all(each.ended for each in watchers))
    assert [(each.snapshot().elapsed, each.stale) for each in watchers] == [(1.2, False)] * 3
    assert watchers[0].status == "The run has ended: OK"
