import pytest
from pytest import approx

from plantsim import InputError

G, MU = 9.81, 0.3
BAND = """{name: band, position: [1500, 0, -25], mass: 40, shapes: [{box: [3000, 500, 50]}],
    joint: {type: prismatic, axis: [1, 0, 0], endless: true, max_force: %g}}"""
BELT = "{name: belt, type: belt_conveyor, belt: band, acceleration: 2000}"
BLADE = """{name: blade, position: [1015, 0, 200], shapes: [{box: [30, 400, 80]}], material: slick,
    joint: {type: prismatic, axis: [0, 0, -1], limits: [0, 150], start: 150, max_force: 500}}"""
GATE = "{name: gate, type: stop, joint: blade, speed: 1000, acceleration: 20000}"
SLICK = "materials: {slick: {friction: 0}}"


def box(name, x, mass=10):
    return f"{{name: {name}, free: true, position: [{x}, 0, 50], mass: {mass}, shapes: [{{box: [200, 200, 100]}}]}}"


@pytest.mark.parametrize("speed", [500, -200])
def test_a_belt_conveys_at_its_speed_and_then_rests(plant, mode, speed):
    bench = plant([BAND % 2000, box("box", 1000)], [BELT], mode=mode)
    bench.run(1, {"belt.run": True, "belt.speed": speed})
    assert bench["belt.velocity"] == approx(speed, abs=0.1)  # what the solver leaves unresolved
    bench.run(0.6, {"belt.run": False})
    assert bench.at("box") == approx((1000 + speed, 0, 50), abs=0.1)  # the two ramps make up for each other
    assert bench.rig.engine.idle
    assert not bench.rig.active


def test_a_part_laid_on_a_running_belt_slips_for_v_over_mu_g(plant):
    feeder = (
        "{name: feed, type: feeder, at: [300, 0, 0], parts: [{name: box, mass: 10, shapes: [{box: [200, 200, 50]}]}]}"
    )
    bench = plant([BAND % 2000], [BELT, feeder])
    bench.run(0.6, {"belt.run": True, "belt.speed": 1000})
    bench.advance({"feed.request": True})
    forces = bench.trace("belt.force", 0.5)
    slip = 1 / (MU * G)
    assert forces[15] == approx(MU * 10 * G, rel=0.01)
    assert sum(force > MU * 10 * G / 2 for force in forces) == round(slip / bench.cycle)
    assert bench.at("box_1")[0] - 300 == approx(1000 * (0.5 - slip / 2), abs=1)  # a step's travel


def test_a_belt_accelerates_no_faster_than_its_force_allows(plant):
    bench = plant([BAND % 50, box("box", 1000)], [BELT])
    bench.run(0.3, {"belt.run": True})
    assert bench["belt.velocity"] == approx(1000 * 0.3 * 50 / (40 + 10), rel=0.01)


def test_parts_queue_at_a_stop_and_go_on_when_it_opens(plant, mode):
    boxes = [box("a", 850, 10), box("b", 600, 20), box("c", 300, 5)]
    bench = plant([BAND % 2000, BLADE, *boxes], [BELT, GATE], SLICK, mode)
    assert bench["gate.extend"]
    bench.run(1.5, {"belt.run": True, "belt.speed": 300})
    assert [bench.at(name)[0] for name in "abc"] == approx([900, 700, 500], abs=0.1)
    if mode == "physics":
        on_blade = sum(contact.force[0] for contact in bench.rig.engine.contacts(bench.rig.world.frames["blade"]))
        assert on_blade == approx(MU * 35 * G, rel=0.01)
        assert bench["belt.force"] == approx(MU * 35 * G, rel=0.01)
    bench.until("gate.retracted", {"gate.extend": False})
    bench.run(0.2)
    before = [bench.at(name)[0] for name in "abc"]
    bench.run(0.5)
    assert [bench.at(name)[0] - 150 for name in "abc"] == approx(before, abs=0.1)


def test_after_a_safety_stop_a_conveyor_needs_a_new_edge(plant, mode):
    bench = plant([BAND % 2000], [BELT], mode=mode)
    bench.run(0.3, {"belt.run": True})
    belt = bench.rig.devices["belt"]
    belt.inhibit("door", True)
    bench.run(0.1)
    assert bench["belt.velocity"] == approx(300, abs=0.1)
    bench.advance({"belt.run": False})
    bench.run(0.2, {"belt.run": True})
    belt.inhibit("door", False)
    bench.run(0.2)
    assert not bench["belt.running"]
    bench.advance({"belt.run": False})
    bench.run(0.3, {"belt.run": True})
    assert bench["belt.velocity"] == approx(500, abs=0.1)


SKIDS = """{name: skid_$i, repeat: {count: 2, step: [2400, 0, 0]}, position: [-200, 1000, -25],
    shapes: [{box: [60, 2400, 50]}]}"""
LIFT = """{name: frame, position: [0, 0, -45], mass: 200,
    joint: {type: prismatic, axis: [0, 0, 1], limits: [0, 50], max_force: %g},
    children: [
      {name: slow_$i, repeat: {count: 2, step: [2000, 0, 0]}, position: [0, 300, 0], mass: 20,
       joint: {type: prismatic, axis: [0, 1, 0], endless: true, max_force: 5000}, shapes: [{box: [60, 600, 50]}]},
      {name: fast_$i, repeat: {count: 2, step: [2000, 0, 0]}, position: [0, 1102, 0], mass: 20,
       joint: {type: prismatic, axis: [0, 1, 0], endless: true, max_force: 5000}, shapes: [{box: [60, 1000, 50]}]},
      {name: dog_$i, repeat: {count: 2, step: [1800, 0, 0]}, position: [100, 1420, 40], mass: 5,
       shapes: [{box: [40, 40, 60]}]}]}"""
CROSS = "{name: cross, type: cross_transfer, lift: frame, chains: slow_*, speed: 200, lift_speed: 100}"
TAKE_OFF = "{name: off, type: chain_conveyor, chains: fast_*, speed: 600}"


def bar(name, y):
    return f"{{name: {name}, free: true, position: [1000, {y}, 25], mass: 300, shapes: [{{box: [3000, 150, 50]}}]}}"


def test_a_cross_transfer_lifts_carries_and_sets_down(plant, mode):
    bench = plant([SKIDS, LIFT % 20000, bar("bar", 200)], [CROSS, TAKE_OFF], mode=mode)
    assert bench["cross.down"]
    bench.run(0.3, {"cross.run": True})
    bench.run(0.3, {"cross.run": False})
    assert bench.at("bar") == approx((1000, 200, 25), abs=0.01)
    assert bench["cross.position"] == approx(60, abs=0.01)
    bench.until("cross.up", {"cross.lift": True})
    bench.run(1, {"cross.run": True})
    bench.run(0.5, {"cross.run": False})
    assert bench.at("bar") == approx((1000, 400, 55), abs=0.1)
    assert bench.rig.engine.idle
    bench.until("cross.down", {"cross.lift": False})
    bench.run(0.3)
    assert bench.at("bar") == approx((1000, 400, 25), abs=0.1)
    assert not bench.rig.active


def test_a_faster_chain_draws_the_first_bar_off_a_queue_and_up_to_dogs(plant, mode):
    bench = plant([SKIDS, LIFT % 20000, bar("first", 500), bar("second", 250)], [CROSS, TAKE_OFF], mode=mode)
    bench.until("cross.up", {"cross.lift": True})
    bench.run(0.8, {"cross.run": True, "off.run": True})
    bench.run(2, {"cross.run": False})
    # While it lies on both chains it may turn, as they share its weight unevenly. Its end then swings back, which
    # is why the second lies 100 mm behind. The dogs square it up again.
    assert bench.at("first")[1:] == approx((1325, 55), abs=0.2)  # an impact's overlap is still fading
    assert bench.world_pose("first")[1, 0] == approx(0, abs=1e-4)
    assert bench.at("second") == approx((1000, 410, 55), abs=0.2)


@pytest.mark.parametrize(("share", "rises"), [(0.98, False), (1.02, True)])
def test_a_lift_stalls_under_more_than_its_force(plant, share, rises):
    weight = (200 + 4 * 20 + 2 * 5 + 300) * G
    bench = plant([SKIDS, LIFT % (share * weight), bar("bar", 200)], [CROSS, TAKE_OFF])
    bench.run(1.2, {"cross.lift": True})
    assert bench["cross.up"] == rises
    assert bench.at("bar")[2] == approx(55 if rises else 25, abs=0.1)


@pytest.mark.parametrize(
    ("device", "cause"),
    [
        ("belt_conveyor, belt: frame", "'frame' needs a prismatic joint with 'endless: true'"),
        ("chain_conveyor, chains: []", "the list is empty"),
        ("cross_transfer, lift: frame, chains: band", "'band' is not mounted on the lift 'frame'"),
        ("cross_transfer, lift: band, chains: slow_*", "'band' needs limits"),
    ],
)
def test_wrong_joints_are_refused(plant, device, cause):
    with pytest.raises(InputError, match=cause):
        plant([BAND % 100, LIFT % 100], [f"{{name: it, type: {device}}}"])
