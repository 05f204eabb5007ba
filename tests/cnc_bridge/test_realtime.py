import pytest

from cnc_bridge import Client
from cnc_bridge.event_queue import MAX_EVENTS
from cnc_bridge.realtime import MAX_CATCH_UP_CYCLES, Realtime


class Rig:
    """A Realtime on a clock that the test moves."""

    def __init__(self, plant):
        self.now = 100.0
        self.realtime = Realtime(plant, lambda: self.now)
        self.realtime.start()

    def run(self, cycles, late=0.0):
        for _ in range(cycles):
            self.now = self.realtime.deadline + late
            self.realtime.tick()

    def stall(self, seconds):
        self.now += seconds
        while self.realtime.deadline <= self.now:
            self.realtime.tick()


@pytest.fixture
def rig(tiny_plant):
    return Rig(tiny_plant)


def test_lateness_does_not_add_up(rig):
    rig.run(1000, late=0.004)
    assert rig.realtime.deadline == pytest.approx(110.01, abs=1e-9)
    assert rig.realtime.overruns == 0


@pytest.mark.parametrize(("period", "ahead"), [(0.01, True), (0.025, True), (0.004, False)])
def test_a_cycle_that_is_worked_out_ahead_changes_no_answer(tiny_plant, period, ahead):
    def answers(may_go_ahead):
        tiny_plant.reset()
        rig, rows, early = Rig(tiny_plant), [], 0
        for count in range(100):
            arrival = 100.0033 + count * period
            while rig.realtime.deadline < arrival:
                rig.run(1)
            rig.now = arrival
            rig.realtime.cycle({"x.setpoint": count**2 / 100}, count * period)
            rows.append((tiny_plant.time, dict(tiny_plant.values)))
            if may_go_ahead and rig.realtime.may_tick_ahead:
                rig.realtime.tick()
                early += 1
        return rows, early

    (rows, early), (on_time, _) = answers(True), answers(False)
    assert early == (99 if ahead else 0)
    assert rows == on_time


def test_a_short_stall_is_caught_up_and_counted(rig, tiny_plant):
    rig.stall(0.055)
    assert (tiny_plant.cycles, rig.realtime.overruns) == (5, 4)


def test_a_long_stall_is_skipped_and_counted(rig, tiny_plant):
    rig.stall(5.005)
    assert (tiny_plant.cycles, rig.realtime.overruns) == (MAX_CATCH_UP_CYCLES + 1, 499)


def test_an_overflow_of_events_keeps_the_oldest_and_says_so(rig, tiny_plant):
    tiny_plant.values["horn.on"] = True
    rig.run(MAX_EVENTS + 7)
    *kept, notice = rig.realtime.cycle({}, None)
    assert (len(kept), kept[0].time) == (MAX_EVENTS, 0.01)
    assert notice.kind == "events_lost"
    assert notice.message.startswith("7 ")
    assert not rig.realtime.cycle({}, None)


def test_reset_drops_buffered_inputs_but_no_events(rig, tiny_plant):
    rig.realtime.cycle({"x.setpoint": 5.0}, None)
    tiny_plant.values["horn.on"] = True
    rig.run(1)
    assert [event.kind for event in rig.realtime.reset()] == ["horn"]
    rig.run(10)
    assert tiny_plant.values["x.position"] == 0


def test_the_plant_runs_by_itself_and_no_event_is_lost(tiny_server, tiny_plant, eventually):
    with Client(*tiny_server.address, clock="realtime") as client:
        client.cycle({"horn.on": True, "X_CMD": 4}, time=12.5)
        assert eventually(lambda: sum(values["horn.on"] for values in list(tiny_plant.history)) >= 5)
        states = [client.cycle(), client.cycle()]
    first = next(n for n, values in enumerate(tiny_plant.history, start=1) if values["horn.on"])
    heard = [round(event.time / 0.01) for state in states for event in state.events]
    assert heard == list(range(first, round(states[-1].time / 0.01) + 1))
    assert states[0].values["X_ACT"] == 4


def test_the_clock_goes_on_after_a_reset(tiny_server, tiny_plant, eventually):
    with Client(*tiny_server.address, clock="realtime") as client:
        assert eventually(lambda: tiny_plant.cycles > 2)
        assert client.reset().time == 0
        assert eventually(lambda: client.cycle().time > 0.02)


def test_the_clock_outlives_its_controller_until_lockstep_takes_over(tiny_server, tiny_plant, open_wire, eventually):
    wire = open_wire()
    wire.hello(clock="realtime")
    wire.send({"type": "cycle", "set": {"x.setpoint": 9}})
    wire.close()
    assert eventually(lambda: tiny_plant.halts == 1)
    cycles, position = tiny_plant.cycles, tiny_plant.values["x.position"]
    assert eventually(lambda: tiny_plant.cycles > cycles + 8)
    assert tiny_plant.values["x.position"] == position

    with Client(*tiny_server.address) as client:
        before = client.cycle().time
        assert not tiny_server.wait(0.05)
        assert client.cycle().time == pytest.approx(before + 0.01)


def test_the_timing_has_the_skipped_cycles_and_the_worst_lateness(rig):
    rig.run(3)
    rig.stall(0.505)
    timing = rig.realtime.timing
    assert (timing.cycles, timing.overruns, timing.skipped) == (53, 49, 39)
    assert timing.summary == "49 of 53 cycles overran (92.453%), the worst by 485.0 ms, 39 skipped"


def test_the_watchdog_waits_for_a_first_cycle_and_stops_once_for_each_silence(rig, tiny_plant):
    rig.realtime.welcome(0.25)
    rig.run(100)
    for stops in (0, 1):
        rig.realtime.cycle({}, None)
        rig.run(24)
        assert tiny_plant.halts == stops
        rig.run(100)
        assert tiny_plant.halts == stops + 1
    assert [event.kind for event in rig.realtime.cycle({}, None)] == ["watchdog"]
    rig.realtime.forget()
    rig.run(100)
    assert rig.realtime.timing.watchdog_stops == 2


def test_a_watchdog_shorter_than_the_buffer_loses_no_input(rig, tiny_plant):
    rig.realtime.welcome(0.001)
    rig.realtime.cycle({"tool.number": 7}, None)
    rig.run(10)
    assert (tiny_plant.values["tool.number"], tiny_plant.halts) == (7, 1)
