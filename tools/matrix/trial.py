"""One run of a bundled plant under its emulated controller, with what a judge needs to know of it."""

from collections.abc import Callable
from pathlib import Path

import plantsim
from cnc_bridge import Event
from cnc_bridge.emulator.runner import Runner
from cnc_bridge.local import LocalLink
from plantsim.devices.drives.axis import Axis
from plantsim.session import Session

SCENES = Path(__file__).resolve().parents[2] / "scenes"
# The line's job uses every unit but the crane, and the sorter's four boxes go to four bins.
PLANTS = {
    "line": (SCENES / "scenarios" / "small-line.yaml", {"controller.infeed_transfer": True, "gripper_start": 7700}),
    "sorter": ("sorting-conveyor", {"boxes": 4, "seed": 13}),
}
RUN_ON = 0.5  # s after the controller has ended, with its last orders left as they are


class HangError(Exception):
    pass


class Trial:
    def __init__(self, plant: str, mode: str) -> None:
        job, stock = ([SCENES / "jobs" / "small" / "S2.nc1"], [3000]) if plant == "line" else ((), ())
        self.session = Session(plantsim.load_scene(*PLANTS[plant]), job, stock, mode, None, None)
        self.simulation, self.control = self.session.simulation, self.session.order.control
        self.limit = 600.0  # simulated s
        self.first_alarm: Event | None = None
        self.held: list[str] = []  # the clamps that held a part at that alarm, and were told to
        self.too_hard: set[str] = set()  # the axes that have since braked harder than their ramps
        self._speeds: dict[Axis, float] = {}
        self.simulation.observers.append(self._look)

    def run(self, each_cycle: Callable[[], None]) -> None:
        """The link stays open to the end, since closing it would stop the drives in the controller's place."""
        simulation = self.simulation
        simulation.before_cycle.append(each_cycle)
        link = LocalLink(simulation, self.control.reads)
        self.finished = Runner(link, on_alarm=self._note).run(self.control, lambda: False)
        for _ in range(round(RUN_ON / simulation.cycle)):
            simulation.advance()
        self.result = self.session.finish()

    def _note(self, alarm: Event) -> None:
        self.session.alarm(alarm)
        self._begin_to_stop(alarm)

    def _begin_to_stop(self, alarm: Event) -> None:
        if not self.first_alarm:
            self.first_alarm, actual = alarm, self.simulation.actual
            self.alarmed_at = self.simulation.time  # a controller behind a faulty link has an older time
            names = [name.removesuffix(".holding") for name in actual if name.endswith(".holding") and actual[name]]
            self.held = [name for name in names if self.simulation.values[f"{name}.close"]]

    def _look(self) -> None:
        simulation = self.simulation
        if simulation.time > self.limit:
            raise HangError
        if simulation.latest_alarms:
            self._begin_to_stop(simulation.latest_alarms[0])
        if self.first_alarm:
            actual = simulation.actual
            for axis in (device for device in simulation.rig.devices.values() if isinstance(device, Axis)):
                speed = abs(actual[f"{axis.name}.velocity"]) * axis.position_unit.si
                # A fifth more than the ramp, for the position loop's corrections.
                if self._speeds.get(axis, 0.0) - speed > 1.2 * axis.envelope[2] * simulation.cycle:
                    self.too_hard.add(axis.name)
                self._speeds[axis] = speed
