"""The outcome of a run."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from hashlib import sha256
from typing import Any

from cnc_bridge.arrays import News
from cnc_bridge.plant import Event
from cnc_bridge.timing import Timing
from plantsim.devices.use import UnitUse
from plantsim.geometry.transform import Vector
from plantsim.machining.inspection import PieceReport
from plantsim.machining.stock import MM
from plantsim.machining.tally import BALANCE_TOLERANCE, MassBalance, Missing, tally
from plantsim.results.milling import Milling, ProgramReport
from plantsim.simulation import Simulation
from plantsim.snapshots.faults import FaultSpan
from plantsim.work_order import WorkOrder

FORMAT = 1


@dataclass(frozen=True)
class PartReport:
    name: str
    position: Vector  # mm
    mass: float
    taken_by: str | None


@dataclass(frozen=True)
class Result:
    """The same as the output of `--json`: lengths are mm, masses kg, times s."""

    ok: bool
    scene: str
    mode: str
    simulated_s: float
    wall_s: float
    alarms: tuple[Event, ...]
    parts: tuple[PartReport, ...]
    pieces: tuple[PieceReport, ...]
    missing: tuple[Missing, ...]
    mass_balance: MassBalance | None
    trace: str
    warnings: tuple[str, ...]
    seed: int = 0
    cycle_time_s: float = 0.0
    use: tuple[UnitUse, ...] = ()
    realtime: Timing | None = None  # if the plant has run on its own clock
    faults: tuple[FaultSpan, ...] = ()
    program: ProgramReport | None = None  # if the emulated CNC has run G-code
    milling: Milling | None = None  # if stock lay on a mill
    engine: str | None = None  # of physics mode

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **plain(self)}

    def without_meshes(self) -> "Result":
        """Those of a milled part are large, and with `out` they are in its files."""
        return replace(self, milling=self.milling and replace(self.milling, surface=None, chart=None))


class Trace:
    """A digest of every signal in every cycle. Two runs with the same one did the same, to the last digit."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._news, self._image = News(), array("d")
        self._places = {name: place for place, name in enumerate(simulation.values)}
        self._restart()
        simulation.observers.append(self._record)
        simulation.before_reset.append(self._restart)

    def _restart(self) -> None:
        self._digest = sha256()

    def _record(self) -> None:
        board = self._simulation.rig.board
        values, written = board.values, self._news.take(board.written)
        if written is None:
            self._image = array("d", values.values())
        else:
            image, places = self._image, self._places
            for name in written:
                image[places[name]] = values[name]
        self._digest.update(self._image)

    def digest(self) -> str:
        digest = self._digest.copy()
        for part in self._simulation.parts:
            digest.update(array("d", (*part.position, part.mass)))
        return digest.hexdigest()


def inspect(simulation: Simulation, order: WorkOrder, trace: Trace, more_alarms: Sequence[Event]) -> Result:
    """`wall_s` and `warnings` are left empty for the caller, whose clock runs until this returns."""
    made = tally(simulation.rig.workshop, order.job)
    alarms = [*simulation.alarms, *more_alarms]
    if made.balance and abs(made.balance.error) > BALANCE_TOLERANCE:
        alarms.append(
            Event(simulation.time, "mass_balance", f"the masses miss the stock's by {made.balance.error:+.2%}")
        )
    return Result(
        ok=not alarms and not made.missing and all(piece.ok for piece in made.pieces),
        scene=simulation.scene.name,
        mode=simulation.mode,
        engine=simulation.engine,
        simulated_s=simulation.time,
        wall_s=0.0,
        alarms=tuple(sorted(alarms, key=lambda alarm: alarm.time)),
        parts=tuple(
            PartReport(part.name, (x * MM, y * MM, z * MM), part.mass, part.taken_by)
            for part in simulation.parts
            for x, y, z in [part.position]
        ),
        pieces=made.pieces,
        missing=made.missing,
        mass_balance=made.balance,
        trace=trace.digest(),
        warnings=(),
        seed=simulation.scene.seed,
        cycle_time_s=simulation.rig.use.cycle_time(simulation.time),
        use=simulation.rig.use.units(simulation.time),
        faults=simulation.fault_spans,
    )


def plain(value: Any) -> Any:
    """Dataclasses and tuples as JSON's maps and lists."""
    if is_dataclass(value):
        return {
            each.name: plain(getattr(value, each.name)) for each in fields(value) if each.metadata.get("json", True)
        }
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return round(value, 9) + 0.0 if isinstance(value, float) else value
