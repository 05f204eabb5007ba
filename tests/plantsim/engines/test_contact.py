"""What the engine adds to PyBullet's contacts, where several bodies share it."""

from math import cos, radians, sin, sqrt

import numpy as np
import pytest
from pytest import approx

from plantsim import InputError

G = 9.81
FLOOR = "{name: floor, position: [0, 0, -50], shapes: [{box: [8000, 8000, 100]}]}"


def block(name="block", at=(0, 0, 25), more=""):
    return f"{{name: {name}, free: true, position: {list(at)}, shapes: [{{box: [200, 200, 50]}}], {more}}}"


def acceleration(bench, name):
    """Along x, in m/s², once any breakaway is over."""
    places = []
    for _ in range(3):
        bench.run(0.2)
        places.append(bench.at(name)[0] / 1000)
    return (places[0] - 2 * places[1] + places[2]) / 0.04


def force_on(bench, name):
    return sum(contact.force for contact in bench.rig.engine.contacts(bench.rig.world.frames[name]))


def test_one_part_slides_on_a_floor_on_which_another_sticks(plant):
    materials = (
        "materials: {steel: {friction: 0.2, static_friction: 0.5}, oily: {friction: 0.05, static_friction: 0.1}}"
    )
    nodes = [FLOOR, block(), block("oily", (0, 500, 25), "material: oily")]
    bench = plant(nodes, more=f"{materials}\ngravity: [4.5, 0, {-G}]")
    assert acceleration(bench, "oily") == approx(4.5 - sqrt(0.2 * 0.05) * G, rel=0.001)
    assert bench.at("block")[0] == approx(0, abs=0.02)


def test_a_part_sticks_on_one_that_slides(plant):
    """The sled's friction on the floor is 0.35, which the rider can follow only with its static friction."""
    materials = "materials: {steel: {friction: 0.35}, rider: {friction: 0.1, static_friction: 0.6}}"
    nodes = [FLOOR, block(), block("rider", (0, 0, 75), "material: rider")]
    bench = plant(nodes, more=f"{materials}\ngravity: [5, 0, {-G}]")
    assert acceleration(bench, "block") == approx(5 - 0.35 * G, rel=0.005)
    assert bench.at("rider")[0] == approx(bench.at("block")[0], abs=0.1)


def test_the_floor_feels_friction_against_the_slip_when_that_is_askew(plant):
    heading = np.array([cos(radians(35)), sin(radians(35))])
    bar = "{name: bar, free: true, mass: 10, position: [0, 0, 25], shapes: [{box: [1500, 80, 50]}]}"
    bench = plant([FLOOR, bar], more=f"gravity: [{5 * heading[0]}, {5 * heading[1]}, {-G}]")
    bench.run(0.5)
    assert force_on(bench, "floor") == approx([*(0.3 * 10 * G * heading), -10 * G], rel=0.01)


def test_a_part_that_has_slid_askew_does_not_set_off_when_it_is_oiled(plant):
    bench = plant([FLOOR, "{name: bar, free: true, mass: 30, position: [0, 0, 50], shapes: [{box: [600, 100, 100]}]}"])
    engine, frame = bench.rig.engine, bench.rig.world.frames["bar"]
    for force, seconds in (((0, 0, 0), 0.05), ((200, 200, 0), 0.05), ((0, 0, 0), 0.15)):
        engine.push("hand", frame.body, force, (0, 0, 0.01))
        bench.run(seconds)
    stopped = bench.at("bar")
    engine.scale_friction(frame, 0.001)
    bench.run(0.1)
    assert stopped[0] > 10
    assert bench.at("bar") == approx(stopped, abs=0.005)  # mm that it may creep in the solver


SOFT = "materials: {rubber: {stiffness: 1e5, damping: 500}}"
PAD = FLOOR.replace("{name", "{material: rubber, name")


def test_a_ball_and_a_block_on_one_soft_floor_each_sink_by_their_weight(plant):
    ball = "{name: ball, free: true, mass: 10, position: [1000, 0, 50], shapes: [{sphere: 50}]}"
    bench = plant([PAD, ball, block(more="mass: 20")], more=SOFT)
    bench.run(1)
    sunk = (50 - bench.at("ball")[2], 25 - bench.at("block")[2])
    assert sunk == approx((10 * G / 100, 20 * G / 100), rel=0.01)


def test_a_soft_part_that_has_left_leaves_the_next_one_rigid(plant):
    parts = "[{name: steel, mass: 100, shapes: [{box: [200, 200, 50]}]}]"
    devices = [
        "{name: out, type: sink, size: [900, 900, 900]}",
        f"{{name: in, type: feeder, at: [2000, 0, 300], parts: {parts}}}",
    ]
    bench = plant([FLOOR, block(more="material: rubber")], devices, SOFT)
    bench.run(0.05)
    bench.run(0.05, {"out.take": True})
    bench.run(1, {"in.request": True})
    assert (bench.alarms, bench.at("steel_1")[2]) == ([], approx(25, abs=0.02))


@pytest.mark.parametrize("force", [5000, 50000])
def test_a_pusher_that_stalls_a_block_against_a_wall_holds_it_there(plant, force):
    """The limit is that of docs/physics.md, for up to 650 times the block's weight."""
    wall = "{name: wall, position: [150, 0, 100], shapes: [{box: [100, 600, 200]}]}"
    cube = "{name: cube, free: true, position: [0, 0, 50], shapes: [{box: [100, 100, 100]}]}"
    ram = f"""{{name: ram, mass: 20, position: [-120, 0, 55], shapes: [{{box: [100, 200, 80]}}],
        joint: {{type: prismatic, axis: [1, 0, 0], limits: [0, 300], max_force: {force}}}}}"""
    bench = plant([FLOOR, wall, cube, ram], ["{name: p, type: pusher, joint: ram}"])
    bench.run(3, {"p.extend": True})
    assert (bench.alarms, bench.at("cube")) == ([], approx((50, 0, 50), abs=0.3))


def test_a_step_that_is_cut_at_an_impact_keeps_other_forces_and_motions_true(plant):
    lift = "{name: lift, position: [2000, 0, 500], mass: 10, joint: {type: prismatic, axis: [0, 0, 1], max_force: 120}}"
    bench = plant(
        [FLOOR, lift, block(at=(0, 0, 525), more="mass: 10")],
        ["{name: z, type: axis, joint: lift, mode: profile, max_velocity: 100}"],
        "cycle: 0.001",
    )
    force_on(bench, "floor")
    bench.run(0.25, {"z.setpoint": 1000})
    impulse = 0.0
    for _ in range(150):  # it lands at 0.319 s
        bench.advance()
        impulse -= 0.001 * force_on(bench, "floor")[2] if bench.at("block")[2] < 26 else 0
        assert (bench["z.force"], bench["z.velocity"]) == approx((10 * G, 100), rel=0.001)
    assert impulse == approx(10 * G * 0.4, rel=0.001)


def test_a_fast_ram_strikes_a_thin_sheet_and_does_not_pass_it(plant):
    ram = "{name: ram, mass: 500, joint: {type: prismatic, axis: [1, 0, 0]}, shapes: [{box: [2, 300, 300]}]}"
    sheet = "{name: sheet, free: true, position: [2003, 0, 0], shapes: [{box: [1, 200, 200]}]}"
    axis = "{name: x, type: axis, joint: ram, mode: profile, max_velocity: 8000, max_acceleration: 40000}"
    bench = plant([ram, sheet], [axis], "gravity: [0, 0, 0]")
    bench.run(0.5, {"x.setpoint": 9000})
    assert 1.45 < bench.at("sheet")[0] - bench["x.position"] < 10


@pytest.mark.parametrize(
    ("material", "cause"),
    [
        ("friction: 0.4, static_friction: 0.3", "cannot be below"),
        ("damping: 10", "needs a 'stiffness'"),
        ("stiffness: 1e5, restitution: 0.5", "has no 'restitution'"),
    ],
)
def test_a_material_that_contradicts_itself_is_refused(plant, material, cause):
    with pytest.raises(InputError, match=f"yaml:2: .*{cause}"):
        plant([FLOOR], more=f"materials: {{steel: {{{material}}}}}")


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("limits: [0, 5]}", "without limits"),
        ("}, children: [{name: b, joint: {type: revolute, axis: [0, 0, 1]}}]", "no joint can be mounted on 'belt'"),
    ],
)
def test_an_endless_joint_has_no_limits_and_carries_no_joint(plant, more, cause):
    with pytest.raises(InputError, match=cause):
        plant([f"{{name: belt, joint: {{type: prismatic, axis: [1, 0, 0], endless: true, {more}}}"])
