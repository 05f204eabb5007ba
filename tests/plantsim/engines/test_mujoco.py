"""The second engine, beyond what the validation suite asks of it."""

import json
import subprocess
import sys
from math import cos, radians, sin, sqrt

import pytest
from pytest import approx

from plantsim import InputError, Simulation, load_scene
from plantsim.cli import main
from plantsim.engines.bodies import loose_part
from plantsim.engines.engine import Pull
from plantsim.geometry import mass
from plantsim.geometry.convex import Box
from plantsim.geometry.transform import translation

G = 9.81
FLOOR = "{name: floor, position: [0, 0, -50], shapes: [{box: [4000, 4000, 100]}]}"
SCALE = "{name: scale, type: force_sensor, node: floor, direction: [0, 0, -1]}"
HINGE = "type: revolute, axis: [0, 0, 1]"


def cube(z=50, name="cube", x=0):
    return f"{{name: {name}, free: true, mass: 10, position: [{x}, 0, {z}], shapes: [{{box: [100, 100, 100]}}]}}"


@pytest.fixture
def mujoco(plant):
    def make(nodes, devices=(), more=""):
        bench = plant(nodes, devices, f"physics_engine: mujoco\n{more}")
        assert type(bench.rig.engine).__name__ == "MuJoCoEngine"
        return bench

    return make


@pytest.fixture
def dropped(tmp_path):
    path = tmp_path / "drop.yaml"
    path.write_text(f"format: 1\nnodes: [{FLOOR}, {cube(60)}]\ndevices: [{SCALE}]")
    return str(path)


def test_the_result_names_the_engine_and_a_rerun_uses_the_recorded_one(dropped, tmp_path, capsys):
    def answer(*words):
        return main([*words, "--json"]), json.loads(capsys.readouterr().out)

    run, recording = ("run", dropped, "--duration", "0.2"), str(tmp_path / "out" / "recording.mcap")
    status, result = answer(*run, "--engine", "mujoco", "--out", str(tmp_path / "out"))
    assert (status, result["engine"]) == (0, "mujoco")
    assert answer(*run)[1]["engine"] == "pybullet"
    assert answer(*run, "--mode", "kinematics", "--set", "physics_engine=mujoco")[1]["engine"] is None
    assert answer("check", recording)[1]["engine"] == "mujoco"
    assert answer("rerun", recording)[0] == 0
    assert answer("rerun", recording, "--engine", "pybullet")[0] == 1


def test_the_argument_leaves_the_scene_as_it_is(dropped):
    scene = load_scene(dropped)
    with Simulation(scene, engine="mujoco") as simulation:
        assert (simulation.engine, scene.physics_engine) == ("mujoco", "pybullet")
    with pytest.raises(InputError, match="did you mean 'mujoco'"):
        Simulation(scene, engine="mujoko")
    with pytest.raises(InputError, match="kinematics mode has none"):
        Simulation(scene, "kinematics", engine="mujoco")


def test_kinematics_mode_takes_no_engine(dropped, capsys):
    assert main(["run", dropped, "--duration", "1", "--mode", "kinematics", "--engine", "mujoco"]) == 2
    assert "is for physics mode" in capsys.readouterr().err
    main(["analyze", "cartesian-robot", "--duration", "0.1", "--engine", "mujoco"])
    assert "add --mode physics" in capsys.readouterr().err


def test_without_mujoco_it_says_how_to_get_it(dropped):
    code = "import sys; sys.modules['mujoco'] = None; from plantsim.cli import main; sys.exit(main(sys.argv[1:]))"
    words = [sys.executable, "-c", code, "run", dropped, "--duration", "1", "--engine", "mujoco"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "plantsim[mujoco]" in done.stderr and "Traceback" not in done.stderr


def test_parts_come_change_their_mass_and_go(mujoco):
    bench = mujoco([FLOOR, cube()], [SCALE])
    world, engine, box = bench.rig.world, bench.rig.engine, Box((0.1, 0.1, 0.1))
    bench.run(0.2)
    assert engine.idle and bench["scale.force"] == approx(10 * G)
    world.add_part(loose_part("top", translation((0, 0, 0.15)), (box,), bench.scene.steel, box.inertial().scaled(5000)))
    bench.run(0.2)
    assert bench["scale.force"] == approx(15 * G)
    lower, top = world.parts
    engine.carry("test", top, mass.centred(3, 1e-4, 1e-4, 1e-4))
    bench.run(0.2)
    assert sum(contact.force[2] for contact in engine.contacts(top.frames[0])) == approx(8 * G)
    world.remove_part(lower)
    bench.run(0.1)
    assert engine.motion_of(top).linear == approx([0, 0, -0.1 * G])
    engine.carry("test", top, mass.NOTHING)  # in its fall, which goes on
    bench.run(0.02)
    assert engine.motion_of(top).linear == approx([0, 0, -0.12 * G])
    bench.run(0.3)
    assert (top.position[2], bench["scale.force"]) == approx((0.05, 5 * G), rel=1e-4)


def test_a_ram_wakes_a_row_of_parts_and_oil_and_a_jam_show_in_its_force(mujoco):
    slide = "joint: {type: prismatic, axis: [1, 0, 0], max_force: 500}, material: slick"
    ram = f"{{name: ram, mass: 5, position: [-101, 0, 30], {slide}, shapes: [{{box: [100, 100, 40]}}]}}"
    axis = "{name: x, type: axis, joint: ram, mode: profile, max_velocity: 50}"
    bench = mujoco([FLOOR, ram, cube(), cube(name="next", x=101)], [axis], "materials: {slick: {friction: 0}}")
    engine, world = bench.rig.engine, bench.rig.world
    bench.run(0.2)
    assert engine.idle
    bench.run(0.2, {"x.setpoint": 500})
    assert (bench.at("next")[0] - bench["x.position"], bench["x.force"]) == approx((99, 0.3 * 20 * G), rel=1e-3)
    engine.scale_friction(world.frames["floor"], 0.5)
    bench.run(0.05)
    assert bench["x.force"] == approx(0.15 * 20 * G, rel=1e-3)
    engine.jam(world.joints["ram"], True)
    engine.weaken(world.joints["ram"], 0.2)
    bench.run(0.05)
    assert (bench["x.velocity"], bench["x.force"]) == approx((0, 100))


def test_the_force_on_a_part_that_slides_ever_faster_is_steady(mujoco):
    slide = "joint: {type: prismatic, axis: [1, 0, 0]}, material: slick, shapes: [{box: [100, 100, 40]}]"
    ram = f"{{name: ram, mass: 5, position: [-100, 0, 30], {slide}}}"
    bench = mujoco([FLOOR, ram, cube()], ["{name: x, type: axis, joint: ram}"], "materials: {slick: {friction: 0}}")
    forces = [(bench.advance({"x.setpoint": cycle**2 / 10}), bench["x.force"])[1] for cycle in range(1, 16)]
    assert forces[5:] == approx([15 * 2 + 0.3 * 10 * G] * 10, rel=1e-3)


def test_a_bounce_within_one_step_is_seen(mujoco):
    more = "materials: {steel: {restitution: 0.8}}\nmust_not_touch: [[parts, floor]]"
    bench = mujoco([FLOOR, cube(150)], more=more)
    bench.run(0.16)
    assert [alarm.time for alarm in bench.alarms] == [approx(sqrt(0.2 / G), abs=0.001)]


def test_a_pull_lifts_a_part(mujoco):
    bench = mujoco([FLOOR, cube()])
    world = bench.rig.world
    bench.run(0.2)
    centre, up = translation((0, 0, 0.05))[:3, 3], translation((0, 0, 20 * G))[:3, 3]
    bench.rig.engine.pull("test", [Pull(world.parts[0], world.ground, centre, up)])
    bench.run(0.1)
    assert bench.rig.engine.motion_of(world.parts[0]).linear == approx([0, 0, 0.1 * G], abs=1e-3)


@pytest.mark.parametrize("speed", [20, 500])
def test_a_box_crosses_to_a_belt_at_the_same_level(mujoco, speed):
    joint = "mass: 20, joint: {type: prismatic, axis: [1, 0, 0], endless: true}, shapes: [{box: [1000, 300, 100]}]"
    belts = [f"{{name: b{index}, position: [{x}, 0, -50], {joint}}}" for index, x in enumerate((-445, 555))]
    drives = [f"{{name: c{i}, type: belt_conveyor, belt: b{i}, speed: {speed}, acceleration: 2000}}" for i in (0, 1)]
    bench = mujoco([*belts, cube()], drives)
    bench.run(0.5, {"c0.run": True, "c1.run": True})
    assert bench.at("cube") == approx([1000 * bench.rig.world.joints["b0"].position, 0, 50], abs=0.01)
    assert bench.at("cube")[0] > 9


def test_a_belt_follows_its_drum_and_a_spring_rests_on_its_stop(mujoco):
    drum = f"{{name: drum, mass: 1, joint: {{{HINGE}}}}}"
    follows = "endless: true, follows: {joint: drum, ratio: 2}"
    belt = f"{{name: belt, mass: 5, joint: {{type: prismatic, axis: [1, 0, 0], {follows}}}}}"
    sprung = "stiffness: 100, damping: 20, rest: 50, limits: [0, 10]"
    flap = f"{{name: flap, mass: 1, joint: {{type: prismatic, axis: [1, 0, 0], {sprung}}}}}"
    bench = mujoco([drum, belt, flap], ["{name: m, type: axis, joint: drum}"])
    bench.move("m", 20)
    joints = bench.rig.world.joints
    assert (joints["belt"].position, joints["flap"].position) == approx((0.04, 0.01), abs=1e-6)


def slider_crank(mujoco, driven="crank"):
    inertia = "inertia: [0.01, 0.01, 0.01]"
    joint = f"{{{HINGE}, start: -78}}"
    rod = f"{{name: rod, position: [100, 0, 0], mass: 1, {inertia}, joint: {joint}}}"
    nodes = [
        f"{{name: crank, mass: 1, {inertia}, joint: {{{HINGE}, start: 60}}, children: [{rod}]}}",
        "{name: slider, mass: 50, joint: {type: prismatic, axis: [1, 0, 0], start: 330}}",
    ]
    loop = "{name: pin, type: hinge, between: [rod, slider], at: [300, 0, 0], to: [0, 0, 0], axis: [0, 0, 1]}"
    return mujoco(nodes, [f"{{name: x, type: axis, joint: {driven}}}"], f"loops: [{loop}]")


def test_a_slider_crank_has_the_stroke_and_the_lever_of_its_closed_form(mujoco):
    def stroke(angle):
        return 0.1 * cos(angle) + sqrt(0.3**2 - (0.1 * sin(angle)) ** 2)

    bench, angle = slider_crank(mujoco), radians(250)
    bench.move("x", 250)
    bench.rig.engine.push("test", bench.rig.world.joints["slider"].child, (100.0, 0.0, 0.0), (0.3, 0.0, 0.0))
    bench.run(0.05)
    assert bench.at("slider")[0] == approx(1000 * stroke(angle), abs=1e-4)
    assert bench["x.force"] == approx(-100 * (stroke(angle + 1e-6) - stroke(angle)) / 1e-6, rel=1e-4)


def test_a_slider_that_is_driven_past_its_dead_point_swings_back_with_its_loop_closed(mujoco):
    bench = slider_crank(mujoco, "slider")
    assert 340 < max(bench.trace("x.position", 0.05, {"x.setpoint": 500})) <= 400
    assert bench.rig.world.closures[0].gap() < 1e-8 and not bench.alarms


def test_a_part_that_is_wedged_raises_the_alarm(mujoco):
    bench = mujoco([FLOOR, "{name: roof, position: [0, 0, 130], shapes: [{box: [900, 900, 100]}]}", cube(40)])
    bench.run(0.3)
    assert [(alarm.kind, alarm.nodes) for alarm in bench.alarms] == [("unstable", ("cube",))]


def test_a_sheet_that_is_pressed_flat_raises_the_alarm(mujoco):
    sheet = "{name: sheet, free: true, position: [0, 0, 0.5], shapes: [{box: [20, 20, 1]}]}"
    joint = "joint: {type: prismatic, axis: [0, 0, -1]}"
    ram = f"{{name: ram, mass: 50, position: [0, 0, 51], {joint}, shapes: [{{box: [200, 200, 100]}}]}}"
    bench = mujoco([FLOOR, sheet, ram], ["{name: z, type: axis, joint: ram, mode: profile, max_velocity: 50}"])
    bench.run(0.4, {"z.setpoint": 30})
    assert [(alarm.kind, alarm.nodes) for alarm in bench.alarms] == [("unstable", ("sheet",))]


def test_a_part_that_is_thrown_off_raises_the_alarm_unless_something_struck_it(mujoco):
    ram = "{name: ram, mass: 5, joint: {type: prismatic, axis: [1, 0, 0]}, shapes: [{box: [100, 100, 100]}]}"
    bench = mujoco([ram, cube(0, x=200)], ["{name: x, type: axis, joint: ram}"], "gravity: [0, 0, 0]")
    bench.run(0.05, {"x.setpoint": 300})
    assert bench.rig.engine.motion_of(bench.rig.world.parts[0]).linear[0] > 40 and not bench.alarms
    bench = mujoco([cube()])
    bench.run(0.05)
    bench.rig.engine._stepper.solver.qvel[2] = 80.0  # no scene is known that makes the solver do this
    bench.run(0.02)
    assert [(alarm.nodes, "thrown off" in alarm.message) for alarm in bench.alarms] == [(("cube",), True)]


def test_a_tube_on_turning_rolls_runs_at_their_surface_speed(mujoco):
    def lying(radius, length):
        return f"shapes: [{{cylinder: [{radius}, {length}], rotation: [90, 0, 0]}}]"

    hinge = "joint: {type: revolute, axis: [0, 1, 0]}"
    rolls = [f"{{name: r{i}, position: [{x}, 0, -120], {hinge}, {lying(50, 400)}}}" for i, x in enumerate((-90, 90))]
    axis = "{name: m, type: axis, joint: r0, mode: profile, max_velocity: 90, max_acceleration: 900}"
    bench = mujoco([*rolls, f"{{name: tube, free: true, position: [0, 37, 0], {lying(100, 300)}}}"], [axis])
    bench.run(0.25, {"m.setpoint": 1000})
    spin = bench.rig.engine.motion_of(bench.rig.world.parts[0]).angular
    assert spin == approx([0, -radians(45), 0], abs=1e-4)  # it sinks by 3 µm, which takes 0.003% off its radius
    assert bench.at("tube") == approx([0, 37, 0], abs=0.005)


def test_a_grain_of_a_hull_lies_on_the_floor(mujoco):
    grain = "{hull: [[0, 0, 0], [0.01, 0, 0], [0, 0.01, 0], [0, 0, 0.01]]}"
    bench = mujoco([FLOOR, f"{{name: grain, free: true, shapes: [{grain}]}}"])
    bench.run(0.05)
    assert bench.at("grain") == approx([0, 0, 0], abs=0.001)


def test_a_part_slides_on_against_its_kinetic_friction_while_the_model_is_made_anew(mujoco):
    more = "gravity: [3.5, 0, -9.81]\nmaterials: {steel: {static_friction: 0.6}}"
    bench = mujoco([FLOOR, cube(name="other", x=-500), cube()], more=more)
    engine, (other, part) = bench.rig.engine, bench.rig.world.parts
    engine.push("test", part, (100.0, 0.0, 0.0), (0.0, 0.0, 0.01))
    bench.run(0.02)
    engine.push("test", part, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
    before = engine.motion_of(part).linear[0]
    for _ in range(12):  # for longer than it takes to fall asleep
        engine.reweigh(other)
        bench.run(0.01)
    assert engine.motion_of(part).linear[0] - before == approx(0.12 * (3.5 - 0.3 * G), rel=0.01)


@pytest.mark.parametrize("room", [30_000, 100_000])
def test_too_many_contacts_raise_the_alarm(mujoco, monkeypatch, room):
    monkeypatch.setattr("plantsim.engines.mujoco.model._ARENA", room)
    monkeypatch.setattr("plantsim.engines.mujoco.model._ARENA_PER_GEOM", 0)
    bench = mujoco([FLOOR, *(cube(name=f"cube{index}", x=100 * index) for index in range(12))])
    bench.run(0.02)
    assert ["has room for" in alarm.message for alarm in bench.alarms] == [True]
