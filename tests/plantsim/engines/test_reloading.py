"""A body that is taken out of Bullet and loaded again must go on as if it had stayed."""

import gc

import numpy as np
from pytest import approx

from plantsim.engines.bullet import parking, renewal
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.library import bullet

FLOOR = "{name: floor, position: [0, 0, -50], shapes: [{box: [4000, 2000, 100]}]}"
BLOCK = "{name: %s, free: true, position: [%d, %d, 50], shapes: [{box: [200, 200, 100]}]}"
SINK = "{name: out, type: sink, at: [1500, 800, 50], size: [300, 300, 300]}"
SLIDE = "{name: %s, mass: 20, position: [%d, %d, %d], shapes: [{box: [100, 100, 100]}], joint: {type: prismatic, %s}}"
RAM = SLIDE % ("ram", -200, 0, 55, "axis: [1, 0, 0], limits: [0, 300], max_force: 2000")
AXIS = "{name: %s, type: axis, joint: %s}"
STOCK = "{code: L, height: 80, width: 80, web: 8, flange: 8, length: 300}"

# A slide in the bed that it is mounted on, one that passes through a wall, a gear, a loop and a servo axis under load.
MACHINES = [
    "{name: bed, position: [0, 2000, 0], shapes: [{box: [900, 200, 200]}], children: [%s]}"
    % (SLIDE % ("inner", 0, 0, 20, "axis: [1, 0, 0], max_force: 500")),
    "{name: wall, position: [200, 3000, 0], shapes: [{box: [100, 200, 200]}]}",
    SLIDE % ("ghost", 0, 3000, 0, "axis: [1, 0, 0], follows: {joint: inner, ratio: 1}"),
    SLIDE % ("lift", 0, 4000, 0, "axis: [0, 0, 1], max_force: 3000"),
    """{name: crank, mass: 1, inertia: [0.01, 0.01, 0.01], position: [0, 5000, 0],
        joint: {type: revolute, axis: [0, 0, 1], start: 60},
        children: [{name: rod, mass: 1, inertia: [0.01, 0.01, 0.01], position: [100, 0, 0],
                    joint: {type: revolute, axis: [0, 0, 1], start: -78}}]}""",
    SLIDE % ("piston", 0, 5000, 0, "axis: [1, 0, 0], start: 330"),
]
TIES = """no_contact: [[ghost, wall]]
loops: [{name: pin, type: hinge, between: [rod, piston], at: [300, 0, 0], to: [0, 0, 0], axis: [0, 0, 1]}]"""
DRIVES = [AXIS % (name, name) for name in ("ram", "inner", "crank")]
DRIVES += ["{name: lift, type: axis, joint: lift, servo: {}}", SINK]


def count_resets(monkeypatch):
    resets, reset = [], bullet.resetSimulation
    monkeypatch.setattr(bullet, "resetSimulation", lambda **given: resets.append(reset(**given)))
    return resets


def work(plant, renew_in=()):
    """The first part is taken at once, so there is a gap in Bullet's numbers."""
    blocks = [BLOCK % ("gone", 1500, 800), BLOCK % ("pushed", 0, 0), BLOCK % ("resting", 0, -600)]
    bench, rows = plant([FLOOR, RAM, *blocks, *MACHINES], DRIVES, TIES), []
    bench.rig.engine.scale_friction(bench.rig.world.frames["pushed"], 0.5)
    for cycle in range(1, 91):
        bench.rig.engine._renewal.due = cycle in renew_in
        way = max(cycle - 20, 0) ** 2 / 20
        setpoints = {"ram": way, "inner": way, "crank": way / 3, "lift": 0.1 * (cycle > 70)}
        bench.advance({f"{name}.setpoint": value for name, value in setpoints.items()})
        places = [bench.at(name) for name in ("pushed", "resting", "ram", "inner", "ghost", "lift", "piston")]
        rows.append([*np.ravel(places), bench["ram.force"], bench["inner.force"], bench["crank.force"]])
    assert not bench.alarms
    return np.array(rows)


def test_a_renewed_world_goes_on_as_before(plant, monkeypatch):
    resets = count_resets(monkeypatch)
    plain, renewed = work(plant), work(plant, renew_in=(18, 35, 60, 80))
    assert len(resets) == 4
    assert plain[-1, 0] > 150
    assert renewed[:, :-3] == approx(plain[:, :-3], abs=0.01)  # mm, by which a part settles on its new points
    assert renewed[-8:, -3:].mean(axis=0) == approx(plain[-8:, -3:].mean(axis=0), rel=0.02)  # left open by a face


def test_parts_that_have_gone_leave_nothing_behind(plant, monkeypatch):
    resets = count_resets(monkeypatch)
    monkeypatch.setattr(renewal, "LEAST_WASTE", 40)
    source = f"{{name: in, type: source, at: [0, 0, 1], stock: [{', '.join([STOCK] * 30)}]}}"
    bench = plant([FLOOR], [source, "{name: out, type: sink, size: [900, 900, 900]}"])
    for cycle in range(120):
        bench.advance({"in.request": cycle % 4 == 0, "out.take": cycle % 4 == 2})
    assert len(bench.rig.workshop.taken) == 30
    assert len(resets) == 2  # each has two shapes and a link
    gc.collect()
    kept = {each.root for each in gc.get_objects() if type(each) is Assembly} & bench.rig.workshop.taken.keys()
    assert len(kept) <= 1  # the latest review may still know one


def test_a_world_is_not_renewed_under_a_grip(plant, monkeypatch):
    resets = count_resets(monkeypatch)
    wall = "{name: wall, position: [150, 0, 50], shapes: [{box: [100, 200, 100]}]}"
    bench = plant([FLOOR, RAM, wall, BLOCK % ("block", 0, 0)], ["{name: vice, type: gripper, joint: ram, speed: 500}"])
    bench.run(0.4, {"vice.close": True})
    bench.rig.engine._renewal.due = True
    bench.run(0.05)
    assert not resets
    bench.run(0.1, {"vice.close": False})
    assert len(resets) == 1


def hall(plant, shortcuts):
    """The ram runs on, and strikes a slide that has stood still. Then another is told to lift its own weight."""
    struck = SLIDE % ("struck", 150, 0, 55, "axis: [1, 0, 0], limits: [0, 30]")
    nodes = [RAM, struck, SLIDE % ("lift", 0, 900, 0, "axis: [0, 0, 1], limits: [0, 20], max_force: 300")]
    nodes.append(SLIDE % ("askew", 0, -900, 0, "axis: [1, 1, 0], max_force: 300"))
    nodes.append("{name: near, position: [0, 54, 55], shapes: [{box: [900, 4, 50]}]}")  # so that nothing glides
    bench = plant(nodes, [AXIS % (name, name) for name in ("ram", "lift")], f"shortcuts: {shortcuts}")
    members, rows, parked = bench.rig.engine._stepper._members.values(), [], set()
    for cycle in range(1, 121):
        bench.advance({"ram.setpoint": min(3 * cycle, 300), "lift.setpoint": 15 * (cycle > 100)})
        rows.append([bench.at("struck")[0], bench["ram.position"], bench["lift.position"], bench["lift.force"]])
        parked |= {each.name for each in members if each.parked}
    return np.array(rows), parked


def test_parked_mechanisms_come_back_when_met_or_commanded(plant, monkeypatch):
    monkeypatch.setattr(parking, "LARGE", 0)
    (quick, parked), (full, never) = hall(plant, "true"), hall(plant, "false")
    assert (parked, never) == ({"struck", "lift", "askew"}, set())
    assert full[-1, :3] == approx([180, 280, 15], abs=0.2)  # the ram stalls on the slide's end stop
    assert quick[:, :2] == approx(full[:, :2], abs=1e-6)
    assert quick[100, 2:] == approx([(300 / 20 - 9.81) * 0.055, 300])  # ten steps at full force
    assert quick[-1] == approx(full[-1], abs=0.01)


def test_a_servo_axis_does_not_sink_in_its_sleep(plant):
    lift = SLIDE % ("lift", 0, 900, 0, "axis: [0, 0, 1], max_force: 3000")
    devices = [AXIS % ("ram", "ram"), "{name: lift, type: axis, joint: lift, servo: {}}"]
    bench = plant([RAM, lift], devices, "shortcuts: false")
    bench.move("ram", 100, 0.5)
    assert not bench.rig.world.joints["lift"].awake
    assert bench.trace("lift.position", 0.05, {"lift.setpoint": 1e-4}) == approx([0] * 5, abs=2e-4)


def test_what_others_meet_of_a_sleeping_servo_axis_does_not_sink_with_each_renewal(plant):
    lift = SLIDE % ("lift", 0, 900, 0, "axis: [0, 0, 1], max_force: 3000")
    bench = plant([RAM, lift], [AXIS % ("ram", "ram"), "{name: lift, type: axis, joint: lift, servo: {}}"])
    engine, joint = bench.rig.engine, bench.rig.world.joints["lift"]
    for cycle in range(1, 61):
        engine._renewal.due = cycle > 40
        bench.advance({"ram.setpoint": cycle / 10})
    assert not joint.awake
    ((low, _),) = engine._assemblies[joint.child].boxes()
    assert low[2] == approx(-0.05, abs=1.5e-5)  # m: one step of free fall
