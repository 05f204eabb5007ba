"""Faults of tools and stock, and oil on parts that come and are sawn."""

import pytest

from plantsim import Fault

TABLE = "{name: table, position: [0, 0, -25], shapes: [{box: [4000, 2000, 50]}]}"
BLOCK = "{name: block, free: true, position: [0, 0, 25], shapes: [{box: [400, 100, 50]}]}"
HEAD = "{name: head, mass: 5, joint: {type: prismatic, axis: [0, 0, 1], limits: [-10, 100], start: 60}}"
FEED = "{name: z, type: axis, joint: head, mode: profile}"
DRILL = "{name: tool, type: spindle, node: head, diameter: 20, run_up: 0}"
SAW = "{name: tool, type: saw, node: head, length: 300, run_up: 0}"
SOURCE = "{name: crane, type: source, stock: [{code: M, height: 100, width: 40, flange: 5, web: 5, length: 1000}]}"
KG_PER_MM = 7850e-9 * 3.14159 * 10**2


def drilled(line):
    """The depth, in mm."""
    line.rig.workshop.settle()
    return (7850e-9 * 400 * 100 * 50 - sum(part.mass for part in line.parts)) / KG_PER_MM


def test_a_drill_that_breaks_leaves_the_hole_as_deep_as_it_was_and_has_no_load(plant, mode):
    line = plant([TABLE, BLOCK, HEAD], [FEED, DRILL], mode=mode)
    line.run(0.4, {"tool.run": True, "z.setpoint": 30})
    assert line["tool.cutting"]
    line.inject(Fault("broken_tool", "tool"))
    assert not any(line.trace("tool.cutting", 0.4, {"z.setpoint": 5}))
    assert (line["tool.at_speed"], line["z.position"], line.kinds) == (True, pytest.approx(5, abs=0.01), [])
    assert drilled(line) == pytest.approx(20, rel=0.01)  # a hole's wall has flats


def test_only_the_tool_of_that_diameter_is_broken(plant):
    line = plant([TABLE, BLOCK, HEAD], [FEED, DRILL], mode="kinematics")
    line.inject(Fault("broken_tool", "tool", {"diameter": 30}))
    for changes in ({"tool.run": True, "z.setpoint": 40}, {"z.setpoint": 60}):
        line.run(0.4, changes)
    assert (drilled(line), line.fault_spans[0].felt) == (pytest.approx(10, rel=0.01), None)
    line.run(0.5, {"tool.diameter": 30, "z.setpoint": 20})
    assert drilled(line) == pytest.approx(10, rel=0.01)
    assert line.fault_spans[0].felt == pytest.approx(0.8 + 0.14, abs=0.01)  # 10 mm at 1 m/s²


def test_a_broken_blade_parts_nothing_until_it_is_mended(plant):
    line = plant([TABLE, BLOCK, HEAD], [FEED, SAW], mode="kinematics")
    for fault, parts in ((Fault("broken_tool", "tool"), 1), (None, 2)):
        line.inject(fault) if fault else line.clear()
        for changes in ({"tool.run": True, "z.setpoint": -5}, {"z.setpoint": 60}):
            line.run(0.6, changes)
        assert (len(line.parts), line["tool.cuts"], line.kinds) == (parts, parts - 1, [])


def test_a_bar_of_the_wrong_length_is_laid_and_the_order_is_not_told(plant):
    line = plant([TABLE], [SOURCE], mode="kinematics")
    line.inject(Fault("wrong_length", settings={"by": -250}))
    line.run(0.05)
    assert line.fault_spans[0].felt is None
    line.until("crane.done", {"crane.request": True})
    assert line.parts[0].mass == pytest.approx(7850e-9 * 750 * (100 * 40 - 90 * 30))
    assert [workpiece.bar.length for workpiece in line.rig.workshop.workpieces.values()] == [1.0]
    assert line.fault_spans[0].felt == 0.06


def test_oil_waits_for_its_bar_and_stays_on_both_pieces(plant):
    """Tilted by 0.1, a dry bar stands and one with a friction of 0.06 slides, along the saw's blade."""
    source = SOURCE.replace("type: source,", "type: source, at: [-500, -50, 0],")
    saw = SAW.replace("300", "1500")
    line = plant([TABLE, HEAD], [source, FEED, saw], more="gravity: [0, 1, -10]")
    line.inject(Fault("oily", "bar_1"))
    line.run(0.6, {"crane.request": True, "tool.run": True, "z.setpoint": -5})
    for acceleration in (1 - 0.06 * 10, 1 - 0.3 * 10):
        places = []
        for _ in range(3):
            places.append([part.position[1] for part in line.parts])
            line.run(0.02)
        measured = [(first - 2 * second + third) / 0.02**2 for first, second, third in zip(*places, strict=True)]
        assert measured == pytest.approx([acceleration] * 2, rel=0.03)
        line.clear()
