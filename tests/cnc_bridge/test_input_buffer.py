import random
from collections import deque
from itertools import pairwise

import pytest

from cnc_bridge.input_buffer import InputBuffer

CYCLE = 0.01
SPEED = 100.0  # mm/s


def play(messages, seconds):
    """Run the plant's side over (arrival, changes, stamp) messages; return the inputs at every cycle instant."""
    buffer, waiting = InputBuffer(CYCLE, ["x"]), deque(messages)
    values, trace = {"x": 0.0, "go": False, "beat": False, "count": 0}, []
    for tick in range(round(seconds / CYCLE)):
        now = tick * CYCLE
        while waiting and waiting[0][0] <= now:
            buffer.push(*waiting.popleft())
        values = values | buffer.pop(now, values)
        trace.append(values)
    return trace


def ramp(period, seconds, *, stamped, jitter=0.0, drift=0.0, seed=0):
    """A move at SPEED. Arrivals keep their order, as on TCP."""
    rng, arrival, messages = random.Random(seed), 0.0, []
    for n in range(round(seconds / period)):
        arrival = max(arrival, 0.0137 + n * period * (1 + drift) + rng.uniform(-jitter, jitter))
        messages.append((arrival, {"x": SPEED * n * period}, 5e4 + n * period if stamped else None))
    return messages


def ripple(trace, after):
    """The largest relative velocity error from one cycle to the next."""
    return max(abs((b["x"] - a["x"]) / CYCLE / SPEED - 1) for a, b in pairwise(trace[round(after / CYCLE) :]))


def lag(trace):
    return (len(trace) - 1) * CYCLE - 0.0137 - trace[-1]["x"] / SPEED


both_ways = pytest.mark.parametrize("stamped", [True, False], ids=["stamped", "unstamped"])


@both_ways
def test_a_clean_stream_comes_out_exactly_three_cycles_late(stamped):
    trace = play(ramp(0.01, 1, stamped=stamped), 1)
    assert ripple(trace, after=0.06) < 1e-6
    assert lag(trace) == pytest.approx(0.03)


@both_ways
@pytest.mark.parametrize("seed", range(10))
def test_jitter_does_not_show_in_the_velocity(stamped, seed):
    # Taken as they arrive, these setpoints would give 100% ripple. What is left is the pull towards the arrival times:
    # at most 10 ms of error over a settling time of 1 s.
    assert ripple(play(ramp(0.01, 5, stamped=stamped, jitter=0.005, seed=seed), 5), after=0.06) < 0.011


def test_jitter_does_not_show_in_the_acceleration():
    # The pull is at most 1% of the speed, and a twenty-first of a change in it comes through in each cycle.
    x = [values["x"] for values in play(ramp(0.01, 5, stamped=True, jitter=0.005), 5)[6:]]
    speeds = [(after - before) / CYCLE for before, after in pairwise(x)]
    assert max(abs(after - before) for before, after in pairwise(speeds)) < 0.01 * SPEED / 21


@both_ways
@pytest.mark.parametrize("drift", [-0.002, 0.002])
def test_drift_neither_drains_nor_fills_the_buffer(stamped, drift):
    # Uncorrected, the clocks would part by 120 ms, four times the buffer. Without stamps, the error of
    # the period's estimate adds up to 1% to the ripple.
    trace = play(ramp(0.01, 61, stamped=stamped, jitter=0.005, drift=drift), 60)
    assert ripple(trace, after=0.06) < 0.021
    assert lag(trace) - 60 * drift == pytest.approx(0.03, abs=0.004)


@both_ways
@pytest.mark.parametrize(("period", "delay"), [(0.001, 0.03), (0.004, 0.03), (0.05, 0.065), (0.1, 0.115)])
def test_other_periods(stamped, period, delay):
    trace = play(ramp(period, 6, stamped=stamped, jitter=min(period / 2, 0.003)), 6)
    assert ripple(trace, after=1) < 0.025
    assert lag(trace) == pytest.approx(delay, abs=0.003)


@both_ways
def test_a_burst_after_a_stall_is_put_back_in_its_place(stamped):
    # The server was busy for 80 ms: it reads the burst first, and then catches up on its cycles.
    buffer, values, trace = InputBuffer(CYCLE, ["x"]), {"x": 0.0}, []
    waiting = deque(ramp(0.01, 4, stamped=stamped))
    for tick in range(400):
        wall = 3.08 if 300 < tick < 308 else tick * CYCLE
        while waiting and waiting[0][0] <= wall:
            arrival, changes, stamp = waiting.popleft()
            buffer.push(3.08 if 3 < arrival < 3.08 else arrival, changes, stamp)
        trace.append(values := values | buffer.pop(tick * CYCLE, values))
    assert ripple(trace, after=0.06) < 0.06  # the period's estimate is off by up to 80 ms in 2 s, and the pull adds 2%


@both_ways
@pytest.mark.parametrize("pause", [0.04, 0.1, 1.0])
def test_the_stream_is_smooth_again_after_the_controller_pauses(stamped, pause):
    messages = ramp(0.01, 6, stamped=stamped, jitter=0.005)
    trace = play(messages[:200] + [(arrival + pause, *rest) for arrival, *rest in messages[200:]], 6)
    assert all(b["x"] >= a["x"] for a, b in pairwise(trace))
    assert ripple(trace, after=2.3 + pause) < 0.025


def test_the_controllers_clock_may_jump():
    messages = ramp(0.01, 3, stamped=True)
    for jump in (-1e4, 1e4):
        trace = play(messages[:100] + [(*rest, stamp + jump) for *rest, stamp in messages[100:]], 3)
        assert ripple(trace, after=0.06) < 1e-6


@both_ways
def test_nothing_is_extrapolated(stamped):
    messages = ramp(0.01, 1, stamped=stamped, jitter=0.005)
    positions = [values["x"] for values in play(messages, 2)]
    assert max(positions) == positions[110] == positions[-1] == messages[-1][1]["x"]


@both_ways
@pytest.mark.parametrize("polling", [True, False])
def test_an_occasional_setpoint_is_a_step(stamped, polling):
    targets = {0: 10.0, 100: 50.0}
    messages = [
        (n * CYCLE + 0.002, {"x": targets[n]} if n in targets else {}, n * CYCLE if stamped else None)
        for n in range(200)
        if polling or n in targets
    ]
    positions = [values["x"] for values in play(messages, 2)]
    assert set(positions[4:103]) == {10.0}
    assert set(positions[104:]) == {50.0}


def test_a_switch_has_the_same_delay_as_the_path():
    messages = ramp(0.01, 1, stamped=False, jitter=0.005)
    messages[50][1]["go"] = True
    assert all(values["go"] == (values["x"] >= 50) for values in play(messages, 1))


def test_a_pulse_within_one_cycle_is_seen_with_the_data_that_came_with_it():
    changes = [{"count": 5}, {"go": True}, {"go": False}, {"count": 7}]
    trace = play([(0.001 + n * 0.001, change, n * 0.001) for n, change in enumerate(changes)], 0.1)
    assert [values["count"] for values in trace if values["go"]] == [5]
    assert (trace[-1]["go"], trace[-1]["count"]) == (False, 7)


def test_fast_changing_inputs_build_no_backlog_and_hide_no_pulse():
    messages = [(n * 0.001, {"beat": n % 2 == 0, "count": n, "go": n == 503}, None) for n in range(1000)]
    trace = play(messages, 1.1)
    assert sum(values["go"] for values in trace) == 1
    assert trace[100]["count"] > 940
    assert trace[-1] == {"x": 0.0, "go": False, "beat": False, "count": 999}


@pytest.mark.parametrize("seed", range(20))
def test_any_timing_keeps_values_in_range_and_ends_on_the_last(seed):
    rng, arrival, messages = random.Random(seed), 0.0, []
    for _ in range(200):
        arrival += rng.choice((0, 0, 0.001, 0.01, 0.01, 0.06, 0.14, 0.3))
        stamp = rng.choice((None, None, arrival, arrival, 0, 1e308, -1e308))
        messages.append((arrival, {"x": rng.choice((0.1, 0.3)), "go": rng.random() < 0.5}, stamp))
    trace = play(messages, arrival + 0.25)
    assert all(0 <= values["x"] <= 0.3 for values in trace)
    assert trace[-1].items() >= messages[-1][1].items()


def test_stamps_in_the_wrong_unit_do_not_switch_the_smoothing_off():
    messages = ramp(0.01, 5, stamped=True, jitter=0.005)
    assert ripple(play([(arrival, changes, stamp * 1000) for arrival, changes, stamp in messages], 5), 0.2) < 0.011


def test_a_move_does_not_overtake_its_switches_behind_a_pulse():
    trace = play(
        [(0.001, {"beat": True}, 0.001), (0.002, {"beat": False}, 0.002), (0.003, {"go": True, "x": 9.0}, 0.003)], 1
    )
    assert {(values["x"], values["go"]) for values in trace} == {(0.0, False), (9.0, True)}
