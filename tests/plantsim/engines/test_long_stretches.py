"""What happens in the midst of a long stretch must come out as if every step had been solved."""

from math import cos, pi

import numpy as np
import pytest
from pytest import approx

from plantsim.engines.bullet.cruise.strides import Stride

WAY = "{name: way, type: roller_way, rollers: roller_*, speed: 1000, acceleration: 2500}"
POSTS = "{name: post_$i, repeat: {count: 40, step: [99, 0, 0]}, position: [0, 2000, 0], shapes: [{box: [9, 9, 9]}]}"
GRIPPER = """{name: carriage, position: [-1040, -50, 42], mass: 300, joint: {type: prismatic, axis: [1, 0, 0]},
    shapes: [{box: [100, 40, 80], position: [0, -20, 0]}], children: [{name: jaw, position: [0, 102, 0],
    mass: 10, joint: {type: prismatic, axis: [0, -1, 0], limits: [0, 50], max_force: 9000},
    shapes: [{box: [100, 40, 80], position: [0, 20, 0]}]}]}"""


def rollers(name="roller", first=-1000, count=8, more=""):
    return f"""{{name: {name}_$i, repeat: {{count: {count}, step: [400, 0, 0]}}, position: [{first}, 0, -50], mass: 10,
        joint: {{type: revolute, axis: [0, 1, 0], max_force: 200}}, {more}
        shapes: [{{cylinder: [50, 400], rotation: [90, 0, 0]}}]}}"""


def bar(more=""):
    """From x = -1100 to 900."""
    walls = "{box: [2000, 10, 80], position: [0, -45, 0]}, {box: [2000, 10, 80], position: [0, 45, 0]}"
    shapes = f"[{walls}, {{box: [2000, 80, 8]}}{more}]"
    return f"{{name: bar, free: true, mass: 100, position: [-100, 0, 40], shapes: {shapes}}}"


def conveying(seconds, look=lambda bench: bench.at("bar"), stop_at=None):
    def experiment(bench):
        bench.run(0.15)
        rows = []
        for cycle in range(round(100 * seconds)):
            bench.advance({"way.run": stop_at is None or cycle < 100 * stop_at})
            rows.append(look(bench))
        return rows

    return experiment


def test_a_sleeping_block_far_ahead_is_met_on_time(both):
    table = "{name: table, position: [1800, 0, 10], shapes: [{box: [300, 20, 10], position: [0, 150, 0]}, %s]}"
    table %= "{box: [300, 20, 10], position: [0, -150, 0]}"
    block = "{name: block, free: true, mass: 2, position: [1700, 0, 35], shapes: [{box: [60, 340, 40]}]}"
    experiment = conveying(1.05, lambda bench: (bench.at("bar")[0], bench.at("block")[0]))
    solved, quick = both([rollers(), bar(), table, block], [WAY], experiment, skipped=0.5)
    assert solved[-1, 1] > 1750
    assert quick == approx(solved, abs=0.3)


def test_a_lug_under_a_bar_strikes_the_next_roller(both):
    lug = ", {box: [20, 20, 10], position: [-420, 0, -43]}"  # it hangs 8 mm low, 320 mm before a roller
    solved, quick = both([rollers(), bar(lug)], [WAY], conveying(0.6), skipped=0.4)
    lifted = [np.argmax(each[:, 2] > 40.05) for each in (solved, quick)]
    assert lifted[0] == lifted[1] != 0
    assert quick[: lifted[0] + 2] == approx(solved[: lifted[0] + 2], abs=0.3)


def test_a_bar_that_is_mostly_on_idle_rollers_coasts_on_when_the_driven_ones_brake(both):
    idle = "{name: idle, type: roller_way, rollers: idler_*, driven: false}"
    nodes = [rollers(count=4), rollers("idler", first=600, count=6), bar()]
    solved, quick = both(nodes, [WAY.replace("2500", "1500"), idle], conveying(2, stop_at=1.3), skipped=0.3)
    assert solved[-1, 0] > -100 + 1300 + 20  # further than the rollers' surface has run
    # The solver's shares of the weight scatter as the bar changes rollers, and with them the braking.
    assert quick[:, 0] == approx(solved[:, 0], abs=0.1 * (solved[-1, 0] - 1200))


def test_a_force_sensor_feels_the_bar_arrive_on_a_driven_roller(both):
    scale = "{name: scale, type: force_sensor, node: roller_6, direction: [0, 1, 0]}"

    def look(bench):
        return sum(contact.force[2] for contact in bench.rig.engine.contacts(bench.rig.world.frames["roller_6"]))

    solved, quick = both([rollers(), bar()], [WAY, scale], conveying(0.85, look), skipped=0.3)
    assert np.argmax(quick < -20) == np.argmax(solved < -20) != 0


def test_a_tray_that_slides_away_under_a_part_drops_it_on_time(both):
    tray = """{name: tray, position: [0, 0, -10], mass: 50, joint: {type: prismatic, axis: [1, 0, 0]},
        shapes: [{box: [600, 400, 20]}]}"""
    gate = "{name: gate, position: [260, 0, 42], shapes: [{box: [20, 400, 80]}]}"
    block = "{name: block, free: true, position: [199.9, 0, 20], shapes: [{box: [100, 100, 40]}]}"

    def experiment(bench):
        bench.advance({"x.setpoint": 700})
        return [bench.advance() or bench.at("block")[2] for _ in range(130)]

    axis = "{name: x, type: axis, joint: tray, mode: profile, max_velocity: 500, max_acceleration: 2000}"
    solved, quick = both([tray, gate, block, POSTS], [axis], experiment)
    assert np.argmax(quick < 19) == approx(np.argmax(solved < 19), abs=1) != 0


def test_a_tall_box_tips_when_its_belt_speeds_up_gently(both):
    belt = """{name: belt, position: [0, 0, -25], joint: {type: prismatic, axis: [1, 0, 0], endless: true},
        shapes: [{box: [3000, 400, 50]}]}"""
    box = "{name: box, free: true, position: [0, 0, 250], shapes: [{box: [40, 200, 500]}]}"  # it tips at 0.78 m/s²

    def experiment(bench):
        bench.run(0.01, {"belt.run": True})
        for speed in range(1, 51):
            bench.advance({"belt.speed": speed})
        bench.run(0.3)
        bench.advance({"belt.speed": 800})
        return [bench.advance() or bench.world_pose("box")[0, 2] for _ in range(50)]

    drive = "{name: belt, type: belt_conveyor, belt: belt, speed: 1, acceleration: 1100}"
    solved, quick = both([belt, box, POSTS], [drive], experiment)
    assert solved[-1] < -0.05
    assert quick == approx(solved, abs=0.1 * abs(solved[-1]))  # it finds out up to 9 ms late


@pytest.mark.parametrize(("slope", "slides"), [(16.4, False), (16.9, True)])  # atan 0.3 is 16.7°
def test_a_block_near_the_end_of_its_friction_is_not_taken_to_rest(both, slope, slides):
    tilt = f"rotation: [0, {slope}, 0]"
    ramp = f"{{name: ramp, {tilt}, shapes: [{{box: [900, 400, 20], position: [0, 0, -10]}}]}}"
    block = f"{{name: block, free: true, {tilt}, shapes: [{{box: [200, 200, 20], position: [0, 0, 10]}}]}}"
    solved, quick = both([ramp, block, POSTS], [], lambda bench: bench.run(0.6) or bench.at("block")[0], skipped=0)
    assert (solved > 1) == slides
    assert quick == approx(solved, abs=0.01 + 0.15 * solved)  # it may set off 40 ms late


def test_an_empty_slide_in_a_crowded_plant_stalls_on_a_fixture_far_ahead(both):
    slide = """{name: slide, position: [0, 0, 51], mass: 50, joint: {type: prismatic, axis: [1, 0, 0], max_force: 900},
        shapes: [{box: [100, 100, 100]}]}"""
    bed = "{name: bed, position: [0, 0, -10], shapes: [{box: [3000, 400, 20]}]}"
    wall = "{name: wall, position: [460, 0, 50], shapes: [{box: [20, 400, 100]}]}"

    def experiment(bench):
        bench.advance({"x.setpoint": 500})
        return [bench.advance() or (bench["x.position"], bench["x.force"]) for _ in range(130)]

    axis = "{name: x, type: axis, joint: slide, mode: profile, max_velocity: 500, max_acceleration: 2000}"
    solved, quick = both([slide, bed, wall, POSTS], [axis], experiment, skipped=0.5)
    assert solved[-1] == approx((400, 900), abs=0.1)
    assert quick[:, 0] == approx(solved[:, 0], abs=0.01)
    assert quick[:, 1] == approx(solved[:, 1], abs=1)


@pytest.fixture
def gripping(plant):
    def run(observed):
        devices = [
            "{name: x, type: axis, joint: carriage}",
            "{name: grip, type: gripper, joint: jaw, force: 3000}",
            "{name: way, type: roller_way, rollers: roller_*, driven: false}",
            "{name: eye, type: light_barrier, from: [1234, -300, 20], to: [1234, 300, 20], latch: x}",
        ]
        bench = plant([rollers(), bar(), GRIPPER], devices)
        if observed:
            bench.step_observers.append(lambda: None)
        bench.run(0.15)
        bench.until("grip.holding", {"grip.close": True})
        bench.run(0.2)
        for cycle in range(120):
            bench.advance({"x.setpoint": 250 * (1 - cos(pi * cycle / 170))})
            yield bench

    return run


def test_an_observer_of_each_step_changes_no_digit(gripping, monkeypatch):
    taken, take = [], Stride.take
    monkeypatch.setattr(Stride, "take", lambda stride, steps: taken.append(steps) or take(stride, steps))
    runs = []
    for observed in (True, False):
        assert not taken
        runs.append([(dict(bench.values), bench.world_pose("bar").tolist()) for bench in gripping(observed)])
    assert sum(taken) > 600
    assert runs[0] == runs[1]
    assert runs[0][-1][0]["eye.blocked"]


def test_the_contacts_that_are_shown_go_along_with_the_jaws(gripping):
    for bench in gripping(False):
        jaw = bench.rig.world.joints["jaw"].child
        places = [each.point[0] for own, each in bench.rig.engine.all_contacts() if jaw in (own, each.other)]
        assert places == approx([bench.at("jaw")[0] / 1000] * len(places), abs=0.052)
    assert places


def belt(x, *lengths):
    """Each length is its middle and its size."""
    shapes = ", ".join(f"{{box: [{size}, 400, 50], position: [{middle}, 0, 0]}}" for middle, size in lengths)
    joint = "{type: prismatic, axis: [1, 0, 0], endless: true}"
    return f"{{name: belt, position: [{x}, 0, -25], mass: 20, joint: {joint}, shapes: [{shapes}]}}"


def belt_drive(speed, acceleration=2000):
    return f"{{name: way, type: belt_conveyor, belt: belt, speed: {speed}, acceleration: {acceleration}}}"


def test_rollers_that_creep_take_their_bar_along(both):
    solved, quick = both([rollers(), bar()], [WAY.replace("1000", "0.35")], conveying(0.4), skipped=0.5)
    assert [solved[-1, 0], quick[-1, 0]] == approx([-100 + 0.35 * 0.4] * 2, abs=0.005)


@pytest.mark.parametrize(("kind", "command"), [("pusher", "extend"), ("clamp", "close")])
def test_a_drive_that_is_slow_to_set_off_is_not_taken_to_be_stalled(plant, kind, command):
    slide = """{name: slide, position: [0, 0, 51], mass: 2000, shapes: [{box: [100, 100, 100]}],
        joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 900], max_force: 300}}"""
    bed = "{name: bed, position: [0, 0, -10], shapes: [{box: [3000, 400, 20]}]}"
    bench = plant([slide, bed, POSTS], [f"{{name: ram, type: {kind}, joint: slide}}"])
    bench.run(0.5, {f"ram.{command}": True})
    assert bench["ram.position"] == approx(1000 * 300 / 2000 * 0.5 * 0.501 / 2, abs=0.001)  # the sum over the steps


@pytest.mark.parametrize("surplus", [0.002, -0.002])
def test_a_lift_at_the_end_of_its_force_rises_or_sinks(plant, surplus):
    lift = f"""{{name: lift, position: [0, 0, -50], mass: 200, shapes: [{{box: [400, 400, 100]}}],
        joint: {{type: prismatic, axis: [0, 0, 1], limits: [-100, 900], max_force: {(1 + surplus) * 9.81 * 300}}}}}"""
    load = "{name: load, free: true, mass: 100, position: [0, 0, 50], shapes: [{box: [200, 200, 100]}]}"
    bench = plant([lift, load, POSTS], ["{name: ram, type: pusher, joint: lift}"])
    bench.run(0.4, {"ram.extend": True})
    assert bench["ram.position"] == approx(surplus * 9810 * 0.4**2 / 2, rel=0.01)  # for the steps' half


def test_a_plank_tips_when_its_prop_goes_while_another_part_is_conveyed(plant):
    nodes = [
        belt(0, (0, 3000)),
        "{name: box, free: true, position: [0, 0, 20], shapes: [{box: [200, 100, 40]}]}",
        "{name: table, position: [-500, 1000, -10], shapes: [{box: [1000, 400, 20]}]}",
        "{name: stool, position: [400, 1000, -60], shapes: [{box: [100, 400, 20]}]}",
        "{name: prop, free: true, position: [400, 1000, -25], shapes: [{box: [80, 200, 50]}]}",
        "{name: plank, free: true, position: [30, 1000, 10], shapes: [{box: [800, 200, 20]}]}",
    ]
    bench = plant([*nodes, POSTS], [belt_drive(200, 1000)])
    bench.run(0.6, {"way.run": True})
    world = bench.rig.world
    prop = next(part for part in world.parts if part.name == "prop")
    bench.step_observers.append(lambda: bench.rig.steps == 609 and world.remove_part(prop))  # just before a review
    bench.run(0.3)
    assert bench.world_pose("plank")[0, 2] > 0.1


def test_a_part_stalls_on_time_as_its_weight_shifts_from_a_belt_to_a_skid(both):
    skid = "{name: skid, material: rough, position: [75, 0, -25], shapes: [{box: [4, 400, 50]}]}"
    plate = "{name: bar, material: rough, free: true, position: [-60, 0, 5], shapes: [{box: [400, 100, 10]}]}"
    nodes = [belt(-75, (0, 4)).replace("mass", "material: rough, mass"), skid, plate, POSTS]

    def experiment(bench):
        bench.run(0.45, {"way.run": True})
        return bench.at("bar")[0]

    more = "materials: {rough: {density: 7850, friction: 1}}"
    solved, quick = both(nodes, [belt_drive(280, 3000)], experiment, more=more)
    assert quick == approx(solved, abs=1.5)  # half of its way in the 9 ms by which it may find out late


def test_a_box_that_is_pushed_high_up_tips_before_its_centre_reaches_the_edge(both):
    table = "{name: table, position: [-500, 0, -10], shapes: [{box: [1000, 400, 20]}]}"
    box = "{name: box, free: true, position: [-250, 0, 100], shapes: [{box: [200, 100, 200]}]}"
    ram = """{name: ram, position: [-370.01, 0, 170], mass: 20, joint: {type: prismatic, axis: [1, 0, 0]},
        shapes: [{box: [40, 100, 20]}]}"""

    def experiment(bench):
        bench.run(0.11)
        bench.run(0.85, {"x.setpoint": 265})
        return bench.at("box")[0], bench.world_pose("box")[0, 2]

    axis = "{name: x, type: axis, joint: ram, mode: profile, max_velocity: 290, max_acceleration: 3000}"
    solved, quick = both([table, box, ram, POSTS], [axis], experiment, skipped=0.5)
    assert solved[0] < 0 and solved[1] > 0.02
    assert quick[1] == approx(solved[1], rel=0.1)  # it finds out up to 9 ms late


def test_a_gap_in_an_underside_drops_on_to_one_of_two_strands(both):
    deck = "{box: [1400, 200, 20], position: [0, 0, 50]}"
    boards = "{box: [340, 200, 40], position: [-530, 0, 20]}, {box: [1000, 200, 40], position: [200, 0, 20]}"
    pallet = f"{{name: bar, free: true, mass: 30, shapes: [{deck}, {boards}]}}"
    experiment = conveying(0.9, lambda bench: bench.world_pose("bar")[0, 2])
    solved, quick = both([belt(-100, (0, 4), (700, 4)), pallet, POSTS], [belt_drive(300)], experiment, skipped=0.5)
    assert min(solved) < -0.03
    assert np.argmax(quick < -0.005) == approx(np.argmax(solved < -0.005), abs=1)


def test_an_idle_roller_under_a_nose_turns_once_the_underside_arrives(both):
    shapes = "[{box: [2200, 200, 20], position: [100, 0, 30]}, {box: [2000, 200, 60], position: [0, 0, -10]}]"
    nosed = f"{{name: bar, free: true, mass: 100, position: [-100, 0, 40], shapes: {shapes}}}"
    nodes = [belt(-100, (0, 1400)), rollers(first=1050, count=1), nosed, POSTS]
    devices = [belt_drive(300), "{name: idle, type: roller_way, rollers: roller_*, driven: false}"]
    solved, quick = both(nodes, devices, conveying(0.75, lambda bench: bench["idle.velocity"]), skipped=0.5)
    assert np.argmax(quick > 1) == approx(np.argmax(solved > 1), abs=1) != 0


def test_weak_rollers_hold_back_a_gripped_bar_once_it_is_faster_than_they(both):
    weak = rollers(first=-750, count=2).replace("400, 0, 0", "1300, 0, 0").replace("max_force: 200", "max_force: 1.5")
    devices = [
        "{name: x, type: axis, joint: carriage, mode: profile, max_velocity: 900, max_acceleration: 200}",
        "{name: grip, type: gripper, joint: jaw, force: 3000}",
        WAY.replace("1000", "70"),
    ]

    def experiment(bench):
        bench.run(0.4, {"grip.close": True})
        bench.run(0.1, {"way.run": True})
        return bench.trace("x.force", 0.5, {"x.setpoint": 900})

    solved, quick = both([weak, bar(), GRIPPER, POSTS], devices, experiment, skipped=0.5)
    for forces in (solved, quick):  # each of two rollers goes from pushing with 30 N to braking with as much
        assert forces[40] - forces[30] == approx(120, abs=5)


def test_an_l_rocks_when_only_its_leg_is_left_on_the_last_roller(both):
    leg = "{box: [500, 20, 10], position: [-85, -180, 5]}"
    body = "{box: [330, 360, 20], position: [0, 10, 10]}, {box: [60, 60, 200], position: [-100, 150, 120]}"
    nodes = [rollers(first=-420, count=4).replace("400, 0, 0", "280, 0, 0"), POSTS]
    nodes.append(f"{{name: bar, free: true, shapes: [{leg}, {body}]}}")
    experiment = conveying(0.42, lambda bench: np.arccos(min(bench.world_pose("bar")[2, 2], 1)))
    solved, quick = both(nodes, ["{name: way, type: roller_way, rollers: roller_*, speed: 200}"], experiment)
    assert max(solved) > 0.01
    assert np.argmax(quick > 0.005) == approx(np.argmax(solved > 0.005), abs=1)


def test_a_bar_stalls_on_a_slope_where_two_weak_rollers_are_left_of_three(both):
    weak = rollers(count=4).replace("max_force: 200", "max_force: 1.2").replace("mass: 10", "mass: 2")  # 24 N of 54
    plate = "{name: bar, free: true, mass: 60, position: [-480, 0, 20], shapes: [{box: [1050, 200, 40]}]}"
    way = "{name: way, type: roller_way, rollers: roller_*, speed: 100, acceleration: 100}"

    def experiment(bench):
        bench.run(0.6, {"way.run": True})
        return bench.at("bar")[0]

    solved, quick = both([weak, plate, POSTS], [way], experiment, more="gravity: [-0.9, 0, -9.77]")
    assert solved < -480 + 18 - 5  # the rollers were to run 18 mm
    assert quick == approx(solved, abs=0.5)  # its way in the 9 ms by which it may find out late


def test_a_slide_without_a_drive_runs_down_a_slight_slope(plant):
    slide = (
        "{name: slide, position: [0, 0, 51], joint: {type: prismatic, axis: [1, 0, 0]}, shapes: [{box: [9, 9, 99]}]}"
    )
    bed = "{name: bed, position: [0, 0, -10], shapes: [{box: [3000, 400, 20]}]}"
    bench = plant([slide, bed, POSTS], more="gravity: [0.02, 0, -9.81]")
    bench.run(0.4)
    assert bench.at("slide")[0] == approx(20 * 0.4 * 0.401 / 2, abs=0.001)  # the sum over the steps


@pytest.mark.parametrize(
    ("rim", "tip", "way"),
    [("[-99, 99], [40, 60]", "[-9, 9], [61, 90]", "0, -1"), ("[99, 120], [10, 40]", "[121, 150], [20, 30]", "-1, 0")],
)
def test_a_pin_that_presses_on_a_pallet_finds_its_notch(both, rim, tip, way):
    shapes = "{span: [[-400, 200], [-99, 99], [0, 40]]}, {span: [[-400, -70], %s]}, {span: [[-50, 200], %s]}"
    pallet = f"{{name: bar, free: true, mass: 60, shapes: [{shapes % (rim, rim)}]}}"
    pin = f"""{{name: pin, mass: 0.5, shapes: [{{span: [[-4, 4], {tip}]}}],
        joint: {{type: prismatic, axis: [0, {way}], limits: [0, 15], max_force: 20}}}}"""

    def experiment(bench):
        bench.advance({"pin.extend": True})
        return conveying(0.35, lambda bench: bench["pin.position"])(bench)

    devices = [belt_drive(280), "{name: pin, type: pusher, joint: pin}"]
    solved, quick = both([belt(0, (0, 3000)), pallet, pin, POSTS], devices, experiment)
    assert np.argmax(quick > 2) == approx(np.argmax(solved > 2), abs=1) != 0


def test_a_lift_sinks_on_time_as_the_weight_of_a_gripped_bar_shifts_on_to_it(both):
    slide = "type: prismatic, axis: [1, 0, 0]"
    nodes = [
        "{name: bar, free: true, mass: 60, shapes: [{span: [[-700, 700], [-50, 50], [0, 40]]}]}",
        f"""{{name: lift, mass: 5, joint: {{type: prismatic, axis: [0, 0, 1], max_force: 460}}, children: [{{name: belt,
            mass: 5, joint: {{{slide}, endless: true}}, shapes: [{{span: [[600, 620], [-99, 99], [-30, 0]]}}]}}]}}""",
        f"""{{name: x, mass: 100, joint: {{{slide}}}, shapes: [{{span: [[-690, -590], [-50, 50], [-30, 0]]}}],
            children: [{{name: jaw, mass: 5, joint: {{type: prismatic, axis: [0, 0, -1], limits: [0, 30]}},
            shapes: [{{span: [[-690, -590], [-50, 50], [41, 70]]}}]}}]}}""",
    ]
    axis = "{name: %s, type: axis, joint: %s, mode: profile, max_velocity: 500, max_acceleration: 2000}"
    devices = [axis % (name, name) for name in ("x", "belt", "lift")]

    def experiment(bench):
        bench.run(0.3, {"grip.close": True})
        return bench.trace("lift.position", 0.95, {"x.setpoint": 580, "belt.setpoint": 580})

    solved, quick = both([*nodes, POSTS], [*devices, "{name: grip, type: gripper, joint: jaw, force: 150}"], experiment)
    assert np.argmax(quick < -0.2) == approx(np.argmax(solved < -0.2), abs=1) != 0
