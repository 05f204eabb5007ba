from math import cos, pi, radians, sin, tan

import pytest
from pytest import approx

DENSITY = 7850e-9  # kg/mm³
POLYGON = sin(2 * pi / 64) / (2 * pi / 64)  # a hole is a prism of 64 sides
PLATE = "box: [1000, 200, 20], position: [0, 0, 10]"
TUBE = "section: {code: M, height: 200, width: 100, flange: 8, web: 6, length: 1000}, position: [0, 0, 50]"
AREAS = {PLATE: 200 * 20, TUBE: 200 * 100 - 184 * 88}
BLIND = 0.1  # mm; a tool is looked at this often, so a cut that stops in the material may be this much too shallow
DRILL = "type: spindle, diameter: 20, run_up: 0.1"
SAW = "type: saw, length: 800, kerf: 3, run_up: 0.1"


def plunge(bench, depth, back=120):
    bench.move("z", depth)
    bench.move("z", back)


def removed(bench, shape=PLATE):
    """mm³"""
    return AREAS[shape] * 1000 - sum(part.mass for part in bench.parts) / DENSITY


def bore(depth, diameter=20, blind=False):
    area = pi * diameter**2 / 4 * POLYGON
    return approx(area * depth, abs=area * (BLIND if blind else 0.002))  # the part's resting tilt


def slot(depth, length=200, blind=False):
    return approx(3 * length * depth, abs=3 * length * (BLIND if blind else 0.002))


def holes(bench):
    """Their middles in the part's x and y, in mm."""
    (workpiece,) = bench.rig.workshop.workpieces.values()
    return [tuple(removal.shape.pose[:2, 3] * 1000) for removal in workpiece.removals]


def test_a_hole_lies_where_the_drill_met_the_part(machine):
    bench = machine()
    bench.until("hold.holding", {"hold.close": True})
    bench.move("u", 70, 0.6)
    bench.move("x", -130)
    bench.move("y", 35)
    assert not (bench["tool.in_part"] or bench["tool.cutting"])
    bench.move("z", 10)
    assert bench["tool.in_part"] and bench["tool.cutting"]
    bench.move("z", -5)
    assert bench["tool.in_part"] and not bench["tool.cutting"]
    bench.move("z", 120)
    assert not bench["tool.in_part"]
    assert holes(bench) == [approx((-200, 35), abs=0.05)]  # the part gives this little on the table
    assert removed(bench) == bore(20)
    assert bench.alarms == []


@pytest.mark.parametrize(
    ("shape", "tip", "depth"),
    [(PLATE, 8, 12), (TUBE, 50, 6), (TUBE, 2, 10), (TUBE, -5, 12)],
    ids=["blind", "one wall", "into the second wall", "both walls"],
)
def test_a_drill_takes_out_what_it_reaches(machine, shape, tip, depth):
    bench = machine(shape=shape)
    plunge(bench, tip)
    assert removed(bench, shape) == bore(depth, blind=tip in (8, 2))
    assert bench.alarms == []


def test_a_hole_on_the_edge_is_half_a_hole(machine):
    bench = machine()
    bench.move("y", 100)
    plunge(bench, -5)
    assert removed(bench) == bore(10)


def test_a_drill_that_comes_in_one_cycle_makes_the_same_hole(machine):
    bench = machine()
    bench.run(0.1, {"z.setpoint": -5})
    bench.run(0.1, {"z.setpoint": 120})
    assert (removed(bench), bench.alarms) == (bore(20), [])


def test_a_hole_is_entered_again_deepened_and_widened(machine):
    bench = machine()
    plunge(bench, 12)
    bench.run(0.2, {"tool.run": False})
    plunge(bench, 12)
    assert removed(bench) == bore(8, blind=True)
    bench.until("tool.at_speed", {"tool.run": True})
    plunge(bench, -5)
    assert removed(bench) == bore(20)
    bench.advance({"tool.diameter": 30})
    plunge(bench, -5)
    assert (removed(bench), bench["tool.tool_diameter"], bench.alarms) == (bore(20, 30), 30, [])


def test_light_passes_through_a_hole_only_when_it_goes_through(machine):
    bench = machine(devices=["{name: eye, type: light_barrier, from: [9, 0, 0.5], to: [9, 0, 60]}"])
    plunge(bench, 2)
    assert bench["eye.blocked"]
    plunge(bench, -5)
    assert not bench["eye.blocked"]
    bench.until("hold.holding", {"hold.close": True})
    for position, blocked in [(-0.9, False), (-1.1, True), (18.9, False), (19.1, True), (600, False)]:
        bench.move("u", position, 1 if position > 100 else 0.3)
        assert bench["eye.blocked"] == blocked


@pytest.mark.parametrize("tool", [DRILL, SAW], ids=["drill", "saw"])
def test_a_stopped_tool_raises_one_alarm_and_cuts_nothing(machine, tool):
    bench = machine(tool, running=False)
    plunge(bench, 20)
    assert bench.alarms == []
    plunge(bench, -5)
    assert [(alarm.kind, alarm.nodes) for alarm in bench.alarms] == [("tool_stopped", ("tip", "part"))]
    assert removed(bench) == approx(0, abs=1e-6)


def test_a_drill_that_stops_on_the_way_keeps_what_it_has_cut(machine):
    bench = machine()
    bench.move("z", 15)
    bench.run(0.2, {"tool.run": False})
    plunge(bench, -5)
    assert (bench.kinds, removed(bench)) == (["tool_stopped"], bore(5, blind=True))


@pytest.mark.parametrize("tool", [DRILL, SAW], ids=["drill", "saw"])
def test_moving_the_part_with_a_tool_in_it_is_a_crash(machine, tool):
    bench = machine(tool)
    bench.until("hold.holding", {"hold.close": True})
    bench.move("z", 10)
    bench.move("u", 0.1)
    assert bench.alarms == []
    bench.move("u", 30)
    assert [(alarm.kind, alarm.nodes) for alarm in bench.alarms] == [("tool_crash", ("tip", "part"))]
    plunge(bench, -5)
    assert removed(bench) == (bore if tool == DRILL else slot)(10, blind=True)
    assert len(bench.parts) == 1


@pytest.mark.parametrize("tool", [DRILL, SAW], ids=["drill", "saw"])
@pytest.mark.parametrize("axis", "xy")
def test_a_lowered_tool_that_meets_a_part_sideways_is_a_crash(machine, tool, axis):
    bench = machine(tool)
    bench.move(axis, -600)
    bench.move("z", 10)
    bench.move(axis, 0, 1)
    assert (bench.kinds, removed(bench)) == (["tool_crash"], approx(0, abs=1e-6))


def test_a_thin_drill_has_room_in_a_wide_hole(machine):
    bench = machine()
    plunge(bench, -5)
    bench.advance({"tool.diameter": 10})
    bench.move("z", -5)
    bench.move("x", 4.9)
    assert bench.alarms == []
    bench.move("x", 6)
    assert (bench.kinds, removed(bench)) == (["tool_crash"], bore(20))


def test_a_drill_is_not_changed_inside_a_part(machine):
    bench = machine()
    bench.move("z", -5)
    bench.run(0.1, {"tool.diameter": 30})
    assert (bench.kinds, bench["tool.tool_diameter"]) == (["tool_crash"], 20)
    bench.move("z", 120)
    assert (bench["tool.tool_diameter"], removed(bench)) == (30, bore(20))


@pytest.mark.parametrize("tool", [DRILL, SAW], ids=["drill", "saw"])
def test_a_tool_that_starts_inside_a_part_says_so_and_works_once_it_is_clear(machine, tool):
    bench = machine(tool, z=10)
    assert [(alarm.kind, alarm.time) for alarm in bench.alarms] == [("tool_crash", 0)]
    assert bench.alarms[0].message == "the tool of tool starts inside part"
    bench.move("z", 120)
    assert removed(bench) == approx(0, abs=1e-6)
    plunge(bench, -5)
    assert removed(bench) == (bore if tool == DRILL else slot)(20)


@pytest.mark.parametrize("shape", [PLATE, TUBE], ids=["plate", "tube"])
@pytest.mark.parametrize("mitre", [0, 65, -30])
def test_a_cut_makes_two_bodies_less_the_kerf(machine, shape, mitre):
    # Each piece's end must pass a barrier 80 mm off the middle where the cut really runs.
    half_kerf, cut = 1.5 / cos(radians(mitre)), -100 - 80 * tan(radians(mitre))
    offsets = [side * (half_kerf + more) for side in (-1, 1) for more in (-0.1, 0.1)]
    eyes = [
        f"{{name: eye{index}, type: light_barrier, from: [{cut + offset}, 80, 1], to: [{cut + offset}, 80, 5]}}"
        for index, offset in enumerate(offsets)
    ]
    bench = machine(SAW, shape, devices=eyes)
    bench.move("x", -100)
    bench.move("c", mitre)
    plunge(bench, -2)
    bench.run(0.3)
    masses = {part.name: part.mass / DENSITY / AREAS[shape] for part in bench.parts}
    assert masses == approx({"part.1": 400 - half_kerf, "part": 600 - half_kerf}, abs=0.02)  # mm that it has settled
    assert [bench[f"eye{index}.blocked"] for index in range(4)] == [False, True, False, True]
    assert [*bench.at("part.1"), *bench.at("part")] == approx([0] * 6, abs=0.05)
    assert (bench["tool.cuts"], bench.alarms) == (1, [])


@pytest.mark.parametrize("tilt", [30, 60])
def test_a_tilted_blade_cuts_through(machine, tilt):
    bench = machine(SAW, tilt=tilt)
    plunge(bench, -10)
    assert len(bench.parts) == 2
    assert removed(bench) == approx(3 * 200 * 20 / cos(radians(tilt)), rel=1e-4)


def test_a_clamp_keeps_its_piece_and_the_other_stays_behind(machine):
    bench = machine(SAW)
    bench.until("hold.holding", {"hold.close": True})
    plunge(bench, -2)
    assert bench["hold.holding"]
    bench.move("u", 100, 0.2)  # 12 m/s², of which its own weight gives a piece only 3
    assert bench.at("part")[0] == approx(100, abs=0.1)  # what a friction anchor gives under load
    assert bench.at("part.1")[0] < 70


def test_holes_stay_with_their_pieces_and_one_in_the_cut_is_shared(machine):
    bench = machine(SAW, devices=[f"{{name: drill, node: side, {DRILL}}}"])
    bench.until("drill.at_speed", {"drill.run": True})
    bench.move("y", -700)
    for x in (-300, -200, 0):
        bench.move("x", x)
        plunge(bench, -5)
    bench.move("y", 0)
    plunge(bench, -2)
    lost = {part.name: 498.5 * 200 * 20 - part.mass / DENSITY for part in bench.parts}
    hole, strip = pi * 100 * POLYGON * 20, 1.5 * 20 * 20
    # 5 mm³: the strip that the kerf takes of a hole has round ends, and the part has settled by a micrometre.
    assert lost == approx({"part.1": 2.5 * hole - strip, "part": 0.5 * hole - strip}, abs=5)


def test_a_cut_is_finished_in_a_second_go(machine):
    bench = machine(SAW)
    plunge(bench, 0.5)
    assert (len(bench.parts), bench["tool.cuts"]) == (1, 0)
    assert removed(bench) == slot(19.5, blind=True)
    plunge(bench, -0.005)
    assert (len(bench.parts), bench["tool.cuts"], bench.alarms) == (2, 1, [])
    assert removed(bench) == slot(20)
    plunge(bench, -2)
    assert (len(bench.parts), bench["tool.cuts"], bench.alarms) == (2, 1, [])


def test_a_blade_that_is_too_short_only_makes_a_slot_and_cannot_be_drawn_along_it(machine):
    bench = machine(SAW.replace("800", "100"))
    bench.move("z", -2)
    bench.move("y", 80)
    assert (bench.kinds, len(bench.parts), removed(bench)) == (["tool_crash"], 1, slot(20, 100))


def test_a_blade_that_spans_the_part_may_slide_along_its_cut(machine):
    bench = machine(SAW)
    bench.move("z", 10)
    bench.move("y", 250)
    plunge(bench, -2)
    assert (len(bench.parts), bench.alarms) == (2, [])


@pytest.mark.parametrize(("shift", "kinds"), [(1, []), (3, ["tool_crash"])])
def test_a_piece_may_settle_against_the_blade_but_not_run_into_it(machine, shift, kinds):
    bench = machine(SAW)
    bench.move("z", -1)
    bench.move("x", shift)
    bench.move("z", 120)
    assert (bench.kinds, removed(bench)) == (kinds, slot(20))


def test_a_cut_at_the_very_end_only_shortens_the_part(machine):
    bench = machine(SAW)
    bench.move("x", -500)
    plunge(bench, -2)
    assert [part.name for part in bench.parts] == ["part"]
    assert removed(bench) == approx(1.5 * 200 * 20, abs=0.02 * 200 * 20)


def test_a_part_of_several_nodes_and_a_given_mass(machine):
    bench = machine(
        part="mass: 10, children: [{name: pad, position: [0, 0, 25], mass: 2, shapes: [{box: [400, 200, 10]}]}]"
    )
    plunge(bench, -5)
    assert 12 - bench.parts[0].mass == approx(12 * pi * 100 * POLYGON * 30 / (4e6 + 8e5), rel=1e-4)
    assert bench.alarms == []


def test_the_pieces_of_a_moving_part_keep_its_speed(plant):
    saw = "{name: blade, position: [0, 0, -100], rotation: [180, 0, 0]}"
    part = "{name: part, free: true, shapes: [{box: [1000, 200, 20]}]}"
    bench = plant([saw, part], [f"{{name: saw, node: blade, {SAW}}}"])
    bench.run(0.5, {"saw.run": True})
    # As in free fall, where each step moves with the speed at its end.
    assert [bench.at(name)[2] for name in ("part", "part.1")] == approx([-4905 * 0.5 * 0.501] * 2, abs=0.001)


@pytest.mark.parametrize("engine", ["pybullet", "mujoco"])
@pytest.mark.parametrize(("exempt", "falls"), [("part", True), ("end", False)])
def test_pieces_pass_through_what_the_whole_part_did(plant, engine, exempt, falls):
    if engine == "mujoco":
        pytest.importorskip("mujoco")
    saw = "{name: blade, position: [0, 0, -100], rotation: [180, 0, 0]}"
    end = "{name: end, position: [510, 0, 0], shapes: [{box: [20, 200, 20]}]}"
    part = f"{{name: part, free: true, shapes: [{{box: [1000, 200, 20]}}], children: [{end}]}}"
    net = "{name: net, position: [0, 0, -300], shapes: [{box: [2000, 1000, 100]}]}"
    more = f"physics_engine: {engine}\nno_contact: [[{exempt}, net]]"
    bench = plant([saw, part, net], [f"{{name: saw, node: blade, {SAW}}}"], more)
    bench.run(0.3, {"saw.run": True})
    # 3 mm: a step's way at the end of the fall.
    assert [bench.at(name)[2] for name in ("part", "part.1")] == approx([-4905 * 0.09 if falls else -240] * 2, abs=3)


def test_a_tool_that_reaches_far_beyond_its_turning_node_meets_the_part(plant, mode):
    hub = "{name: hub, mass: 1, inertia: [1, 1, 1], joint: {type: revolute, axis: [0, 0, 1]}}"
    part = "{name: part, free: true, position: [-300, 0, 20], shapes: [{box: [100, 100, 100]}]}"
    devices = ["{name: c, type: axis, joint: hub}", f"{{name: saw, node: hub, {SAW}}}"]
    bench = plant([hub, part], devices, "gravity: [0, 0, 0]", mode)
    bench.move("c", 120)
    assert bench.kinds == ["tool_crash"]
