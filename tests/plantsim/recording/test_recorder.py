import gc
import subprocess
import sys
import threading
import time
from math import isnan
from pathlib import Path

import pytest

from plantsim import InputError, Simulation, load_scene
from plantsim.recording import recorder
from plantsim.recording.export import export_csv
from plantsim.recording.reader import open_recording
from plantsim.recording.recorder import Recorder
from plantsim.recording.replay import Replay
from plantsim.recording.summary import summarise
from plantsim.recording.writer import Writer

SHOP = Path(__file__).with_name("shop.yaml")
CHILD = f"""
import os, resource, signal, sys
from pathlib import Path
from plantsim import InputError, Simulation, load_scene
from plantsim.recording.recorder import Recorder
path = Path(sys.argv[1])
simulation = Simulation(load_scene({str(SHOP)!r}), "kinematics")
def go(cycles):
    for cycle in range(1, cycles + 1):
        simulation.advance({{"x.setpoint": cycle / 8}})
"""


def child(code, path):
    return subprocess.run([sys.executable, "-c", CHILD + code, path], capture_output=True, text=True, timeout=120)


def wait_for(condition):
    limit = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < limit
        time.sleep(0.02)


def last_setpoint(recording):
    return list(recording.cycles())[-1].snapshot.values["x.setpoint"]


def test_the_plant_does_the_same_without_a_recorder(worked):
    with Simulation(load_scene(SHOP)) as simulation:
        for actions, recorded in zip(worked.actions[1:170], worked.snapshots[1:170], strict=True):
            simulation.advance(*actions)
            assert simulation.values == recorded.values
        for name, part in recorded.parts.items():
            assert (simulation.world_pose(name) == part.to_world).all()


def test_a_killed_run_opens_up_to_its_last_second(tmp_path):
    path = tmp_path / "recording.mcap"
    assert child("Recorder(simulation, path); go(390); os.kill(os.getpid(), signal.SIGKILL)", path).returncode == -9
    with open_recording(tmp_path) as recording:
        assert 2.9 <= recording.end <= 3.9 and last_setpoint(recording) == round(100 * recording.end) / 8
        assert (recording.cut_off, recording.result) == (True, None)
        assert Replay(recording).status == f"the recording is cut off after {recording.end:g} s"
    with Simulation(load_scene(SHOP), "kinematics") as simulation:
        Recorder(simulation, path).close({})  # the dead run has no hold on the path
    assert [each.name for each in tmp_path.iterdir()] == ["recording.mcap"]


def test_a_full_disk_ends_the_recording_and_not_the_run(tmp_path):
    code = """
resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))
recorder = Recorder(simulation, path)
go(1500)
try:
    recorder.close({})
except InputError as error:
    print(simulation.time, error)
"""
    path = tmp_path / "recording.mcap"
    assert child(code, path).stdout == f"15.0 {path}: cannot be written: File too large; the recording is cut off\n"
    with open_recording(path) as recording:
        assert path.stat().st_size == 60_000 and recording.cut_off
        assert 1 < recording.end < 15 and last_setpoint(recording) == round(100 * recording.end) / 8


def test_what_a_silent_controller_did_reaches_the_disk_and_an_open_replay(start):
    run = start()
    run.go(1)
    replay = Replay(open_recording(run.path))
    assert (replay.end, replay.status) == (0.01, "the recording is still being written")
    run.move("x", 10, 5)
    wait_for(lambda: replay.snapshot() and replay.end == 0.06)
    assert replay.history("x.setpoint", 0, 1)[1].tolist() == [0, 2, 4, 6, 8, 10]
    run.recorder.close({})
    replay.seek(1)
    wait_for(lambda: replay.snapshot() and replay.ended)
    assert run.same(replay.snapshot(), 6) and replay.status == ""
    replay.close()


def test_an_older_recording_outlives_a_run_that_never_began(start, tmp_path):
    (old := tmp_path / "recording.mcap").write_bytes(b"old")
    run = start()
    run.simulation.halt()
    run.recorder.close()
    assert (list(tmp_path.iterdir()), old.read_bytes()) == ([old], b"old")
    start().recorder.close({"ok": True})
    with open_recording(old) as recording:
        assert (recording.end, recording.result) == (0, {"ok": True})


def test_a_second_run_into_one_folder_is_refused(start, tmp_path):
    run = start()
    with Simulation(load_scene(SHOP), "kinematics") as other:
        for _ in ("before the first cycle", "after it"):
            with pytest.raises(InputError, match="another run is recording"):
                Recorder(other, run.path)
            run.go(2)
    run.recorder.close()
    with open_recording(run.path) as recording:
        assert summarise(recording)["warnings"] == ["the run ended without a result"] and recording.end == 0.04
    assert list(tmp_path.iterdir()) == [run.path]


@pytest.fixture
def disk(monkeypatch):
    """Stalls while it is cleared."""
    ready, write = threading.Event(), Writer._write
    ready.set()
    monkeypatch.setattr(Writer, "_write", lambda writer, data: ready.wait(60) and write(writer, data))
    monkeypatch.setattr(recorder, "BACKLOG", 1000)
    yield ready
    ready.set()


def test_realtime_does_not_wait_for_the_disk_and_marks_the_gap(start, disk, tmp_path):
    run = start()
    run.recorder.realtime = True
    disk.clear()
    run.go(10, {"drill.run": True})
    run.move("z", -5)
    run.move("z", 40)
    run.move("p", 12)
    disk.set()
    wait_for(lambda: run.recorder._outbox.waiting == 0)
    run.go(15)
    run.recorder.close({})
    with open_recording(run.path) as recording:
        assert (run.recorder.gaps, recording.notice) == (1, "the recording has a gap, from 0.01 to 0.8 s")
        cycles = {round(100 * each.snapshot.elapsed): each for each in recording.cycles()}
        assert list(cycles) == [0, 1, *range(80, 86)] and [n for n in cycles if cycles[n].after_gap] == [80]
        assert all(run.same(each.snapshot, number) for number, each in cycles.items())
        replay = Replay(recording)
        assert [each.event for each in replay.alarms()] == run.simulation.alarms != []
        replay.seek(0.5)
        assert run.same(replay.snapshot(), 1) and replay.stale and "nothing is recorded here" in replay.status
        replay.step()
        assert run.same(replay.snapshot(), 80) and not replay.stale
        times, values = replay.history("p.setpoint", 0, 1)
        assert times.tolist() == [0, 0.02, 0.8, 0.85] and isnan(values[1]) and values[2] == 12
        export_csv(recording, table := tmp_path / "table.csv", ["p.setpoint"], 0.79, 0.81)
        assert table.read_text().splitlines()[1:] == ["0.79,,,gap", "0.8,0.8,12.0,after gap", "0.81,0.81,12.0,"]


def test_a_run_that_ends_in_a_gap_keeps_its_last_state(start, disk):
    run = start()
    run.recorder.realtime = True
    disk.clear()
    run.move("x", 10)
    disk.set()
    run.recorder.close({})
    with open_recording(run.path) as recording:
        assert recording.gaps == [(0.01, 0.2)] and last_setpoint(recording) == 10


def test_lockstep_waits_for_the_disk(start, disk):
    run = start()
    disk.clear()
    (plant := threading.Thread(target=run.move, args=("x", 100, 250))).start()
    wait_for(lambda: run.recorder._outbox.waiting)
    assert run.simulation.elapsed == 0.01
    disk.set()
    plant.join()
    run.recorder.close({})
    with open_recording(run.path) as recording:
        assert (recording.gaps, recording.end) == ([], 2.5)


def test_nothing_piles_up_in_memory(plant, tmp_path):
    bench = plant(devices=["{name: lamp, type: lamp}"], more="cycle: 0.5\nstep: 0.01", mode="kinematics")
    recording = Recorder(bench, tmp_path / "recording.mcap")
    held = []
    for _ in range(2):
        for cycle in range(1000):
            bench.advance({"lamp.on": bool(cycle % 2)})
        gc.collect()
        held.append(sys.getallocatedblocks())
    recording.close()
    assert held[1] - held[0] < 200  # objects, after 500 more blocks


def test_an_unstable_plant_is_recorded_to_its_end(plant, start):
    plates = "{name: plate, repeat: {count: 2, step: [0, 0, 160]}, shapes: [{box: [2000, 2000, 100]}]}"
    run = start(plant([plates, "{name: block, free: true, position: [0, 0, 80], shapes: [{box: [100, 100, 100]}]}"]))
    run.go(30)
    run.recorder.close({})
    with open_recording(run.path) as recording:
        assert summarise(recording)["alarms"] == {"unstable": 1}
        assert all(run.same(each.snapshot, number) for number, each in enumerate(recording.cycles()))


def test_an_older_result_goes_with_the_older_recording(tmp_path):
    (result := tmp_path / "result.json").write_text('{"ok": true}')
    with Simulation(load_scene(SHOP), "kinematics") as simulation:
        recording = Recorder(simulation, tmp_path / "recording.mcap", outdated=[result])
        assert result.exists()
        simulation.advance()
        assert not result.exists()
        recording.close()
