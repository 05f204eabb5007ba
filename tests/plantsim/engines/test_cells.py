"""A hall in cells behaves as one world does, also when something crosses an aisle."""

import numpy as np
import pytest
from pytest import approx

FLOOR = "{name: floor, position: [0, 2000, -50], shapes: [{box: [9000, 9000, 100]}]}"
RAM = """{name: ram, position: [0, -160, 60], mass: 50, shapes: [{box: [300, 100, 100]}],
    joint: {type: prismatic, axis: [0, 1, 0], max_force: 50000}}"""
HOIST = """{name: hoist, position: [1000, 3000, 500], mass: 20, joint: {type: prismatic, axis: [0, 0, 1]},
    shapes: [{box: [20, 100, 100], position: [-60, 0, 0]}], children: [{name: jaw, mass: 2,
    joint: {type: prismatic, axis: [-1, 0, 0], limits: [0, 50], max_force: 900},
    shapes: [{box: [20, 100, 100], position: [60.5, 0, 0]}]}]}"""
PROP = "{name: prop, position: [1000, 3000, 440], shapes: [{box: [50, 50, 20]}]}"
DEVICES = [
    "{name: y, type: axis, joint: ram, mode: profile, max_velocity: 4000, max_acceleration: 20000}",
    "{name: z, type: axis, joint: hoist, mode: profile, max_velocity: 100}",
    "{name: grip, type: gripper, joint: jaw}",
]


def block(name, x, y, z=50):
    return f"{{name: {name}, free: true, mass: 5, position: [{x}, {y}, {z}], shapes: [{{box: [100, 100, 100]}}]}}"


def crowd(name, y, more=""):
    """Enough mechanisms for a cell."""
    return f"""{{name: {name}_$i, repeat: {{count: 30, step: [50, 0, 0]}}, position: [2000, {y}, 500], mass: 1,
        joint: {{type: prismatic, axis: [1, 0, 0]{more}}}, shapes: [{{box: [9, 9, 9]}}]}}"""


HALL = [FLOOR, RAM, HOIST, PROP, crowd("near", 0), crowd("far", 3000)]
BLOCKS = [block("puck", 0, -59), block("target", 0, 3000), block("load", 1000, 3000, 500)]


def cells(bench):
    return len(getattr(bench.rig.engine, "cells", ()))


def test_a_part_that_crosses_the_aisle_strikes_as_in_one_world(both):
    counts = []

    def experiment(bench):
        bench.until("grip.holding", {"grip.close": True})
        bench.rig.engine.scale_friction(bench.rig.world.frames["target"], 0.5)
        bench.run(0.2, {"z.setpoint": 150})
        bench.run(0.2, {"y.setpoint": 900})  # it throws the puck, at 4 m/s
        counts.append(cells(bench))
        rows = []
        for _ in range(150):
            bench.advance()
            rows.append((bench.at("puck")[1], bench.at("target")[1], bench.at("load")[2], bench["z.position"]))
        counts.append(cells(bench))
        return rows

    solved, quick = both([*HALL, *BLOCKS], DEVICES, experiment, skipped=0)
    assert counts == [0, 0, 2, 1]
    assert solved[-1, 1] > 3050 and solved[-1, 3] == approx(150)
    assert quick[:, :2] == approx(solved[:, :2], abs=0.5)  # an eighth of a step's travel
    assert quick[:, 2:] == approx(solved[:, 2:], abs=0.02)  # the load neither slips nor stops as the cells are joined


def test_a_floor_under_two_cells_weighs_all_that_is_on_it(plant):
    bench = plant([*HALL, *BLOCKS[:2]], [*DEVICES, "{name: scale, type: force_sensor, node: floor}"])
    bench.run(0.3)
    assert cells(bench) == 2
    assert abs(bench["scale.force"]) == approx(2 * 5 * 9.81, rel=0.001)


def test_a_line_is_solved_only_when_it_needs_to_be_and_an_observer_changes_no_digit(plant):
    def run(observed):
        bench = plant([*HALL, *BLOCKS], DEVICES)
        if observed:
            bench.step_observers.append(lambda: None)
        bench.run(0.2)
        bench.advance({"y.setpoint": 300, "y.speed": 200, "z.setpoint": -30, "z.speed": 20})
        rows = [bench.advance() or (dict(bench.values), bench.at("puck").tolist()) for _ in range(80)]
        return rows, [engine.skipped_steps for engine in bench.rig.engine.cells]

    (rows, skipped), (observed, _) = run(False), run(True)
    assert rows == observed
    assert 500 < min(skipped) < max(skipped)


@pytest.mark.parametrize("more", [", follows: {joint: ram, ratio: 1}", ", damping: 1"])
def test_a_gear_across_the_aisle_or_a_linkage_keeps_the_plant_whole(plant, more):
    tie = f"{{name: tie, position: [0, 3000, 900], mass: 1, joint: {{type: prismatic, axis: [1, 0, 0]{more}}}}}"
    assert cells(plant([*HALL, tie], DEVICES)) == 0


def test_a_bar_that_is_laid_across_the_aisle_lies_on_both_sides(plant):
    stock = "{code: I, height: 80, width: 100, flange: 8, web: 5, radius: 5, length: 3400}"
    trestles = [block("left", -1000, 0), block("right", -1000, 3000)]
    crane = "{name: hook, position: [-960, -200, 101], rotation: [0, 0, 90]}"
    bench = plant([*HALL, *trestles, crane], [*DEVICES, f"{{name: crane, type: source, node: hook, stock: [{stock}]}}"])
    assert cells(bench) == 2
    bench.run(0.5, {"crane.request": True})
    assert (cells(bench), bench.alarms) == (1, [])
    assert bench.parts[-1].position[2] == approx(0.15, abs=1e-4)


@pytest.fixture
def joined(plant):
    """What an experiment goes on to show in two cells, and if they are joined first."""

    def run(nodes, prepare, read, devices=(), more=""):
        results = []
        for across in (False, True):
            bench = plant([crowd("near", 0), crowd("far", 3000), *nodes], devices, more)
            prepare(bench)
            if across:
                joints = bench.rig.world.joints
                bench.rig.engine.couple([joints[min(joints)], joints[max(joints)]])
            results.append(np.array([bench.advance() or read(bench) for _ in range(10)]))
            assert (cells(bench), bench.alarms) == (2 - across, [])
        return results

    return run


def test_a_join_in_a_fast_fall_raises_no_alarm_and_lets_no_sheet_through_the_floor(joined):
    floor = "{name: floor, position: [0, 0, -1], shapes: [{box: [900, 900, 2]}]}"
    sheet = "{name: sheet, free: true, position: [0, 0, 1001], shapes: [{box: [100, 100, 2]}]}"
    nodes = [floor, sheet, block("stone", -2000, 0)]  # at 14 m/s, and the sheet lands 1.4 ms after the join
    apart, whole = joined(nodes, lambda b: b.run(0.14), lambda b: b.at("sheet")[2], more="gravity: [0, 0, -100]")
    assert whole == approx(apart, abs=0.01) and whole[-1] == approx(1, abs=0.05)


@pytest.mark.parametrize(("material", "top"), [("steel", 30), ("pad", 1)])
def test_a_join_gives_a_scale_no_jolt_under_a_heavy_stack_or_on_a_soft_floor(joined, material, top):
    floor = f"{{name: floor, material: {material}, position: [0, 0, -50], shapes: [{{box: [900, 900, 100]}}]}}"
    stack = [
        block("low", 0, 0).replace("mass: 5", "mass: 1"),
        block("top", 0, 0, 150).replace("mass: 5", f"mass: {top}"),
    ]
    pad = "materials: {pad: {density: 1000, friction: 0.5, stiffness: 100000, damping: 400}}"
    scale = ["{name: scale, type: force_sensor, node: floor}"]

    def prepare(bench):
        bench.run(0.25)
        bench.rig.engine.stir(next(iter(bench.rig.world.joints.values())))  # an idle plant takes no step

    _, whole = joined([floor, *stack], prepare, lambda bench: abs(bench["scale.force"]), scale, pad)
    assert whole == approx(np.full(10, (1 + top) * 9.81), rel=0.002)  # the solver's residual


def test_a_block_that_has_broken_away_slides_on_through_a_join(joined):
    def prepare(bench):
        part = bench.rig.world.frames["puck"].body
        for force in (26.0, 14.715):  # over the friction at rest, then just that of sliding
            bench.rig.engine.push("test", part, (force, 0.0, 0.0), (0.0, 0.0, 0.02))
            bench.run(0.03)

    steel = "materials: {steel: {density: 7850, friction: 0.3, static_friction: 0.5}}"
    apart, whole = joined([FLOOR, block("puck", 0, 0)], prepare, lambda bench: bench.at("puck")[0], more=steel)
    assert apart[-1] - apart[0] > 1
    assert whole == approx(apart, abs=0.01)  # one step of friction at rest would cost 0.2 mm


def test_a_join_within_a_cycle_leaves_a_roller_s_reading_up_to_date(plant):
    roller = """{name: roller, mass: 10, joint: {type: revolute, axis: [0, 1, 0]},
        shapes: [{cylinder: [50, 600], rotation: [90, 0, 0]}]}"""
    way = "{name: way, type: roller_way, rollers: roller, acceleration: 1000}"
    bench = plant([crowd("near", 0), crowd("far", 3000), roller], [way])
    joints = bench.rig.world.joints
    bench.step_observers.append(lambda: bench.rig.steps == 35 and bench.rig.engine.couple(list(joints.values())))
    speeds = bench.trace("way.velocity", 0.1, {"way.run": True})
    assert cells(bench) == 1
    assert speeds == approx(range(10, 101, 10), abs=0.01)
    assert joints["roller"].position * 0.05 == approx(0.5 * 0.1 * 0.101, rel=1e-4)  # summed step by step
