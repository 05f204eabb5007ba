import json
import re
from pathlib import Path

import pytest
from pytest import approx

from plantsim import Hooks, InputError, Simulation, compare, hooks, load_scene, run
from plantsim.cli import main

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "hooks.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
SCENE = """format: 1
nodes:
  - {name: post}
  - {name: ball, free: true, mass: 2, position: [0, 0, 5000], shapes: [{sphere: 10}]}
  - {name: ram, mass: 50, joint: {type: prismatic, axis: [1, 0, 0], max_force: 5000}}
  - {name: lift, mass: 20, joint: {type: prismatic, axis: [0, 0, 1], max_force: 5000}}
devices:
  - {name: x, type: axis, joint: ram}
  - {name: z, type: axis, joint: lift, servo: true}
"""


@pytest.fixture
def scene(tmp_path):
    (path := tmp_path / "scene.yaml").write_text(SCENE)
    return path


def ran(scene, source, cycles=3, mode="physics"):
    with Simulation(load_scene(scene), mode, hooks=source) as plant:
        for _ in range(cycles):
            plant.advance()
        return plant


def write(tmp_path, code):
    (path := tmp_path / "mine.py").write_text(code)
    return path


@pytest.mark.parametrize("example", [each for each in EXAMPLES if "print(" in each], ids=lambda _: "example")
def test_an_example_prints_what_its_comment_says(example, capsys):
    exec(example, {})
    assert re.findall(r"print\(.*# (.*)", example)[0] in capsys.readouterr().out


def test_the_example_file_drags_on_the_table(tmp_path):
    with Simulation(load_scene("mill"), hooks=write(tmp_path, EXAMPLES[0])) as plant:
        for cycle in range(15):
            plant.advance({"x.setpoint": cycle * 1.0})
        assert plant.values["x.force"] == approx(400 * 0.1, rel=1e-3)


def test_the_example_file_softens_the_spindle(tmp_path):
    (program := tmp_path / "slot.nc").write_text("S9000 M3\nG0 X-5 Y5 Z-2\nG1 X8 F1200\nM30")
    setup = {"stock": "20x10x10@0,0,-10", "grid": 0.5, "tools": ["T1:flat:6"]}
    runs = [run("mill", program=program, setup=setup, hooks=each) for each in (None, write(tmp_path, EXAMPLES[-1]))]
    own, soft = (each.milling.loads for each in runs)
    assert soft.bending.peak - own.bending.peak == approx(1000 * soft.force.peak / 20e6, rel=0.1)  # not quite in line


def test_all_that_a_hook_is_given_is_documented():
    for kind in (getattr(hooks, name) for name in hooks.__all__):
        members = [name for name in {*vars(kind), *getattr(kind, "__annotations__", ())} if not name.startswith("_")]
        assert [name for name in members if not re.search(rf"`{name}\b", PAGE)] == []


def test_hooks_see_every_step_also_at_rest_and_start_anew_at_a_reset(scene, mode):
    seen = []
    calls = {name: lambda plant, name=name: seen.append((name, plant.time)) for name in ("before_step", "after_step")}
    plant = ran(scene, Hooks(setup=lambda plant: seen.clear(), **calls), 30, mode)
    assert seen[-2:] == [("before_step", 0.299), ("after_step", 0.3)]
    assert len(seen) == 600
    plant.reset()
    plant.advance()
    plant.close()
    assert len(seen) == 20
    assert plant.hooks_used == ("setup", "before_step", "after_step")


def test_pushes_add_up_and_last_one_step(scene):
    def before_step(plant):
        plant.push("ball", (0, 0, 2 * 9.81))
        if plant.time == 0.024:
            plant.push("ram", (300, 0, 0))
            plant.push("ram", [200, 0, 0])

    plant = ran(scene, Hooks(before_step=before_step))
    assert plant.values["x.force"] == approx(-500 / 10)
    assert plant.parts[0].position == approx((0, 0, 5), abs=1e-9)


def test_a_law_that_hands_back_the_built_in_answer_changes_nothing(scene):
    def traced(source):
        with Simulation(load_scene(scene), hooks=source) as plant:
            return [(plant.advance({"z.setpoint": 30}), dict(plant.values)) for _ in range(20)]

    assert traced(Hooks(control_law=lambda axis: axis.force, joint_motion=lambda joint: None)) == traced(None)


def test_a_model_of_a_joint_feels_weight_and_pushes(scene):
    def joint_motion(joint):
        acceleration = (joint.motor_force + joint.outside_force) / joint.mass
        return joint.position + (joint.velocity + acceleration * joint.dt) * joint.dt

    plant = ran(scene, Hooks(joint_motion=joint_motion, before_step=lambda p: p.push("lift", (0, 0, -100))), 40)
    assert plant.values["z.force"] == approx(20 * 9.81 + 100, rel=1e-3)
    assert plant.values["z.position"] == approx(0, abs=1e-3)


def test_a_modelled_joint_keeps_to_its_end_stop_and_its_encoder_says_so(scene):
    loaded = load_scene(scene, overrides={"z.servo": {"backlash": 0.01}, "nodes.lift.joint.limits": [-5, 5]})
    with Simulation(loaded, hooks=Hooks(joint_motion=lambda joint: 0.05 * joint.time)) as plant:
        for _ in range(20):
            plant.advance()
        assert plant.values["z.position"] == plant.values["z.load_position"] == approx(5, abs=1e-3)


def test_an_unstable_law_raises_an_alarm(scene):
    plant = ran(scene, Hooks(control_law=lambda axis: -1e9 * axis.position), 50)
    assert [alarm.kind for alarm in plant.alarms] == ["servo_unstable"]


@pytest.mark.parametrize(
    ("code", "line", "cause"),
    [
        ("def after_step(plant):\n    pass\n    1 / 0", 3, "after_step has failed: ZeroDivisionError"),
        ("def before_step(plant):\n    plant.push('rum', (1, 0, 0))", 2, "did you mean 'ram'"),
        ("def before_step(plant):\n    plant.push('post', (1, 0, 0))", 2, "cannot move"),
        ("def before_step(plant):\n    plant.push('ram', (1, float('nan'), 0))", 2, "three finite numbers"),
        ("def before_step(plant):\n    exit()", 2, "SystemExit"),
        ("\ndef control_law(axis):\n    return 'much'", 2, "must be a finite number, not 'much'"),
    ],
)
def test_a_fault_freezes_the_plant_and_names_its_line(scene, tmp_path, code, line, cause):
    plant = ran(scene, write(tmp_path, code))
    (alarm,) = plant.alarms
    assert (alarm.kind, plant.unstable, plant.values["plant.alarm"]) == ("hook", True, True)
    assert f"mine.py:{line}: " in alarm.message
    assert cause in alarm.message


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("x = (", "mine.py:1: the hooks cannot be loaded: SyntaxError"),
        ("x = 1", "it has no hook"),
        (
            "def setup(p): pass\ndef before_steps(p): pass",
            "mine.py:2: before_steps is no hook; did you mean before_step",
        ),
        ("def before_step(): pass", "mine.py:1: the hook before_step must take one argument"),
        ("def after_step(p): yield", "plain function"),
        ("setup = 3", "must be a function"),
        ("def setup(p):\n    p.joint('post')", "mine.py:2: the hook setup has failed"),
        ("def cutting_force(cut): pass", "needs a milling_spindle"),
        ("def control_law(axis): pass", "needs physics mode"),
    ],
)
def test_hooks_that_cannot_work_are_refused(scene, tmp_path, code, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        ran(scene, write(tmp_path, code), mode="kinematics")


def test_the_command_runs_a_file_and_says_so(scene, tmp_path, capsys):
    path = write(tmp_path, "def after_step(plant):\n    if plant.time == 0.015:\n        plant.alarm('mine', 'seen')")
    assert main(["run", str(scene), "--duration", "0.05", "--hooks", str(path), "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    assert [(alarm["time"], alarm["kind"]) for alarm in result["alarms"]] == [(0.015, "mine")]
    assert result["warnings"] == ["hooks take part in this run: after_step"]


LIMP = "def control_law(axis):\n    return 0"


def test_compare_gives_the_drives_modules_to_physics_alone(scene, tmp_path, capsys):
    assert main(["compare", str(scene), "--duration", "0.1", "--hooks", str(write(tmp_path, LIMP)), "--json"]) == 1
    assert any("lift" in each for each in json.loads(capsys.readouterr().out)["differences"])
    with pytest.raises(InputError, match="takes hooks as a file"):
        compare(scene, hooks=Hooks())


def test_scenarios_are_tested_with_hooks(scene, tmp_path, capsys):
    (path := tmp_path / "drops.yaml").write_text(
        "format: 1\ncontroller: none\nscene: scene.yaml\ntime_limit: 0.1\nexpect:\n  - {at_end: z.position < -40}\n"
    )
    assert main(["test", str(path), "--workers", "1", "--hooks", str(write(tmp_path, LIMP))]) == 0
    assert "hooks take part in each run: control_law" in capsys.readouterr().err
    assert main(["test", str(path), "--hooks", str(write(tmp_path, "x = 1"))]) == 2


def test_a_law_that_waits_is_still_asked(scene):
    plant = ran(scene, Hooks(control_law=lambda axis: 0 if axis.time >= 0.3 else None), 35)
    assert plant.values["z.velocity"] == approx(-9810 * 0.0495, rel=0.001)  # less the current loop's lag


def test_the_name_of_a_sawn_node_stands_for_the_piece_that_keeps_it(tmp_path):
    (path := tmp_path / "saw.yaml").write_text("""format: 1
nodes:
  - {name: table, position: [0, 0, -25], material: slick, shapes: [{box: [2000, 600, 50]}]}
  - {name: rod, free: true, position: [0, 0, 5], material: slick, shapes: [{box: [400, 20, 10]}]}
  - {name: bow, mass: 5, joint: {type: prismatic, axis: [0, 0, 1], start: 11, max_force: 5000}}
materials: {slick: {density: 7850, friction: 0}}
devices:
  - {name: saw, type: saw, node: bow, length: 100, run_up: 0}
  - {name: z, type: axis, joint: bow, mode: profile}
""")
    force, seen = [0.0], []
    both = Hooks(
        before_step=lambda plant: plant.push("rod", (force[0], 0, 0)),
        after_step=lambda plant: seen.append(plant.node("rod").pose[0, 3]),
    )
    with Simulation(load_scene(path), hooks=both) as plant:
        for _ in range(100):
            plant.advance({"saw.run": True, "z.setpoint": -1.0})
        assert plant.values["saw.cuts"] == 1
        force[0], start = 1.0, seen[-1]
        for _ in range(10):
            plant.advance()
    mass = 7850 * (0.2 - 0.00125) * 0.02 * 0.01
    assert seen[-1] - start == approx(0.1**2 / 2 / mass, rel=0.02)  # Euler's method adds 1% in 100 steps
