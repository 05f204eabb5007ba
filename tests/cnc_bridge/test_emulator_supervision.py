"""The controllers' watch on the link, their rules and their stop, each on signals that a test makes up."""

import random

import pytest

from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.line_rules import supervisor_for
from cnc_bridge.emulator.link_watch import LinkWatch
from cnc_bridge.emulator.plc import Io, SequenceError
from cnc_bridge.emulator.stopping import Stop, true_of
from cnc_bridge.emulator.supervision import Supervisor, end_switches
from cnc_bridge.emulator.units.load import under_load
from cnc_bridge.emulator.wiring import Wiring

CYCLE = 0.01


def complaints(cycles, realtime=False):
    """Of a watch that gets the answers of those cycles."""
    watch = LinkWatch(CYCLE, realtime)
    return [watch.look(cycle * CYCLE) for cycle in cycles]


def test_two_lost_cycles_are_borne_and_a_third_is_not():
    assert not any(complaints([1, 2, 2, 2, 5, 6, 6, 6, 9]))
    assert complaints([1, 2, 2, 2, 2])[-2:] == ["", "the plant's answer is 3 cycles old"]


def test_a_delay_that_grows_slowly_adds_up():
    answers = [cycle - cycle // 200 for cycle in range(1, 601)]
    assert [index for index, text in enumerate(complaints(answers), 1) if text] == [600]


@pytest.mark.parametrize(("every", "noticed"), [(24, True), (25, False)])
def test_single_losses_count_if_they_are_frequent(every, noticed):
    assert any(complaints(cycle - (cycle % every == 0) for cycle in range(1, 500))) == noticed


def test_a_plant_that_is_reset_under_the_controller_is_a_fault():
    assert "gone back" in complaints([7, 8, 0])[-1]


def test_in_realtime_only_a_time_that_stands_for_a_second_is_a_fault():
    draw, answers = random.Random(1), [0]
    for _ in range(50):
        answers += [answers[-1] + draw.randint(1, 30)] * draw.randint(1, 100)
    assert not any(complaints(answers, realtime=True))
    assert "stood for 1 s" in complaints([5] * 101, realtime=True)[-1]


def test_a_wait_does_not_count_the_time_in_which_the_plant_stood():
    io = Io(CYCLE)
    with pytest.raises(SequenceError, match="waited 1 s in vain for the jaw: it is jammed"):
        for _ in io.wait(lambda: False, 1, "the jaw", "it is jammed"):
            io.cycles += 1
            io.stale_cycles += io.cycles % 2
    assert 200 < io.cycles < 230  # with the ten cycles that it allows for an answer


def supervise(states, sensors=()):
    """Each state is the order to a cylinder, its two end switches, and for how long all that lasts."""
    io = Io(CYCLE)
    io.values = {"out": False, "back": True}
    supervisor = Supervisor(io, end_switches(io, "go", "out", "back"), sensors)
    try:
        for go, out, back, seconds in states:
            io.values = {"out": out, "back": back}
            if go != io.sent.get("go"):
                io.note_sent({"go": go})
            for _ in range(round(seconds / CYCLE)):
                io.cycles += 1
                supervisor.step()
    except SequenceError as error:
        return error.kind, str(error).split()[0]
    return None


STROKE = [(0, 0, 1, 1), (1, 0, 1, 0.5), (1, 0, 0, 1), (1, 1, 0, 1)]


@pytest.mark.parametrize(
    ("then", "alarm"),
    [
        ([(0, 1, 0, 0.5), (0, 0, 0, 1), (0, 0, 1, 1)], None),
        ([(1, 0, 0, 0.15), (1, 1, 0, 1)], None),
        ([(1, 0, 0, 0.3)], ("position_lost", "out")),
        ([(0, 1, 0, 1), (0, 1, 1, 0.15)], ("sensor_fault", "out")),
        ([(1, 0, 0, 0.02), (1, 1, 0, 0.1)] * 3, ("sensor_fault", "out")),
        ([(1, 0, 0, 0.02), (1, 1, 0, 0.3)] * 9, None),
    ],
    ids=["back again", "a bounce", "lost", "both on", "chatter", "rare bounces"],
)
def test_end_switches_must_be_plausible(then, alarm):
    assert supervise(STROKE + then, ["out", "back"]) == alarm


@pytest.mark.parametrize(
    ("step", "loaded_to", "broken"),
    [(0.1, 9, False), (0.1, 6.5, False), (0.1, 5, True), (0.1, 0, True), (8, 0, False)],
    ids=["whole wall", "most of it", "a third", "none", "too few samples to tell"],
)
def test_a_tool_must_have_load_for_half_the_wall(step, loaded_to, broken):
    io = Io(CYCLE)
    io.values = {"drill_feed.position": 0.0, "drill.cutting": False}

    def feed():
        while (depth := io["drill_feed.position"] + step) < 17:
            io.values = {"drill_feed.position": depth, "drill.cutting": 3 < depth <= loaded_to}
            yield

    try:
        list(under_load(io, "drill", feed(), 6.0, "drill"))
    except SequenceError as error:
        assert (broken, error.kind) == (True, "tool_broken")
    else:
        assert not broken


def stop_a_belt(contact, stops_at, link_fault=""):
    """Returns when the stop ended, when it opened its contact, and its alarm."""
    io, opened, kind = Io(CYCLE), None, None
    io.link_fault = link_fault
    stop = Stop(io, contact)
    for _ in stop.switch_off(["belt.run"], lambda: true_of(io, ["belt.running"])):
        assert io.changes["belt.run"] is False
        if opened is None and io.changes.get("estop.press"):
            opened = round(io.cycles * CYCLE, 1)
        io.cycles, io.changes = io.cycles + 1, {}
        io.values = {"belt.running": io.cycles * CYCLE < stops_at}
    try:
        stop.report()
    except SequenceError as error:
        kind = error.kind
    return round(io.cycles * CYCLE, 1), opened, kind


def test_a_stop_waits_for_its_drives_but_not_for_ever():
    assert stop_a_belt("estop.press", 2) == (2, None, None)
    assert stop_a_belt("estop.press", 3.5) == (3.5, 3, "stop_failed")
    assert stop_a_belt("estop.press", 99) == (6, 3, "stop_failed")
    assert stop_a_belt("estop.press", 99, "it is dead") == (6, 0, None)
    assert stop_a_belt(None, 8) == (8, None, None)
    assert stop_a_belt(None, 99) == (10, None, "stop_failed")


def test_the_rules_that_are_left_out_of_a_scan_would_have_held():
    """Against a twin of each of the line's rules, which is asked in every scan."""
    line = LineData(type="drill-saw", drill_x=2900, barrier_x=3700, source_x=4300, kerf=2.5, supervised=True)
    draw, io, wiring = random.Random(5), Io(CYCLE), Wiring(line)
    numbers = ("position", "velocity", "force", "setpoint", "speed", "pressure")

    def any_value(name):
        return draw.choice([0.01, 2.0, 9.0]) if name.split(".")[1] in numbers else draw.random() < 0.5

    io.values = {name: any_value(name) for name in wiring.reads}
    io.note_sent({name: any_value(name) for name in wiring.writes})
    supervisor, twins = supervisor_for(io, wiring, []), supervisor_for(io, wiring, [])._rules
    broken, ever = [], set()
    for _ in range(3000):
        broken = [rule for rule in supervisor._agenda.due(broken) if rule.broken()]
        assert [rule.message for rule in broken] == [twin.message for twin in twins if twin.broken()]
        ever.update(broken)
        io.values = io.values | {name: any_value(name) for name in draw.sample(wiring.reads, 4)}
        io.note_sent({name: any_value(name) for name in draw.sample(wiring.writes, 2)})
    assert len(ever) == len(twins)
