import pytest
from pytest import approx

from plantsim import InputError

FLOOR = "{name: floor, position: [0, 0, -50], shapes: [{box: [9000, 2000, 100]}]}"
ANGLE = "{code: L, height: 100, width: 60, flange: 10, web: 10, length: %d}"
SOURCE = f"{{name: in, type: source, at: [500, 0, 0], stock: [{ANGLE % 2000}, {ANGLE % 1000}]}}"
BLOCK = "{name: block, free: true, position: [0, 0, 50], shapes: [{box: [200, 200, 100]}]}"


def sink(settings="", at="[0, 0, 0]", size="[8000, 1000, 1000]"):
    return f"{{name: out, type: sink, at: {at}, size: {size}, {settings}}}"


def test_a_source_lays_one_bar_for_each_request_when_there_is_room(plant, mode):
    eye = "{name: eye, type: light_barrier, from: [2000, -200, 30], to: [2000, 300, 30]}"
    bench = plant([FLOOR], [SOURCE, sink(), eye], mode=mode)
    assert (bench["in.remaining"], bench.parts) == (2, [])
    bench.run(0.5, {"in.request": True})
    assert (bench["in.done"], bench["in.remaining"], bench["eye.blocked"]) == (True, 1, True)
    assert [(part.name, part.mass) for part in bench.parts] == [("bar_1", approx(1500e-6 * 2 * 7850))]
    assert bench.at("bar_1") == approx((500, 0, 0), abs=0.05)  # it settles while its contact points are found
    bench.advance({"in.request": False})
    bench.run(0.1, {"in.request": True})
    assert (bench["in.done"], bench["in.blocked"]) == (False, True)
    bench.advance({"out.take": True})
    bench.run(0.1, {"out.take": False})
    assert [(part.name, part.taken_by) for part in bench.parts] == [("bar_1", "out"), ("bar_2", None)]
    assert (bench["in.done"], bench["in.blocked"], bench["in.remaining"], bench["eye.blocked"]) == (
        True,
        False,
        0,
        False,
    )
    bench.advance({"in.request": False})
    bench.run(0.1, {"in.request": True})
    assert not (bench["in.done"] or bench["in.blocked"])
    bench.reset()
    assert (bench["in.remaining"], bench["out.count"], bench.parts) == (2, 0, [])


def test_a_bar_is_of_the_scenes_steel(plant):
    bench = plant([FLOOR], [SOURCE], "materials: {steel: {density: 8000}}")
    bench.until("in.done", {"in.request": True})
    assert bench.parts[0].mass == approx(1500e-6 * 2 * 8000)


def test_a_bar_longer_than_the_source_is_refused(plant):
    with pytest.raises(InputError, match="a stock bar of 2000 mm is longer"):
        plant([FLOOR], [SOURCE.replace("at:", "max_length: 1500, at:")])


@pytest.mark.parametrize(("x", "inside"), [(0, True), (49, True), (51, False)])
def test_a_sink_takes_only_what_lies_wholly_inside(plant, mode, x, inside):
    bench = plant([FLOOR, BLOCK], [sink(at=f"[{x}, 0, 50]", size="[300, 300, 300]")], mode=mode)
    assert bench["out.occupied"] == inside
    bench.run(0.1, {"out.take": True})
    assert (bench["out.count"], bench["out.occupied"]) == (inside, False)
    assert bench.parts[0].taken_by == ("out" if inside else None)


def test_a_sink_waits_for_its_delay(plant, mode):
    bench = plant([FLOOR, BLOCK], [sink("automatic: true, delay: 0.5")], mode=mode)
    bench.until("out.count")
    assert bench.time == approx(0.51)  # counted from the end of the first cycle


def test_a_sink_catches_a_falling_part_and_reports_where(plant):
    bench = plant([BLOCK], [sink("automatic: true", "[0, 0, -1500]")])
    bench.run(2)
    assert -1.1 < bench.parts[0].position[2] < -1.05  # within a cycle's fall of being wholly inside
    assert bench.rig.engine.idle
    with pytest.raises(InputError, match="no node or part 'block'"):
        bench.world_pose("block")


def test_a_sink_leaves_a_clamped_part(plant, mode):
    jaw = """{name: jaw, position: [0, 0, 130], shapes: [{box: [100, 100, 50]}],
        joint: {type: prismatic, axis: [0, 0, -1], limits: [0, 50], max_force: 500}}"""
    bench = plant([FLOOR, BLOCK, jaw], [sink(), "{name: hold, type: clamp, joint: jaw}"], mode=mode)
    bench.until("hold.holding", {"hold.close": True})
    bench.run(0.3, {"out.take": True})
    assert (bench["out.occupied"], bench["out.count"]) == (False, 0)
    bench.run(0.1, {"hold.close": False})
    assert bench["out.count"] == 1


def test_a_sink_on_a_turning_arm_sweeps_up_a_part(plant, mode):
    hub = """{name: hub, position: [0, -2000, 50], rotation: [0, 0, 90], mass: 1,
        joint: {type: revolute, axis: [0, 0, 1], start: -90}}"""
    devices = [
        "{name: c, type: axis, joint: hub}",
        sink("node: hub, automatic: true", "[2000, 0, 0]", "[400, 400, 400]"),
    ]
    bench = plant([FLOOR, BLOCK, hub], devices, mode=mode)
    bench.move("c", 90, 2)
    assert bench["out.count"] == 1


def test_a_sensor_leaves_with_the_part_that_bears_it(plant, mode):
    eye = "{name: eye, type: light_barrier, node: block, from: [0, 5, 0], to: [900, 5, 0]}"
    bench = plant([FLOOR, BLOCK], [SOURCE, eye, sink("automatic: true", size="[400, 400, 400]")], mode=mode)
    bench.run(0.1)
    bench.until("in.done", {"in.request": True})
    assert not bench["eye.blocked"]
