"""End mills, tool changes, and tools that are in a bar when it is sawn in two."""

from math import cos, hypot, pi, sin

import pytest
from pytest import approx

from cnc_bridge.emulator.dstv import read_part
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.pieces import plan_piece
from cnc_bridge.emulator.rolling import true_y
from cnc_bridge.emulator.slots import mill_path
from plantsim.machining.inspection import Candidate, Comparison
from plantsim.machining.measure import measure
from plantsim.machining.packed import Packed

DENSITY = 7850e-9  # kg/mm³
DISC = pi * 100 * sin(2 * pi / 64) / (2 * pi / 64)  # mm² of a 20 mm tool, as a polygon of 64 sides
MISS = 0.03  # mm by which a corner may be missed, with a look every 0.05 mm
SPINDLE = "type: spindle, diameter: 20, run_up: 0.1"


@pytest.fixture
def mill(machine):
    def make(**more):
        bench = machine(**more)
        bench.until("hold.holding", {"hold.close": True, "tool.mill": True})
        return bench

    return make


def glide(bench, seconds=0.5, **targets):
    """Several axes along one straight line."""
    starts, cycles = {axis: bench[f"{axis}.setpoint"] for axis in targets}, round(seconds / bench.cycle)
    for index in [*range(1, cycles + 1), cycles, cycles]:
        share = (1 - cos(pi * index / cycles)) / 2
        bench.advance({f"{axis}.setpoint": at + (targets[axis] - at) * share for axis, at in starts.items()})


def chips(bench):
    """mm³, which the ledger, the bodies' masses and their solids must agree on."""
    workshop = bench.rig.workshop
    workshop.settle()
    left = sum(part.mass for part in bench.parts) / DENSITY
    assert sum(each.solid().volume() for each in workshop.workpieces.values()) * 1e9 == approx(left, abs=0.01)
    assert (workshop.ledger.holes + workshop.ledger.kerfs) / DENSITY == approx(4e6 - left, abs=0.01)
    return workshop.ledger.holes / DENSITY


def slot(length, depth=20):
    return approx((DISC + 20 * length) * depth, abs=MISS * 20 * depth)


def removals(bench):
    return sum(len(workpiece.removals) for workpiece in bench.rig.workshop.workpieces.values())


@pytest.mark.parametrize(("x", "y", "seconds"), [(40, 0, 0.1), (40, 0, 2), (0, -30, 0.5), (-33, 21, 0.5)])
def test_a_slot_is_a_few_shapes_however_slowly_it_is_milled(mill, x, y, seconds):
    bench = mill()
    bench.move("z", -3)
    glide(bench, seconds, x=x, y=y)
    bench.move("z", 120)
    assert (chips(bench), bench.alarms, bench.rig.workshop.ledger.kerfs) == (slot(hypot(x, y)), [], 0)
    assert removals(bench) <= 6  # two ends and the middle, and as much again where a corner is met a little off


def test_a_mill_that_only_plunges_makes_one_round_hole(mill):
    bench = mill()
    bench.move("z", -3)
    bench.move("z", 120)
    assert (chips(bench), removals(bench)) == (approx(DISC * 20, rel=1e-4), 1)


def test_a_mill_turns_corners(mill):
    bench = mill()
    bench.move("z", -3)
    glide(bench, x=50)
    glide(bench, y=40)
    # The inner corner is swept twice, and the outer one is a quarter disc.
    assert chips(bench) == approx((DISC + 20 * 90 - 100 + DISC / 4) * 20, abs=3 * MISS * 20 * 20)


def test_a_mill_comes_in_from_the_side_and_leaves_a_floor(mill):
    bench = mill()
    bench.move("y", 150)
    bench.move("z", 15)
    glide(bench, y=60)
    bench.move("z", 120)
    area = 20 * 40 + DISC / 2
    assert (chips(bench), bench.alarms) == (approx(area * 5, abs=area * MISS), [])


def test_a_trembling_mill_still_makes_a_slot_of_a_few_shapes(mill):
    bench = mill()
    bench.move("z", -3)
    for index in range(200):
        bench.advance({"x.setpoint": 15 * (1 - cos(pi * index / 199)), "y.setpoint": 0.04 * sin(index / 2)})
    bench.move("z", 120)
    assert (chips(bench), removals(bench) <= 6) == (slot(30), True)


def test_a_mill_goes_round_a_circle(mill):
    bench = mill()
    bench.move("x", 8)
    bench.move("z", -3)
    for turn in (pi * (1 - cos(pi * index / 60)) for index in range(61)):
        bench.advance({"x.setpoint": 8 * cos(turn), "y.setpoint": 8 * sin(turn)})
    bench.move("z", 120)
    assert pi * 17.9**2 * 20 < chips(bench) < pi * 18**2 * 20  # chords lie up to 0.1 mm inside


def test_a_ramp_has_the_volume_of_its_slope(mill):
    bench = mill()
    bench.move("z", 20)
    glide(bench, x=60, z=18)
    bench.move("z", 120)
    # Stairs of 0.1 mm leave half of that over the slope.
    assert chips(bench) == approx(DISC * 2 + 20 * 60 * 2 / 2 - 20 * 60 * 0.05, abs=20 * 60 * MISS)
    assert removals(bench) < 2 * 2 / 0.1 + 6


def test_a_part_that_moves_under_a_mill_gets_the_slot_of_that_motion(mill):
    bench = mill()
    bench.move("z", -3)
    glide(bench, x=40, u=15)
    bench.move("z", 120)
    assert (chips(bench), bench.alarms) == (approx((DISC + 20 * 25) * 20, abs=0.1 * 400), [])  # the grip gives 0.1 mm


def test_cutting_is_true_only_with_material_ahead(mill):
    bench = mill()
    seen = []
    for target in ({"z": 10}, {"z": -3}, {"x": 30}, {"x": 10}, {"x": 25}, {"x": 35}, {"z": 15}):
        glide(bench, 0.2, **target)
        seen.append(bench["tool.cutting"])
    assert seen == [True, False, True, False, False, True, False]


def test_a_stopped_mill_may_move_in_its_slot_but_not_lengthen_it(mill):
    bench = mill()
    bench.move("z", -3)
    bench.move("x", 30)
    bench.run(0.2, {"tool.run": False})
    bench.move("x", 27)
    assert bench.alarms == []
    bench.move("x", 50)
    bench.until("tool.at_speed", {"tool.run": True})
    bench.move("x", 70)
    bench.move("z", 120)
    assert (bench.kinds, chips(bench)) == (["tool_stopped"], slot(30))


def test_a_stopped_mill_does_not_plunge(mill):
    bench = mill(running=False)
    bench.move("z", -3)
    assert (bench.kinds, chips(bench)) == (["tool_stopped"], 0)


def test_a_drill_does_not_mill(mill):
    bench = mill()
    bench.advance({"tool.mill": False})
    bench.move("z", -3)
    bench.move("x", 30)
    bench.move("z", 120)
    assert (bench.kinds, chips(bench)) == (["tool_crash"], slot(0))


def test_a_mill_may_leave_nothing_of_a_part(machine):
    bench = machine(shape="box: [10, 10, 10], position: [0, 0, 5]")
    bench.advance({"tool.mill": True})
    bench.move("x", -40)
    bench.move("z", -1)
    bench.move("x", 40)
    assert (bench.parts, bench.alarms, bench["tool.in_part"]) == ([], [], False)


def test_light_passes_through_a_slot(mill):
    bench = mill(devices=["{name: eye, type: light_barrier, from: [20, 9, 0.5], to: [20, 9, 60]}"])
    bench.move("z", -3)
    bench.move("x", 40)
    bench.move("z", 120)
    assert not bench["eye.blocked"]


def test_a_tool_change_takes_its_time_and_the_motor_runs_up_after_it(machine):
    bench = machine(SPINDLE + ", change_time: 0.5")
    start = bench.time
    bench.run(0.49, {"tool.diameter": 12, "tool.mill": True})
    state = ("tool.changing", "tool.at_speed", "tool.tool_diameter", "tool.tool_is_mill")
    assert [bench[name] for name in state] == [True, False, 20, False]
    bench.advance()
    assert [bench[name] for name in state] == [False, False, 12, True]
    bench.until("tool.at_speed")
    assert bench.time - start == approx(0.6)
    use = {unit.name: unit.seconds for unit in bench.rig.use.units(bench.time)}
    assert use["tool"] == approx(0.49)  # it is noted at the end of each cycle


def test_feeding_in_during_a_change_is_one_crash_and_cuts_nothing(machine):
    bench = machine(SPINDLE + ", change_time: 0.5")
    bench.advance({"tool.diameter": 12})
    bench.move("z", -3)
    bench.run(1)
    assert (bench.kinds, bench["tool.changing"], bench["tool.tool_diameter"]) == (["tool_crash"], True, 20)
    assert "being changed" in bench.alarms[0].message
    bench.move("z", 120)
    bench.run(0.5)
    assert (bench.kinds, bench["tool.tool_diameter"], chips(bench)) == (["tool_crash"], 12, 0)


def test_a_safety_stop_halts_motor_and_changer_until_run_rises_anew(machine):
    bench = machine(SPINDLE + ", change_time: 0.2")
    tool = bench.rig.devices["tool"]
    bench.advance({"tool.diameter": 12})
    tool.inhibit("door", True)
    bench.run(0.3, {"tool.run": False})
    bench.run(0.3, {"tool.run": True})
    tool.inhibit("door", False)
    bench.run(0.5)
    assert (bench["tool.at_speed"], bench["tool.tool_diameter"], tool in bench.rig.active) == (False, 20, False)
    bench.advance({"tool.run": False})
    bench.until("tool.at_speed", {"tool.run": True})
    assert bench["tool.tool_diameter"] == 12
    tool.inhibit("door", True)
    bench.run(0.1)
    tool.inhibit("door", False)
    bench.run(0.5)
    assert not bench["tool.at_speed"]


@pytest.fixture
def two_tools(machine):
    """A saw of its own comes down at x = -300 or 200, while the spindle works at x = 0."""

    def make(saw_x, running=True):
        joint = "joint: {type: prismatic, axis: [0, 0, 1], start: 50}"
        devices = [
            "{name: saw, type: saw, node: bow, length: 800, kerf: 3, run_up: 0}",
            "{name: s, type: axis, joint: bow}",
        ]
        bow = f"{{name: bow, position: [{saw_x}, 0, 0], mass: 20, {joint}}}"
        bench = machine(devices=devices, nodes=[bow], running=running)
        bench.advance({"saw.run": True})
        return bench

    return make


@pytest.mark.parametrize("saw_x", [-300, 200])
def test_a_drill_goes_on_in_its_piece_when_the_part_is_sawn_in_two(two_tools, saw_x):
    bench = two_tools(saw_x)
    bench.move("s", 1)
    bench.move("z", 15)
    glide(bench, s=-1, z=5)
    assert (len(bench.parts), bench["tool.in_part"], bench["tool.cutting"]) == (2, True, True)
    bench.move("z", -3)
    bench.move("z", 120)
    assert (chips(bench), bench.alarms, bench["tool.in_part"]) == (approx(DISC * 20, rel=1e-4), [], False)


@pytest.mark.parametrize("saw_x", [-300, 200])
def test_a_mill_goes_on_in_its_piece_when_the_part_is_sawn_in_two(two_tools, saw_x):
    bench = two_tools(saw_x)
    bench.advance({"tool.mill": True})
    glide(bench, s=1, z=-3)
    glide(bench, s=-1, x=40)
    bench.move("z", 120)
    assert (len(bench.parts), chips(bench), bench.alarms) == (2, slot(40), [])


def test_a_broken_drill_stays_broken_when_the_part_is_sawn_in_two(two_tools):
    bench = two_tools(-300, running=False)
    bench.move("z", 10)
    bench.until("tool.at_speed", {"tool.run": True})
    glide(bench, s=-1, z=-3)
    assert (len(bench.parts), chips(bench), bench.kinds) == (2, 0, ["tool_stopped"])


@pytest.mark.parametrize("probed", [True, False])
def test_what_a_real_mill_makes_of_off_size_stock_is_judged_rightly(machine, write_part, probed):
    bar = "{code: I, height: 200, width: 100, flange: 8.5, web: 5.6, radius: 12, length: 600}"
    source = f"{{name: crane, type: source, at: [-1400, 0, 0], tolerance: 1, stock: [{bar}]}}"
    bench = machine(devices=[source], more="seed: 2")
    bench.run(0.3, {"crane.request": True, "tool.mill": True})
    (workpiece,) = bench.rig.workshop.workpieces.values()
    _, _, _, length, height, _ = (1000 * value for value in workpiece.blank.bounding_box())
    assert abs(height - 200) > 0.6  # or probing would not matter

    line = LineData(type="drill-saw", drill_x=2900, barrier_x=3700, source_x=4300, kerf=2.5, reach=(-50, 50))
    holes = ["v 100o 22 20 0l 25 0 20", "v 200o 80 20 0l 30 25 -70", "v 300o 100 20"]
    piece = plan_piece(read_part(write_part(length=round(length, 2), holes=holes)), line)
    for hole in piece.holes:
        shift = probed * (true_y(hole, piece.part.profile, height - 200, 0) - hole.y)
        for index, (x, y) in enumerate(mill_path(hole)):
            glide(bench, 0.2 if index else 0.6, x=x - 1400, y=y + shift)
            if index == 0:
                bench.move("z", 30)
        bench.move("z", 120)

    shape, section = workpiece.solid(), workpiece.bar.section
    report = Comparison(Candidate("bar", section, Packed.of(shape), measure(shape, section), 1.0), piece, line).report()
    assert (bench.alarms, len(report.faults), report.height) == ([], 0 if probed else 3, approx(height))
    # The bar settles by up to 0.05 mm, and a corner of the path may be missed by a look's 0.05 mm.
    assert [hole.error for hole in report.holes_and_slots] == approx([0 if probed else abs(height - 200)] * 3, abs=0.1)
