"""What `plantsim serve` says of a silent controller and of its own stall."""

import json
import signal
import subprocess
import sys
import time

import plantsim
from cnc_bridge import Client, Event
from cnc_bridge.operator import Operator
from cnc_bridge.timing import Timing
from cnc_bridge.watchdog import Notice
from plantsim.cli import display
from plantsim.session import Session
from plantsim.timekeeping import Timekeeping

SCENE = "format: 1\nnodes: [{name: way, include: parts/roller-way, with: {count: 2}}]"


def test_a_stall_and_a_silence_reach_the_controller_the_terminal_the_result_and_the_recording(tmp_path):
    (scene := tmp_path / "way.yaml").write_text(SCENE)
    flags = ["--port", "0", "--once", "--json", "--mode", "kinematics", "--watchdog", "0.1", "--out", tmp_path]
    command = [sys.executable, "-m", "plantsim", "serve", scene, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as plant:
        try:
            port = int(plant.stdout.readline().rpartition(":")[2])
            with Client(port=port, clock="realtime") as client, Operator("127.0.0.1", port) as operator:
                plant.send_signal(signal.SIGSTOP)
                time.sleep(0.3)
                plant.send_signal(signal.SIGCONT)
                client.cycle({"way.run": True})
                give_up = time.monotonic() + 60
                while not operator.ping().timing.watchdog_stops and time.monotonic() < give_up:
                    time.sleep(0.02)
                state = client.cycle()
            output, errors = plant.communicate(timeout=60)
        finally:
            plant.kill()
    result, (event,) = json.loads(output), state.events
    assert event.message == "the controller has been silent for 0.1 s: the watchdog stopped way"
    assert f"alarm: {event.message}" in errors and "a cycle has overrun" in errors
    assert (plant.returncode, [alarm["kind"] for alarm in result["alarms"]]) == (1, ["watchdog"])
    timing = result["realtime"]
    assert timing["cycles"] > timing["overruns"] >= state.overruns > 20
    assert timing["skipped"] > 10 and timing["worst_lateness_s"] > 0.2 and timing["watchdog_stops"] >= 1
    assert f"{timing['overruns']} realtime cycles were late" in result["warnings"]
    assert plantsim.rerun(tmp_path).verdict == "identical"


def test_a_silence_at_rest_is_one_warning_and_shows_in_the_viewer_and_the_summary(tmp_path, capsys):
    (scene := tmp_path / "way.yaml").write_text(SCENE)
    with Session(scene, (), (), "kinematics", None, None) as session:
        timekeeping = Timekeeping(session, print)
        timekeeping.update(Timing(cycles=1000, overruns=3, worst_lateness_s=0.02, watchdog_stops=2))
        timekeeping.set_status("Waiting")
        summary = "Real time: 3 of 1000 cycles overran (0.300%), the worst by 20.0 ms, 2 watchdog stops"
        assert session.feed().status == f"Waiting. {summary}"
        for at in (1, 2):
            timekeeping.watchdog(Notice(Event(at, "watchdog", "silent"), alarm=False))
        assert session.feed().status == "Silent"
        result = session.finish()
    assert (result.ok, result.warnings) == (True, ("at 1 s, silent", "3 realtime cycles were late"))
    display.show_result(result)
    assert summary in capsys.readouterr().out
