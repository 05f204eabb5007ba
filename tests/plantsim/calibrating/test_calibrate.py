"""With the real plant. The traces come from closed forms, but for one that is the plant's own export."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import plantsim
from cnc_bridge.plant import SignalInfo
from plantsim.calibrating import calibration
from plantsim.calibrating.replay import by_cycle
from plantsim.calibrating.wiring import Series
from plantsim.cli import main
from plantsim.workers.pool import Workers

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "calibration"
PUSHER, TRACE = EXAMPLE / "pusher.yaml", EXAMPLE / "synthetic-trace.csv"
SLIDE = """
format: 1
step: 0.002
parameters: {force: 100, mass: 10}
nodes:
  - name: carriage
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 5000], max_force: $force}
    mass: $mass
    shapes: [{box: [100, 100, 100]}]
devices:
  - {name: x, type: axis, joint: carriage}
  - {name: eye, type: light_barrier, from: [150, -200, 0], to: [150, 200, 0]}
"""


@pytest.fixture(scope="module", autouse=True)
def shared_worker():
    """One process for all these tests, since to start one costs more than a fit."""

    class Kept(Workers):
        def __exit__(self, *_):
            pass

    pool = Kept(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(calibration, "Workers", lambda count: Workers(count) if count else pool)
        yield
    pool.close()


@pytest.fixture
def slide(tmp_path):
    (path := tmp_path / "slide.yaml").write_text(SLIDE)
    return path


@pytest.fixture
def sprint(tmp_path):
    """A drive of 60 N runs 10 kg after a far setpoint. The rows are uneven, and have a gap."""
    chance = np.random.default_rng(3)
    times = np.r_[0, np.cumsum(chance.uniform(0.004, 0.012, 50))]
    rows = [f"{t + 7:.6f},4,{3 * t**2 + chance.normal(0, 0.002):.5f}\n" for t in times if not 0.2 < t < 0.28]
    (path := tmp_path / "sprint.csv").write_text("time [s],X_SETPOINT [m],Istwert [m]\n" + "".join(rows))
    return path


def test_the_example_s_trace_is_what_its_formula_gives():
    assert TRACE.read_text() == runpy.run_path(str(EXAMPLE / "make_trace.py"))["trace"]()


def test_friction_is_recovered_from_a_noisy_trace(tmp_path, capsys):
    flags = ["--fit", "friction=0.1:0.8", "--set", "step=0.005", "--compare", "Ram_*", "--out", str(tmp_path)]
    assert main(["calibrate", str(PUSHER), str(TRACE), *flags]) == 0
    found = json.loads((tmp_path / "calibration.json").read_text())
    friction, (force,) = found["parameters"]["friction"], found["signals"]
    assert friction["value"] == pytest.approx(0.23, rel=0.05) and friction["low"] < 0.23 < friction["high"]
    assert force["error_before"] > 80 and force["error_after"] == pytest.approx(12, rel=0.15)
    assert f"Use: --set friction={friction['value']}\n" in capsys.readouterr().out
    assert [Path(plot).read_bytes()[:4] for plot in found["plots"]] == [b"\x89PNG"] * 2


def test_the_example_of_the_manual(monkeypatch):
    page = (EXAMPLE.parents[1] / "docs" / "calibrate.md").read_text(encoding="utf-8")
    monkeypatch.chdir(EXAMPLE)
    monkeypatch.setattr(calibration, "Workers", lambda _: Workers(1))  # the shared one is in another folder
    exec(page.split("```python")[1].split("```")[0], names := {})
    assert names["found"].overrides["friction"] == pytest.approx(0.23, rel=0.05)


def test_hooks_take_part_in_a_fit(slide, sprint, tmp_path):
    """The trace shows 60 N, and the hook takes 20 N from the drive."""
    (hooks := tmp_path / "drag.py").write_text("def before_step(plant):\n    plant.push('carriage', (-20, 0, 0))\n")
    found = plantsim.calibrate(slide, sprint, {"force": (30, 200)}, columns={"Istwert": "x.position"}, hooks=hooks)
    assert found.parameters["force"].low < 80 < found.parameters["force"].high < 90


BELT = """
format: 1
step: 0.002
nodes:
  - name: band
    position: [1000, 0, -25]
    joint: {type: prismatic, axis: [1, 0, 0], endless: true}
    shapes: [{box: [2000, 500, 50]}]
  - {name: box, free: true, position: [300, 0, 25], shapes: [{box: [300, 200, 50]}]}
devices:
  - {name: belt, type: belt_conveyor, belt: band, speed: 600, acceleration: 1e6}
  - {name: laser, type: distance_sensor, at: [0, 0, 25], direction: [1, 0, 0]}
"""


def test_a_material_s_friction_from_a_plc_s_log_whose_commands_act_after_their_row(tmp_path):
    """The box slips on the belt that starts under it. A start one cycle early is 8% of its friction."""
    times = 0.01 * np.arange(36)
    distances = 150 + 0.17 * 9810 / 2 * np.maximum(times - 0.05, 0) ** 2 + np.random.default_rng(0).normal(0, 0.3, 36)
    rows = (f"{row * 10},{row >= 5},{distance:.2f}\n" for row, distance in enumerate(distances))
    (trace := tmp_path / "plc.csv").write_text("t [ms],belt.run,laser.distance\n" + "".join(rows))
    (scene := tmp_path / "belt.yaml").write_text(BELT)
    name = "materials.steel.friction"
    unknown, told = (plantsim.calibrate(scene, trace, {name: (0.05, 0.8)}, offset=each) for each in (None, 0.01))
    assert unknown.parameters[name].low < 0.17 < unknown.parameters[name].high
    assert told.overrides[name] == pytest.approx(0.17, rel=0.02)
    assert "'laser.distance' in mm" in told.warnings[0]


def test_an_input_between_two_cycles_takes_effect_at_the_nearer():
    times = 0.001 * np.arange(30)
    early, late = (Series(SignalInfo("on", "bool"), "", times, 1.0 * (times > edge)) for edge in (0.0115, 0.0185))
    assert [by_cycle(each, 0.01, 3).tolist() for each in (early, late)] == [[0, 1, 1], [0, 0, 1]]


def test_a_fit_that_comes_to_nothing_leaves_no_earlier_outcome(tmp_path):
    (earlier := tmp_path / "calibration.json").write_text("{}")
    flags = ["--fit", "friction=0.1:0.8", "--max-runs", "1", "--out", str(tmp_path)]
    assert main(["calibrate", str(PUSHER), str(TRACE), *flags]) == 1 and not earlier.exists()


def test_a_drive_s_force_is_recovered_whatever_the_number_of_workers(slide, sprint):
    one, two = (
        plantsim.calibrate(slide, sprint, {"force": (10, 500)}, columns={"Istwert": "x.position"}, workers=workers)
        for workers in (None, 2)
    )
    assert one.ok and one.overrides["force"] == pytest.approx(60, rel=0.02)  # a step of 2 ms is 0.5% of the run
    assert one.parameters["force"].low < 60 < one.parameters["force"].high
    assert (one.parameters, one.runs) == (two.parameters, two.runs)


def test_force_and_mass_cannot_be_told_apart_by_a_position(slide, sprint, capsys):
    flags = ["--fit", "force=20:200", "--fit", "mass=5:20", "--map", "Istwert=x.position", "--set", "step=0.01"]
    assert main(["calibrate", str(slide), str(sprint), *flags]) == 1
    printed = capsys.readouterr().out
    assert "force is NOT determined: the trace shows only its ratio with mass" in printed and "Use:" not in printed


def test_a_scenario_drives_the_plant_and_a_delay_is_recovered(slide, tmp_path, capsys):
    script = "{script: [{ramp: x.setpoint, to: 200, in: 0.4}]}"
    scenario = tmp_path / "ramp.yaml"
    scenario.write_text(f"format: 1\nscene: slide.yaml\ntime_limit: 9\nset: {{force: 1e5}}\ncontroller: {script}\n")
    rows = "".join(f"{ms};{'WAHR' if ms + 100 > 200 + 73 else 'FALSCH'}\n" for ms in range(0, 280, 4))
    (trace := tmp_path / "eye.csv").write_text(f"Zeit [ms];eye.blocked\n{rows}")
    assert main(["calibrate", str(scenario), str(trace), "--fit", "eye.delay=0:0.2", "--offset=-0.1", "--json"]) == 0
    delay = json.loads(capsys.readouterr().out)["parameters"]["eye.delay"]
    assert delay["low"] < 0.073 < delay["high"] and delay["value"] == pytest.approx(0.073, abs=0.01)


def test_an_export_replays_exactly(slide, tmp_path):
    script = [{"move": "x.setpoint", "to": 150, "speed": 900, "acceleration": 8000}]
    scenario = {"scene": str(slide), "time_limit": 0.4, "set": {"force": 63.0}, "controller": {"script": script}}
    plantsim.run_scenario(plantsim.load_scenario(scenario), out=tmp_path)
    trace = tmp_path / "export.csv"
    assert main(["export", str(tmp_path), "--csv", str(trace)]) == 0
    found = plantsim.calibrate(slide, trace, {"force": (30, 200)}, offset=0)
    assert found.ok and found.overrides["force"] == pytest.approx(63, rel=0.001)
    assert "x.setpoint" in found.inputs and found.warnings == ()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--fit fricton=0.1:0.5", "did you mean 'friction'"),
        ("--fit friction=0.5:0.1", "must rise"),
        ("--fit friction=0,1:0,5", "decimal point"),
        ("--fit friction=0.3", "LOW:HIGH"),
        ("--fit friction=0.1:1 --max-runs 0", "the limit of runs must be 1 or more"),
        ("--fit friction=0.1:50", "with friction=50"),
        ("--fit friction=0.1:1 --unit Ram_Force=mm", "is in mm, but x.force is in N"),
        ("--fit friction=0.1:1 --map Ram_Force=x.froce", "did you mean 'x.force'"),
        ("--fit friction=0.1:1 --map Ram_Force=eye.blocked --unit Ram_Force=", "true or false"),
        ("--fit friction=0.1:1 --compare x.velocity", "no column of the output"),
        ("--fit friction=0.1:1 --unit Time=h", "is the time's unit right"),
    ],
)
def test_bad_input_is_refused(flags, cause, capsys):
    assert main(["calibrate", str(PUSHER), str(TRACE), *flags.split()]) == 2
    assert cause in capsys.readouterr().err


def test_a_mill_is_not_fitted_without_the_stock_that_was_given():
    with pytest.raises(plantsim.InputError, match="give a scenario that has the 'setup'"):
        plantsim.calibrate("mill", TRACE, {"x.max_velocity": (1, 2)}, stock="100x60x20", mode="kinematics")


def test_one_name_stands_for_a_list_of_one():
    with pytest.raises(plantsim.InputError, match=r"no column of the output 'x\.velocity'"):
        plantsim.calibrate(PUSHER, TRACE, {"friction": (0.1, 1)}, compare="x.velocity")
