import threading
import time
from pathlib import Path

import pytest

import plantsim
from cnc_bridge import Client
from cnc_bridge.emulator.runner import Runner
from plantsim.work_order import read_work_order


@pytest.mark.parametrize("loads_a_mill", [False, True])
def test_slots_are_asked_only_of_a_controller_that_mills(write_part, fast, loads_a_mill):
    part = write_part(holes=["v 100 100 18", "v 500 100 18 0 l 40 0 0"])
    drilling = plantsim.load_scene("drill-saw-line", fast | {"controller.reach": [0, 0]})
    control = read_work_order(drilling, [part], [2000]).control

    def drive(host, port):
        with Client(host, port, subscribe=control.reads) as client:
            for _ in range(400):  # longer than a tool change
                client.cycle({"drill_u.mill": loads_a_mill})
            Runner(client).run(control, lambda: False)

    result = plantsim.serve(
        plantsim.load_scene("drill-saw-line", fast),
        port=0,
        job=part,
        stock=[2000],
        mode="kinematics",
        once=True,
        listening=lambda *address: threading.Thread(target=drive, args=address).start(),
    )
    (piece,) = result.pieces
    assert (result.alarms, len(piece.holes)) == ((), 1)
    assert (result.ok, len(piece.not_made), len(piece.faults)) == ((False, 0, 1) if loads_a_mill else (True, 1, 0))


def test_a_single_run_goes_on_for_the_controller_that_displaces_a_silent_one():
    def drive(host, port):
        with Client(host, port, patience=0), Client(host, port) as successor:
            for _ in range(30):
                successor.cycle()
                time.sleep(0.005)  # in all, several of the intervals at which `serve` looks for its end

    result = plantsim.serve(
        Path(__file__).parents[2] / "examples" / "slide.yaml",
        port=0,
        mode="kinematics",
        once=True,
        listening=lambda *address: threading.Thread(target=drive, args=address).start(),
    )
    assert result.simulated_s == pytest.approx(0.3)
