"""Forcing in the simulation, and what recordings keep of it."""

import csv

import pytest
from pytest import approx

import plantsim
from plantsim import InputError, Simulation, load_scene
from plantsim.recording import recorder
from plantsim.recording.export import export_csv
from plantsim.recording.reader import open_recording
from plantsim.recording.recorder import Recorder
from plantsim.recording.summary import summarise
from plantsim.rerunning import rerun

CELL = """
format: 1
parameters: {eye: 150}
nodes:
  - {name: ram, mass: 5, joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 900]}, shapes: [{box: [100, 100, 100]}]}
  - {name: lift, position: [0, 900, 0], mass: 5, inertia: [1, 1, 1], joint: {type: prismatic, axis: [0, 0, 1]}}
devices:
  - {name: x, type: axis, joint: ram, mode: profile, max_acceleration: 20000}
  - {name: z, type: axis, joint: lift, mode: profile, max_acceleration: 20000}
  - {name: eye, type: light_barrier, from: [$eye, -200, 0], to: [$eye, 200, 0]}
  - {name: "red,1", type: lamp}
aliases: {B1: eye.blocked}
"""
LAMP = "red,1.on"


@pytest.fixture
def plant(tmp_path):
    (tmp_path / "cell.yaml").write_text(CELL)
    with Simulation(load_scene(tmp_path / "cell.yaml"), "kinematics") as simulation:
        yield simulation


def go(plant, cycles, changes=None):
    for number in range(cycles):
        plant.advance(None if number else changes)


def test_a_forced_input_holds_against_writes_and_then_takes_the_latest(plant):
    plant.force("x.setpoint", 100)
    go(plant, 20, {"x.setpoint": 30})
    go(plant, 40, {"x.setpoint": 40})
    assert (plant.values["x.setpoint"], plant.values["x.position"]) == (100, approx(100))
    assert (plant.forced, plant.unforced) == ({"x.setpoint": 100}, {"x.setpoint": 40})
    plant.release("x.setpoint")
    go(plant, 60)
    assert (plant.values["x.setpoint"], plant.values["x.position"], plant.forced) == (40, approx(40), {})


def test_a_forced_input_holds_against_a_halt_which_counts_once_it_is_released(plant):
    go(plant, 1, {LAMP: True})
    plant.force(LAMP, True)
    plant.force("x.setpoint", 100)
    go(plant, 5)
    plant.halt()
    go(plant, 60)
    assert (plant.values[LAMP], plant.values["x.position"]) == (True, approx(100))
    plant.release(LAMP)
    assert plant.values[LAMP] is False


def test_the_plant_goes_on_behind_a_forced_output_which_is_right_at_once_on_release(plant):
    plant.force("B1", False)
    plant.force("x.position", -7)
    go(plant, 100, {"x.setpoint": 150})
    assert (plant.values["eye.blocked"], plant.values["x.position"]) == (False, -7)
    assert plant.world_pose("ram")[0, 3] == approx(0.15)
    assert not plant.rig.active
    plant.release("eye.blocked")
    plant.release("x.position")
    assert (plant.values["eye.blocked"], plant.values["x.position"]) == (True, approx(150))


def test_a_forced_conveyor_runs_through_a_halt_but_not_through_an_emergency_stop_or_after_it():
    with Simulation(load_scene("sorting-conveyor"), "kinematics") as plant:
        [stop] = [device.name for device in plant.scene.devices if device.type == "emergency_stop"]
        plant.force("belt.run", True)
        go(plant, 5)
        plant.halt()
        go(plant, 100)
        assert plant.values["belt.running"]
        go(plant, 100, {f"{stop}.press": True})
        assert not plant.values["belt.running"]
        go(plant, 2, {f"{stop}.press": False})
        go(plant, 2, {f"{stop}.reset": True})
        plant.halt()
        go(plant, 20)
        assert (plant.values[f"{stop}.ok"], plant.values["belt.running"]) == (True, False)


def test_forces_outlast_a_reset(plant):
    go(plant, 1, {"x.setpoint": 20})
    plant.force("x.setpoint", 50)
    plant.force("eye.blocked", True)
    plant.reset()
    go(plant, 60)
    assert (plant.values["x.position"], plant.values["eye.blocked"]) == (approx(50), True)
    assert plant.unforced == {"x.setpoint": 0, "eye.blocked": False}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("eye.bloked", True, "did you mean 'eye.blocked'"),
        ("B1", 2, "takes true, false"),
        ("x.position", float("nan"), "finite"),
        ("x.speed", -1, "at least 0"),
        ("eye.rises", 1.5, "whole number"),
    ],
)
def test_a_refused_force_changes_nothing(plant, name, value, cause):
    before = dict(plant.values)
    with pytest.raises(InputError, match=cause):
        plant.force(name, value)
    assert (plant.values, plant.forced, plant.force_warnings) == (before, {}, [])


def test_the_warnings_name_signals_values_and_times_and_stay_short(plant):
    go(plant, 10)
    plant.force("x.speed", 5)
    for _ in range(1000):
        plant.force("B1", True)
        go(plant, 1)
        plant.release("B1")
    speed, eye = plant.force_warnings
    assert speed == "x.speed was forced to 5.0 from 0.1 s to the end"
    assert eye.startswith("eye.blocked was forced to true from 0.1 s to 0.11 s; to true from 0.11 s")
    assert eye.endswith("to 0.15 s; 995 more times until 10.1 s")


def test_a_partial_halt_spares_a_device_only_for_the_input_that_drives_it(plant):
    go(plant, 10, {"x.setpoint": 200, "z.setpoint": 200, LAMP: True})
    plant.halt(spare={"x.enable", "z.setpoint", LAMP})
    go(plant, 90)
    assert plant.values["x.position"] < 60
    assert (plant.values["z.position"], plant.values[LAMP]) == (approx(200), True)


def test_an_alarm_from_outside_comes_with_the_next_cycle(plant):
    plant.alarm("watchdog", "silence")
    assert [event.kind for event in plant.advance()] == ["watchdog"]
    assert plant.values["plant.alarm"]
    assert [event.message for event in plant.alarms] == ["silence"]


def test_the_result_of_a_run_tells_of_forces(plant):
    result = plantsim.run(plant.scene, duration=0.1, mode="kinematics", _observe=lambda each: each.force("B1", True))
    assert "eye.blocked was forced to true from 0 s to the end" in result.warnings


@pytest.fixture
def recorded(plant, tmp_path):
    path = tmp_path / "recording.mcap"
    recording = Recorder(plant, path)
    go(plant, 10, {"x.setpoint": 150, "z.setpoint": 400})
    plant.force("B1", False)
    plant.force(LAMP, True)
    go(plant, 40)
    plant.halt(spare=["x.setpoint"])
    plant.alarm("watchdog", "silence")
    go(plant, 100)
    plant.release("B1")
    go(plant, 10)
    plant.reset()
    go(plant, 300)
    recording.close()
    return path


def test_a_recording_has_the_forces_at_every_moment_and_says_so(recorded):
    with open_recording(recorded) as recording:
        cursor, seen = recording.cursor(), {}
        for cycle in (460, 151, 150, 11, 10):
            cursor.go(cycle)
            seen[cycle] = cursor.snapshot().unforced
        cursor.go(150)
        actual = cursor.snapshot().actual(recording.layout.outputs)
        assert (actual["eye.blocked"], actual[LAMP]) == (True, True)
        assert summarise(recording)["forced"] == ["eye.blocked", LAMP]
        assert recording.notice == f"signals were forced in this run: eye.blocked, {LAMP}"
    lamp = {LAMP: False}
    assert seen == {10: {}, 11: lamp | {"eye.blocked": False}, 150: lamp | {"eye.blocked": True}, 151: lamp, 460: lamp}


def test_exported_rows_name_what_is_forced(recorded, tmp_path):
    with open_recording(recorded) as recording:
        export_csv(recording, tmp_path / "out.csv", ["B1"])
    rows = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))[1:]
    assert [rows[cycle][2:] for cycle in (10, 150, 151, 161)] == [
        ["0", ""],
        ["0", f"forced eye.blocked + forced {LAMP}"],
        ["1", f"forced {LAMP}"],
        ["0", f"reset + forced {LAMP}"],
    ]


def test_a_rerun_repeats_forces_partial_halts_and_alarms_and_looks_behind_a_force(recorded):
    same = rerun(recorded)
    assert (same.verdict, same.cycles) == ("identical", 460)
    assert "eye.blocked was forced to false from 0.1 s to 1.5 s" in same.warnings
    moved = rerun(recorded, overrides={"eye": 500})
    assert "eye.blocked behind its force" in [each.name for each in moved.differences]


def test_a_force_that_began_in_a_gap_is_known_after_it(plant, tmp_path, monkeypatch):
    recording = Recorder(plant, tmp_path / "recording.mcap")
    recording.realtime = True
    go(plant, 5)
    with monkeypatch.context() as patch:
        patch.setattr(recorder, "BACKLOG", -1)
        go(plant, 2)
        plant.force("B1", True)
        go(plant, 2)
    go(plant, 20)
    recording.close()
    with open_recording(tmp_path) as opened:
        assert (len(opened.gaps), list(opened.forced)) == (1, ["eye.blocked"])
