"""Faults on wires: what the controller reads, and what the device gets."""

import pytest

from plantsim import Fault

SLIDE = "type: prismatic, axis: [1, 0, 0], max_force: 5000"
RAM = f"{{name: ram, mass: 10, joint: {{{SLIDE}}}, shapes: [box: [100, 100, 100]]}}"
BELT = f"{{name: band, position: [0, 900, 0], joint: {{{SLIDE}, endless: true}}, shapes: [box: [900, 200, 10]]}}"


@pytest.fixture
def cell(plant):
    """The ram blocks the eye from 50 to 150 mm. The wheel rolls on the belt."""

    def make(eye="", more="", latch="x"):
        devices = [
            "{name: x, type: axis, joint: ram, mode: profile, max_velocity: 500, max_acceleration: 50000}",
            f"{{name: eye, type: light_barrier, from: [100, -200, 0], to: [100, 200, 0], latch: {latch}{eye}}}",
            "{name: belt, type: belt_conveyor, belt: band, speed: 100, acceleration: 100000}",
            "{name: wheel, type: measuring_wheel, at: [0, 900, 20], senses: band}",
        ]
        return plant([RAM, BELT], devices, more=f"aliases: {{B1: eye.blocked}}\n{more}", mode="kinematics")

    return make


@pytest.mark.parametrize("target", ["eye", "eye.blocked", "B1"])
def test_a_stuck_sensor_neither_counts_nor_latches_and_the_truth_stays_readable(cell, target):
    line = cell()
    line.inject(Fault("stuck", target))
    line.run(0.3, {"x.setpoint": 100})
    assert (line["eye.blocked"], line["eye.rises"], line["eye.rise_position"]) == (False, 0, 0)
    assert (line.actual["eye.blocked"], line.at_device) == (True, {"eye.blocked": True})
    assert line.fault_spans[0].felt == pytest.approx(0.105, abs=0.002)  # 50 mm at 500 mm/s, and half the ramp
    line.clear(Fault("stuck", target))
    assert (line["eye.blocked"], line["eye.rises"], line["eye.rise_position"]) == (True, 1, 100)
    assert (line.faults, line.actual) == ((), line.values)


@pytest.mark.parametrize(("wiring", "falls"), [("", 0), (", invert: true", 1)])
def test_a_broken_wire_looks_like_an_actuation_only_if_it_is_normally_closed(cell, wiring, falls):
    line = cell(wiring)
    line.inject(Fault("broken_wire", "eye"))
    assert not any(line.trace("eye.blocked", 0.5, {"x.setpoint": 200}))
    assert (line["eye.rises"], line["eye.falls"]) == (0, falls)


def test_a_late_sensor_latches_as_much_further_on_as_the_axis_has_gone(cell):
    sound, late = cell(), cell()
    late.inject(Fault("delay", "eye", {"by": 0.033}))
    for line in (sound, late):
        line.run(0.6, {"x.setpoint": 300})
    for edge in ("rise", "fall"):
        assert late[f"eye.{edge}_position"] - sound[f"eye.{edge}_position"] == pytest.approx(500 * 0.033)


def test_chatter_has_its_rate_and_width_and_follows_its_seeds(cell):
    def pulses(more="", **settings):
        line = cell(more=more)
        line.inject(Fault("chatter", "eye", {"rate": 20, "width": 0.02, **settings}))
        return line.trace("eye.blocked", 10), line["eye.rises"]

    levels, rises = pulses()
    assert rises == pytest.approx(200, abs=30)  # the count's deviation is 0.6 * sqrt(200)
    assert sum(levels) == pytest.approx(2 * rises, abs=2)
    assert pulses() == (levels, rises)
    assert levels not in (pulses(seed=1)[0], pulses("seed: 5")[0])


def test_a_number_drops_to_0_in_a_pulse_and_a_late_one_keeps_its_shape(cell):
    sound, late, loose = cell(), cell(), cell()
    late.inject(Fault("delay", "x.position", {"by": 0.03}))
    loose.inject(Fault("chatter", "x.position"))
    true, delayed, broken = (line.trace("x.position", 0.5, {"x.setpoint": 300}) for line in (sound, late, loose))
    assert delayed == [0, 0, 0, *true[:-3]]
    assert {shown / real for shown, real in zip(broken, true, strict=True)} == {0, 1}


def test_a_stuck_wheel_has_no_speed_and_a_latch_takes_its_reading(cell):
    line = cell(latch="wheel")
    line.run(0.2, {"belt.run": True})
    count = line["wheel.position"]
    line.inject(Fault("stuck", "wheel"))
    line.run(0.3, {"x.setpoint": 100})
    assert (line["wheel.position"], line["wheel.velocity"], line["eye.rise_position"]) == (count, 0, count)
    assert line.actual["wheel.position"] == pytest.approx(count + 30)


def test_a_controller_reads_back_what_it_wrote_into_a_broken_wire(cell):
    line = cell()
    line.inject(Fault("broken_wire", "belt.run"))
    line.run(0.05, {"belt.run": True})
    assert (line["belt.run"], line.actual["belt.run"], line["belt.velocity"]) == (True, False, 0)
    line.clear()
    line.run(0.05)
    assert line["belt.velocity"] == 100


def test_a_halt_stops_a_late_setpoint_but_not_a_welded_contactor(cell):
    line = cell()
    line.inject(Fault("delay", "x.setpoint", {"by": 0.1}))
    line.inject(Fault("stuck", "belt.run", {"value": True}))
    line.run(0.05, {"x.setpoint": 100})
    line.halt()
    line.run(0.3)
    assert (line["x.position"], line["belt.velocity"]) == (0, 100)


@pytest.mark.parametrize("first", ["force", "fault"])
@pytest.mark.parametrize("name", ["eye.blocked", "belt.running"])
def test_a_forced_output_hides_its_fault_until_it_is_released(cell, first, name):
    line = cell()
    acts = [lambda: line.force(name, False), lambda: line.inject(Fault("stuck", name, {"value": True}))]
    for act in acts[:: 1 if first == "force" else -1]:
        act()
    line.advance()
    assert (line[name], line.unforced, line.actual[name]) == (False, {name: True}, False)
    line.release(name)
    assert line.trace(name, 0.02) == [True, True]
    line.force(name, True)
    line.clear()
    assert (line.trace(name, 0.01), line.unforced) == ([True], {name: False})
    line.release(name)
    assert line[name] is False


def test_a_forced_input_does_not_cross_a_broken_wire(cell):
    line = cell()
    line.inject(Fault("broken_wire", "belt.run"))
    line.force("belt.run", True)
    assert line.trace("belt.velocity", 0.03) == [0, 0, 0]
    line.clear()
    assert line.trace("belt.velocity", 0.03)[-1] == 100


def test_an_axis_homes_on_what_its_faulty_switch_tells_it(plant):
    slide = "{name: ram, mass: 5, joint: {type: prismatic, axis: [1, 0, 0], limits: [-20, 100], start: 10}}"
    devices = [
        "{name: x, type: axis, joint: ram, home_switch: cam}",
        "{name: cam, type: limit_switch, joint: ram, below: 0}",
    ]
    line = plant([slide], devices, mode="kinematics")
    line.inject(Fault("broken_wire", "cam"))
    line.until("plant.alarm", {"x.home": True})
    assert (line.kinds, line["x.homed"]) == (["homing"], False)


@pytest.mark.parametrize("signal", ["x.in_position", "x.enable"])
def test_chatter_on_a_signal_that_is_sent_once_a_cycle_is_seen_from_its_first_pulse(pusher, signal):
    bench, pulses = pusher("kinematics"), []
    bench.inject(Fault("chatter", signal, {"rate": 10, "width": 0.001}))
    for _ in range(1000):
        bench.advance()
        pulses.append(signal in bench.at_device)
    assert pulses[0]
    assert sum(pulses) == pytest.approx(100, abs=30)  # 3 deviations
