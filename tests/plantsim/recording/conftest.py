from dataclasses import dataclass, field
from pathlib import Path

import pytest

from cnc_bridge import Event
from plantsim import Simulation, load_scene
from plantsim.capture.capture import Capture
from plantsim.recording.reader import open_recording
from plantsim.recording.recorder import Recorder
from plantsim.snapshots.codec import Changes

SHOP = Path(__file__).with_name("shop.yaml")


@dataclass
class Run:
    """A plant that is being recorded, with all that it did as seen from outside the recorder."""

    simulation: Simulation
    path: Path
    snapshots: list = field(default_factory=list)
    actions: list = field(default_factory=lambda: [[], []])  # before each cycle
    alarms: list = field(default_factory=lambda: [()])

    def __post_init__(self):
        simulation = self.simulation
        self.recorder, self.capture = Recorder(simulation, self.path), Capture(simulation)
        self.snapshots.append(self.capture.snapshot())
        simulation.before_inputs.append(lambda values: self.actions[-1].append(dict(values)))
        simulation.before_halt.append(lambda: self.actions[-1].append("halt"))
        simulation.before_reset.append(lambda: self.actions[-1].append("reset"))

    def go(self, cycles, changes=None):
        for number in range(cycles):
            self.alarms.append(tuple(self.simulation.advance(None if number else changes)))
            self.snapshots.append(self.capture.snapshot(contacts=True))
            self.actions.append([])

    def move(self, axis, target, cycles=20):
        start = self.simulation.values[f"{axis}.setpoint"]
        for number in range(1, cycles + 1):
            self.go(1, {f"{axis}.setpoint": start + (target - start) * number / cycles})

    def work(self):
        self.go(10, {"drill.run": True, "saw.run": True, "in.request": True})
        for x in (0, 60, 120):
            self.move("x", x, 10)
            self.move("z", -5)
            self.move("z", 40, 10)
        self.move("feed", -5)
        self.move("feed", 40, 10)
        self.move("p", 12, 10)
        self.go(1, {"out.take": True})
        self.go(5, {"out.take": False})
        self.simulation.halt()
        self.go(7)
        self.simulation.reset()
        self.go(10, {"drill.run": True})
        self.go(150, {"drill.run": True})
        self.move("z", -5)
        self.move("z", 40, 10)
        self.recorder.note(Event(self.simulation.time - 0.5, "duration", "time is up"))
        self.recorder.close({"ok": False})

    def same(self, snapshot, cycle):
        """Whether a snapshot is the live one of that cycle to the last digit, apart from its contacts."""
        changes = Changes(self.capture.layout)
        theirs, ours = (changes.between(None, each) | {"contacts": ()} for each in (snapshot, self.snapshots[cycle]))
        return theirs == ours


@pytest.fixture(scope="session")
def worked(tmp_path_factory):
    """A finished run in physics mode, with holes, a saw cut, a bar that comes and goes, a collision and a reset."""
    with Simulation(load_scene(SHOP)) as simulation:
        run = Run(simulation, tmp_path_factory.mktemp("worked") / "recording.mcap")
        run.work()
    return run


@pytest.fixture
def recording(worked):
    with open_recording(worked.path) as opened:
        yield opened


@pytest.fixture
def start(tmp_path):
    """Begins a recorded run, by default of the shop in kinematics mode."""
    runs = []

    def begin(simulation=None):
        runs.append(Run(simulation or Simulation(load_scene(SHOP), "kinematics"), tmp_path / "recording.mcap"))
        return runs[-1]

    yield begin
    for run in runs:
        run.recorder.close()
        run.simulation.close()
