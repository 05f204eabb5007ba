"""Faults, forces, writes, halts and resets in any order, on each device's example."""

from inspect import cleandoc
from random import Random

import pytest

import plantsim
from plantsim import Fault
from plantsim.devices.catalogue import DEVICE_TYPES
from plantsim.recording.recorder import Recorder

SETTINGS = {
    "delay": {"by": 0.025},
    "late_cycles": {"by": 0.02, "share": 0.5},
    "dropped_cycles": {"share": 0.7},
    "wrong_length": {"by": -5},
}


def meddle(bench, random):
    def value(signal):
        if signal.type == "bool":
            return random.random() < 0.6
        low, high = signal.minimum or 0, min(signal.maximum or 20, 20)
        return random.randrange(9) if signal.type == "int" else random.uniform(max(low, 0), max(low, high))

    target, kinds = random.choice(list(bench.possible_faults().items()))
    if random.random() < 0.2:
        target, kinds = "link", ("late_cycles", "dropped_cycles")
    kind, signal = random.choice(kinds), random.choice([*bench.inputs, *bench.outputs])
    fault = Fault(kind, target, SETTINGS.get(kind, {}))
    acts = {
        lambda: bench.inject(fault): 8,
        lambda: bench.schedule(fault, bench.time + 0.015, 0.03): 2,
        lambda: bench.faults and bench.clear(random.choice(bench.faults)): 4,
        lambda: bench.force(signal.name, value(signal)): 3,
        lambda: bench.forced and bench.release(random.choice(list(bench.forced))): 2,
        lambda: bench.advance({each.name: value(each) for each in bench.inputs if random.random() < 0.4}): 12,
        bench.halt: 2,
        bench.reset: 0.4,
    }
    random.choices(list(acts), list(acts.values()))[0]()


@pytest.mark.parametrize("seed", [1])
@pytest.mark.parametrize("kind", DEVICE_TYPES)
def test_any_mixture_repeats_exactly_and_leaves_no_trace_on_the_wires(plant, tmp_path, kind, seed):
    random = Random(f"{kind}/{seed}")
    bench = plant(more=cleandoc("\n" + DEVICE_TYPES[kind].example), mode=random.choice(["physics", "kinematics"]))
    recorder = Recorder(bench, tmp_path / "recording.mcap")
    for _ in range(60):
        meddle(bench, random)
    while bench.time <= max((plan.end for plan in bench._faults.account.plans), default=0):
        bench.advance()
    bench.clear()
    for name in bench.forced:
        bench.release(name)
    bench.advance()
    recorder.close()
    board = bench.rig.board
    assert (board.at_device, board.misread, board.behind, bench.answer_time) == ({}, {}, {}, bench.time)
    for name, signal in board.inputs.items():
        assert signal.value == pytest.approx(bench[name] * signal._si), name
    for name, switch in bench.rig.switches.items():
        assert bench[name] == switch.sensed, name
    assert plantsim.rerun(tmp_path).verdict == "identical"
