import random
from itertools import pairwise

import pytest

from cnc_bridge.emulator.motion import Axis, trapezoid
from cnc_bridge.emulator.plc import Io, SequenceError, together

CYCLE = 0.01


@pytest.mark.parametrize("seed", range(30))
def test_a_move_keeps_to_its_speed_and_acceleration(seed):
    draw = random.Random(seed)
    start, speed, acceleration = draw.uniform(-1e4, 1e4), draw.uniform(50, 1000), draw.uniform(100, 3000)
    end = start + draw.choice([-1, 1]) * 10 ** draw.uniform(-3, 3.5)
    path = [start, start, *trapezoid(start, end, speed, acceleration, CYCLE), end]
    speeds = [(after - before) / CYCLE for before, after in pairwise(path)]
    assert path[-2] == end
    assert max(map(abs, speeds)) <= speed + 1e-6
    assert max(abs(after - before) for before, after in pairwise(speeds)) / CYCLE <= acceleration + 1e-3


def test_a_long_move_takes_the_time_of_the_closed_form():
    assert len(list(trapezoid(0, 1000, 500, 250, CYCLE))) == (1000 / 500 + 500 / 250) / CYCLE


def play(io, sequence):
    """Against an axis that takes every setpoint exactly."""
    try:
        while True:
            next(sequence)
            io.values = {"x.position": io.changes.get("x.setpoint", 0.0)}
            io.cycles += 1
    except StopIteration as end:
        return end.value


@pytest.fixture
def io():
    io = Io(CYCLE)
    io.values = {"x.position": 0.0}
    return io


def test_a_search_finds_an_edge_to_half_a_cycles_travel_and_brakes(io):
    axis = Axis(io, "x", 500, 500)
    edge = play(io, axis.search(-100, 10, lambda: io["x.position"] < -42.123, "it"))
    assert edge == pytest.approx(-42.123, abs=10 * CYCLE / 2)
    assert -42.123 - 10 * CYCLE - 10**2 / (2 * 500) <= io["x.position"] < -42.123


def test_a_search_that_finds_nothing_is_an_alarm(io):
    with pytest.raises(SequenceError, match="searched 20 mm in vain for the stop"):
        play(io, Axis(io, "x", 500, 500).search(20, 100, lambda: False, "the stop"))
    assert io["x.position"] == 20


def test_a_wait_times_out_and_says_for_what(io):
    with pytest.raises(SequenceError, match="waited 2 s in vain for the clamp") as caught:
        play(io, io.wait(lambda: False, 2, "the clamp"))
    assert caught.value.kind == "timeout"
    assert 200 <= io.cycles < 215


def test_sequences_run_side_by_side_until_the_last_ends(io):
    play(io, together(*(io.wait(lambda last=last: io.cycles >= last, 1, "") for last in (3, 7, 5))))
    assert io.cycles == 7
