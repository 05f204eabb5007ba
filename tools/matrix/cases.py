"""Which faults to try, and when. The moments come from a clean run, so that each fault meets its target at work."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from matrix.trial import Trial
from plantsim.devices.faults import Fault

SETTINGS = {
    "delay": [{"by": 0.2}],
    "weak": [{"share": 0.02}],
    "oily": [{"share": 0.02}, {"share": 0.2}],
    "wrong_length": [{"by": by} for by in (-1000, -550, -200, 180, 400, 1200)],
    "dropped_cycles": [{"share": 1}, {"share": 0.02}, {"share": 0.2}],
    "late_cycles": [{"by": 0.02}, {"by": 0.1}, {"by": 0.03, "share": 0.05}],
}
NEED_PHYSICS = ("weak", "oily")
_AHEAD = 0.15  # s before a change at which a fault strikes
_WORK = ("position", "velocity", "cutting")  # the signals that show a device at work


class Case(NamedTuple):
    at: float
    fault: Fault

    def __str__(self) -> str:
        return f"{self.fault} at={self.at:g}"


class History:
    """When each signal changes in a clean run."""

    def __init__(self, trial: Trial) -> None:
        self._trial, self._last = trial, dict(trial.simulation.values)
        self.changes: dict[str, list[float]] = defaultdict(list)

    def look(self) -> None:
        simulation = self._trial.simulation
        for name, value in simulation.values.items():
            if abs(value - self._last[name]) > 0.01:
                self.changes[name].append(simulation.time)
                self._last[name] = value

    def moments(self, times: list[float], count: int) -> list[float]:
        """Just before the first change, the last, and others in between. What never changes is struck in mid-run."""
        times = sorted(times) or [self._trial.simulation.time / 2]
        picks = [times[round(index * (len(times) - 1) / max(count - 1, 1))] for index in range(count)]
        return sorted({round(max(time - _AHEAD, 0.0), 2) for time in picks})


def cases_of(trial: Trial, history: History, count: int, only_physics: bool) -> Iterator[Case]:
    """Faults on signals are tried on those that the controller reads or writes, other than an operator's buttons."""
    simulation, control = trial.simulation, trial.control
    wired = {name for name in (*control.reads, *control.writes) if not name.endswith(".press")}
    for target, kinds in simulation.possible_faults().items():
        joint = simulation.rig.world.joints.get(target) if target not in simulation.rig.devices else None
        for kind in kinds:
            if kind in ("stuck", "broken_wire", "chatter", "delay"):
                applies, times = target in wired, history.changes[target]
            elif joint:  # a driven one is tried under the name of its device, but a roller also by itself
                applies = bool(joint.roller_radius) and kind == "jammed"
                times = history.changes[f"{joint.owner}.velocity"]
            elif target in simulation.rig.devices:
                keys = ("cutting",) if kind == "broken_tool" else _WORK
                applies = kind != "wrong_length"
                times = [time for key in keys for time in history.changes[f"{target}.{key}"]]
            else:
                applies, times = True, [simulation.time * share / 100 for share in range(2, 90)]
            if not applies or (only_physics and not (kind in NEED_PHYSICS or joint)):
                continue
            binary = kind == "stuck" and isinstance(simulation.values[target], bool)
            for settings in [{"value": True}] if binary else SETTINGS.get(kind, [{}]):  # false is the broken wire
                for at in [0.0] if kind == "wrong_length" else history.moments(times, count):
                    yield Case(at, Fault(kind, target, settings))
