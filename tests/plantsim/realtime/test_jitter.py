"""The line's gripper feeds a beam of 3.8 t, on setpoints that come up to 5 ms early or late."""

import time
from random import Random

import numpy as np
import pytest

from cnc_bridge import Client
from cnc_bridge.emulator.motion import trapezoid
from cnc_bridge.server import ServerThread

NODES = [
    "{name: gripper, include: parts/gripper-carriage, with: {opening: 320, travel: [-5000, 5000]}}",
    "{name: way, include: parts/roller-way, position: [-4500, 150, 0], with: {count: 4, pitch: 1300, driven: false}}",
    "{name: beam, free: true, mass: 3800, position: [-2470, 150, 150], shapes: [{box: [5000, 300, 300]}]}",
]
PATH = [*trapezoid(0, 500, 500, 1000, 0.01), *[500.0] * 10]
NO_SLIP = 0.02  # mm; a jaw yields by 0.015
SLIPPED = 0.1  # mm, as in the validation suite. A ride on the drive's own ramp makes the beam creep by up to 0.03


@pytest.fixture
def gripped(plant):
    """The plant, and how far the beam has been from its place in the jaws after each cycle."""
    bench = plant(NODES)
    bench.until("gripper.holding", {"gripper.close": True})
    bench.run(0.1)

    def place():
        return (bench.at("beam") - bench.at("gripper_carriage"))[0]

    first, slips = place(), []
    bench.observers.append(lambda: slips.append(abs(place() - first)))
    return bench, slips


@pytest.mark.parametrize("stamped", [True, False])
def test_the_beam_does_not_slip(gripped, clocked, stamped):
    bench, slips = gripped
    rig, random = clocked(bench), Random(1)
    rig.stream("gripper_x.setpoint", PATH, stamped, jitter=lambda: random.uniform(-0.005, 0.005))
    assert max(slips) < NO_SLIP
    assert (bench["gripper_x.position"], bench.alarms) == (pytest.approx(500, abs=0.01), [])
    assert np.abs(rig.series("gripper_x.following_error")).max() < 0.05


def test_without_the_buffer_it_would(gripped):
    bench, slips = gripped
    random = Random(1)
    arrivals = [0.0037 + count * 0.01 + random.uniform(-0.005, 0.005) for count in range(len(PATH))]
    for cycle in range(1, len(PATH)):
        bench.advance({"gripper_x.setpoint": PATH[np.searchsorted(arrivals, cycle * 0.01) - 1]})
    assert max(slips) > 2 * SLIPPED


def test_nor_does_it_slip_over_tcp(gripped):
    """A busy machine adds stalls to the jitter, and the axis must ride those out too."""
    (bench, slips), random = gripped, Random(2)
    with ServerThread(bench, port=0) as server, Client(*server.address, clock="realtime", watchdog=0) as client:
        start = time.monotonic()
        for count, position in enumerate(PATH, 1):
            time.sleep(max(start + count * 0.01 + random.uniform(-0.005, 0.005) - time.monotonic(), 0))
            client.cycle({"gripper_x.setpoint": position}, time=count * 0.01)
        while abs(client.cycle().values["gripper_x.position"] - 500) > 0.01 and time.monotonic() < start + 60:
            time.sleep(0.01)
    assert max(slips) < SLIPPED
    assert (bench["gripper_x.position"], bench.alarms) == (pytest.approx(500, abs=0.01), [])
